"""What a new nox session has to install before pytest can run the project's tests."""

import tomllib
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from ambu.scaffold.edits import read

_TEST_SETS = ("test", "tests", "testing", "dev")
_LISTS = (
    "requirements.txt",
    *("requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt"),
    *("requirements-test.txt", "test-requirements.txt", "tests/requirements.txt"),
)


class Needs(NamedTuple):
    arguments: list[str]  # For `pip install`.
    group: str | None  # Of pyproject.toml's dependency groups.


def needs_of_tests(root: Path) -> Needs:
    try:
        pyproject = tomllib.loads(read(root / "pyproject.toml").removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError:
        pyproject = {}
    arguments = ["pytest"]
    if (root / "setup.py").is_file() or pyproject.keys() & {"project", "build-system"}:
        extra = _for_tests(pyproject.get("project", {}).get("optional-dependencies", ()))
        arguments += ["-e", f".[{extra}]" if extra else "."]
    arguments += [word for name in _LISTS if (root / name).is_file() for word in ("-r", name)]
    return Needs(arguments, _for_tests(pyproject.get("dependency-groups", ())))


def _for_tests(names: Container[str]) -> str | None:
    return next((name for name in _TEST_SETS if name in names), None)
