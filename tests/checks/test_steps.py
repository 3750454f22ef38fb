import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.checks.steps import StepReader, leaves, mends
from tests.checks.projects import write

NOWHERE = Path("/nonexistent")
KINDS = {"ruff check .": "lint", "uv run mypy é": "lint", "python -m pytest -q": "test", "./deploy": "other"}
LISTS = st.lists(st.sampled_from(sorted(KINDS)), min_size=1, max_size=5)


def kinds(command, root=NOWHERE):
    return [step.kind for step in leaves(StepReader(root).steps(command))]


@given(LISTS, st.sampled_from([" && ", "; ", "\n", " && echo ok && ", " 2>&1 | tail -5; "]))
def test_each_command_is_a_step_in_its_order(commands, between):
    assert kinds(between.join(commands)) == [KINDS[command] for command in commands]


@given(LISTS, st.sampled_from([" && ", "; ", "\n"]))
def test_without_lint_every_other_command_stays_as_written(commands, between):
    expected = ["true" if KINDS[command] == "lint" else command for command in commands]
    shorter = StepReader(NOWHERE).without_lint(between.join(commands))
    assert shorter == between.join(expected)


@given(st.text("a$(){}&|;'\"\\\n -.", max_size=30))
def test_text_with_no_linter_is_left_alone(command):
    assert StepReader(NOWHERE).without_lint(command) == command


def test_scripts_that_call_each_other_are_followed(tmp_path):
    scripts = {
        "pretest": "make lint",
        "test": "npm run -s unit -- --ci",
        "unit": "jest",
        "loop": "npm run loop",
    }
    write(tmp_path, {"package.json": json.dumps({"scripts": scripts}), "Makefile": "lint:\n\t@eslint .\n"})
    assert [step.line for step in StepReader(tmp_path).steps("yarn test")] == ["eslint .", "jest --ci"]
    assert kinds("npm run loop", tmp_path) == ["other"]


@pytest.mark.parametrize(
    ("options", "body", "expected"),
    [
        ("", "c.run('mypy'); c.run('pytest')", ["lint", "test"]),
        ("pre=[lint]", "c.run('pytest')", ["lint", "test"]),
        ("", "c.run('pytest'); c.run('mypy')", ["test", "lint"]),
        ("post=[lint]", "c.run('pytest')", ["lint", "test", "other"]),
        ("", "c.run('pytest'); lint(c)", ["lint", "test", "other"]),
    ],
)
def test_an_invoke_task_ends_with_its_tests_only_if_that_is_sure(tmp_path, options, body, expected):
    tasks = f"@task\ndef lint(c): c.run('ruff check')\n@task({options})\ndef test(c): {body}"
    assert kinds("inv test", write(tmp_path, {"tasks.py": tasks})) == expected


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("ruff check --fix . && pytest", "", True),
        ("black .", "", True),
        ("ruff format --check . && pytest --write", "", False),
        ("./lint", "Found 2 errors (2 fixed, 0 remaining).", True),
    ],
)
def test_a_check_that_rewrites_files_is_known(command, output, expected):
    assert mends(StepReader(NOWHERE).steps(command), output) is expected
