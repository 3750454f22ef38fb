import json
import subprocess
import sys
from types import ModuleType

import pytest
from invoke import Collection

from ambu.settings import FLAGS
from tests.checks.projects import tool, write

HEAD = "import ambu.tasks\nfrom invoke import Collection, task\n"
CALL = "ns = ambu.tasks.collection(__name__)\n"
BUILD = "@task(aliases=['b'], default=True)\ndef build(c): pass\n"
LINT = "@task\ndef lint_all(c): pass\n"
OURS = {"ambu.resume", "ambu.accept", "ambu.repair", "ambu.do", "ambu.doctor", "ambu.status"}
TEST = "@task\ndef test(c):\n    c.run('touch checked')\n"


@pytest.fixture
def load(monkeypatch):
    def load(source):
        module = ModuleType("tasks")
        monkeypatch.setitem(sys.modules, "tasks", module)
        exec(HEAD + source, vars(module))
        return Collection.from_module(module)

    return load


def inv(cwd, *arguments):
    return tool("invoke", *arguments, cwd=cwd)


@pytest.mark.parametrize(
    ("source", "own"),
    [
        (BUILD + LINT + CALL, {"build", "lint-all"}),
        (CALL + BUILD + LINT, {"build", "lint-all"}),
        (BUILD + CALL + CALL + LINT, {"build", "lint-all"}),
        (BUILD + CALL.replace("ns", "namespace", 1), {"build"}),
        (BUILD + LINT + "ns = Collection(build)\n" + CALL, {"build"}),
        (
            BUILD + LINT + "namespace = Collection(build, Collection('qa', lint_all))\n" + CALL,
            {"build", "qa.lint-all"},
        ),
        (CALL + BUILD + LINT + "namespace = Collection(build, style=lint_all)", {"build", "style"}),
        (CALL + BUILD + LINT + "ns.add_task(lint_all, 'status')", {"build", "status"}),
        (CALL + BUILD + LINT + "ns.add_collection(Collection('qa', lint_all))", {"build", "qa.lint-all"}),
        (BUILD + "ns = Collection(build)\nns.add_collection(ambu.tasks.collection(__name__))", {"build"}),
        (BUILD + "ns = Collection(build, ambu.tasks.collection(__name__))", {"build"}),
    ],
)
def test_own_tasks_stay_wherever_they_stand(load, source, own):
    root = load(source)
    assert set(root.task_names) == own | OURS
    assert (root.default, root["b"].name) == ("build", "build")


def test_configuration_of_an_existing_namespace_stays(load):
    before = "ns = Collection(build)\nns.configure({'a': 1, 'b': 1})\n"
    assert load(BUILD + before + CALL + "ns.configure({'b': 2})").configuration() == {"a": 1, "b": 2}


def test_every_flag_is_offered(load):
    contexts = {context.name: context for context in load(CALL).to_contexts()}
    options = {flag.option for flag in FLAGS}
    assert set(contexts["ambu.repair"].flags) == options | {"--goal"}
    assert set(contexts["ambu.do"].flags) == options | {"--prompt"}
    assert {"--json", "--workspace", "--limit"} <= set(contexts["ambu.status"].flags)
    assert {"--json", "--workspace", "--model"} <= set(contexts["ambu.doctor"].flags)


def test_listing_loads_nothing_heavy():
    code = "import sys, ambu.tasks, ambu.nox; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"ambu.tasks", "pydantic", "regex", "psutil", "ambu.api"} & set(loaded) == {"ambu.tasks"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments", [["--dry", "ambu.repair"], ["ambu.repair", "--dry"], ["ambu.do", "--dry", "fix the bug"]]
)
def test_dry_runs_nothing(tmp_path, arguments):
    done = inv(write(tmp_path, {"tasks.py": HEAD + CALL + TEST}), *arguments, "--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "dry_run_ok")
    assert not (tmp_path / "checked").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ambu.repair", "--max-rounds", "many"], "--max-rounds"),
        (["ambu.repair", "--check", "inv:ambu.repair"], "start Ambu again"),
        (["ambu.repair", "--", "--dry-run"], "after `--`"),
        (["ambu.do", "--dry-rn"], "--dry-rn"),
    ],
)
def test_bad_usage_is_exit_code_2(tmp_path, arguments, message):
    done = inv(write(tmp_path, {"tasks.py": HEAD + CALL + TEST}), *arguments)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert message in done.stderr


@pytest.mark.slow
def test_from_a_subfolder_it_checks_the_project_and_later_tasks_run(tmp_path, opencode, monkeypatch):
    monkeypatch.setenv("PATH", str(opencode.parent), prepend=":")
    call = "ns = ambu.tasks.collection(__name__, max_rounds=3, model='a/b')\n"
    write(tmp_path, {"ops.py": HEAD + call + TEST + "@task\ndef after(c): open('after', 'w')", "sub/a": ""})
    done = inv(tmp_path / "sub", "-c", "ops", "ambu.repair", "--json", "after")
    result = json.loads(done.stdout)
    assert (result["halt_reason"], result["check"], result["max_rounds"]) == (
        "already_passing",
        "inv:test",
        3,
    )
    assert (tmp_path / "checked").exists()
    assert (tmp_path / "sub/after").exists()


@pytest.mark.slow
def test_shared_tasks_act_on_where_the_user_stands(tmp_path):
    write(tmp_path, {"shared/tasks.py": HEAD + CALL + TEST, "project/a": ""})
    done = inv(tmp_path / "project", "--search-root", tmp_path / "shared", "ambu.repair", "--dry", "--json")
    decision = json.loads(done.stdout)
    assert (decision["workspace"], decision["check"]) == (str(tmp_path / "project"), "inv:test")
