import sys
import venv
from pathlib import Path

import invoke
import pytest

from tests.checks.projects import checker, write

pytestmark = pytest.mark.slow

TASKS = """
    from invoke import task

    @task
    def test(c, code=0):
        c.run(f"exit {code}")
"""


def test_arguments_and_exit_code_pass_through_from_a_subfolder(tmp_path, monkeypatch):
    monkeypatch.setenv("INVOKE_RUN_DRY", "1")
    write(tmp_path, {"tasks/__init__.py": TASKS, "sub/a": ""})
    run = checker(tmp_path / "sub", "inv:test", "inv:test --code 7").run()
    assert [output.exit_code for output in run.outputs] == [0, 7]
    assert run.failure.gap == "execution"


@pytest.mark.parametrize("files", [{"tasks.py": TASKS}, {}])
def test_an_unknown_task_is_a_fault_of_the_check(tmp_path, files):
    failure = checker(write(tmp_path, files), "inv:typo").run().failure
    assert failure.gap == "check_rubric"
    assert "inv --list" in failure.next_step


def test_a_project_without_invoke_borrows_ambus(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (
        checker(write(tmp_path, {"tasks.py": "from invoke import task\n@task\ndef ok(c): pass"}), "inv:ok")
        .run()
        .passed
    )


def test_the_projects_environment_is_used_although_it_lacks_ambu(tmp_path):
    venv.create(tmp_path / ".venv", symlinks=True)
    site = next(tmp_path.glob(".venv/lib/*/site-packages"))
    (site / "invoke").symlink_to(Path(invoke.__file__).parent)
    write(site, {"only_here.py": "", "invoke-1.dist-info/METADATA": "Name: invoke\nVersion: 1\n"})
    script = f"#!{tmp_path}/.venv/bin/python\nfrom invoke.main import program\nprogram.run()\n"
    tasks = """
        import ambu.tasks, only_here
        from invoke import task
        ns = ambu.tasks.collection(__name__)

        @task
        def test(c):
            c.run("python -c 'import only_here, sys; print(sys.prefix)'")
    """
    write(tmp_path, {".venv/bin/inv": script, "tasks.py": tasks})
    (tmp_path / ".venv/bin/inv").chmod(0o755)
    run = checker(tmp_path, "inv:test").run()
    assert run.passed, run.log
    assert run.outputs[0].stdout.strip() == str(tmp_path / ".venv") != sys.prefix
