"""Run a real check on a small project, and find the leads for its failure."""

import subprocess
from dataclasses import dataclass

from ambu.leads.search import Leads, find_leads
from ambu.leads.sources import Sources
from ambu.leads.trace import Trace, neighbours
from ambu.workspace.snapshots import project_files
from tests.checks.projects import checker

PYTEST = "pytest -q -p no:cacheprovider"


@dataclass
class Found:
    leads: Leads

    @property
    def text(self):
        return "\n".join(quote.text for quote in self.leads.quotes)

    @property
    def paths(self):
        return [quote.path for quote in self.leads.quotes]


def sources_of(root):
    return Sources(root, project_files(root))


def found_in(root, check=PYTEST, *, room=10_000, redact=str, **options):
    checks, trace = checker(root, check), Trace()
    run = checks.run()
    assert run.failure, run.log
    last = neighbours(run.outcomes.failed, run.outcomes.passed)
    if check.startswith("pytest") and (again := checks.run_tests(run.outcomes.failed, trace=True, last=last)):
        trace = Trace.of(sources_of(root), again)
    leads = find_leads(
        sources_of(root), run.failure, room=room, redact=redact, check=check, trace=trace, **options
    )
    return Found(leads)


def commit(root):
    for command in ("init -q", "add -A", "commit -qm Save --allow-empty"):
        subprocess.run(["git", *command.split()], cwd=root, check=True)
