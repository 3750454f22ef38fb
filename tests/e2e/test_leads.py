"""The agent is shown the faulty code, and can edit it without a read."""

import pytest

from ambu.scripted import call, say
from tests.e2e.project import FIXED
from tests.leads.test_search import pipeline

pytestmark = pytest.mark.slow
MEND = [
    call("edit", filePath="steps.py", oldString="return value + 1", newString="return value"),
    say("Done."),
]


def test_a_fault_committed_since_the_check_last_passed_is_quoted(project, monkeypatch):
    project.put(pipeline() | {"calc.py": FIXED})
    project.commit()
    assert project.repair(MEND).code == 0
    monkeypatch.setenv("GIT_COMMITTER_DATE", "4000000000 +0000")
    project.put(pipeline(faulty=57))
    for number in range(5):
        project.put({"notes.txt": str(number)})
        project.commit()

    assert project.repair(MEND).code == 0
    assert "return value + 1" in project.briefings()[0]
    assert len(project.model.requests) == 2
