"""The README's snippets work as printed."""

import shlex
from pathlib import Path

import regex

from tests.e2e.project import BUGGY, FIX, FIXED

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text()


def snippets(language):
    return regex.findall(rf"(?s)```{language}\n(.*?)```", README)


def assert_shows(shown, printed):
    """The lines were printed in this order. A busy machine adds others, and `...` marks a cut."""
    varying = r"\b(?:\d{8}-\d{6}-)?[0-9a-f]{6,8}\b|[\d.]+ s\b"  # Ids, hashes and seconds
    expected, actual = (regex.sub(varying, "*", text).splitlines() for text in (shown, printed))
    remaining = iter(actual)
    for line in filter(None, expected):
        start, is_cut = line.removesuffix("...").rstrip(), line.endswith("...")
        found = any(each.startswith(start) if is_cut else each.rstrip() == start for each in remaining)
        assert found, f"The page shows {line!r}, but the output is:\n{printed}"


def test_the_lines_for_tasks_py_and_noxfile_py_and_the_commands(project, monkeypatch):
    monkeypatch.setenv("AMBU_MAX_ROUNDS", "1")  # So that no spare OpenCode is started
    for snippet in snippets("python"):
        name = snippet.splitlines()[0].removeprefix("# ")
        own = [line for line in project.read(name).splitlines(keepends=True) if "ambu" not in line]
        project.put({name: "".join(own) + snippet})
    *repairs, diff, undo = (shlex.split(line, comments=True) for line in snippets("sh")[1].splitlines())
    project.commit()
    for command in repairs:
        project.put({"calc.py": BUGGY})
        project.model.play(FIX)
        assert (project.run(*command).code, project.read("calc.py")) == (0, FIXED)
        assert "assert -1 == 5" in project.briefings()[0]
        assert project.git("status", "--porcelain") == " M calc.py\n"
        assert not (project.root / ".git/opencode").exists()
        assert not project.processes()
    expected = {"rounds": 1, "final_check_passed": True, "changed_files": ["calc.py"], "agent": "fixer"}
    expected |= {"answer": "It subtracted; now it adds.", "cost": 0.0075}
    results = project.agentctl("status").json
    assert [{key: result[key] for key in expected} for result in results] == [expected] * len(repairs)
    assert "+    return a + b" in project.run(*diff).stdout
    assert (project.run(*undo).code, project.read("calc.py")) == (0, BUGGY)


def test_the_demo_prints_what_the_readme_shows(project):
    run = project.run("env", "PYTHONUNBUFFERED=1", "sh", "-c", "agentctl demo 2>&1")
    assert run.code == 0
    assert "The model is scripted" in run.stdout and "Status: COMPLETED" in run.stdout
    assert_shows(snippets("text")[0], run.stdout)
    assert not project.model.requests
