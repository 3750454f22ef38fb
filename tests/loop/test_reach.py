import pytest

from ambu.loop.reach import reach_of


@pytest.mark.parametrize(
    ("command", "reach"),
    [
        ("cd app && uv run python -m pytest -q 2>&1 | tail -20", "reads"),
        ("mypy . ; npm test", "reads"),
        ("ruff check --add-noqa .", "mends"),
        ("npx prettier --write src", "mends"),
        ("black . && pytest", "any"),
        ("python codemod.py", "any"),
        ("make format", "any"),
    ],
)
def test_a_test_run_rewrites_nothing_and_a_formatter_its_whole_folder(command, reach):
    assert reach_of(command) == reach
