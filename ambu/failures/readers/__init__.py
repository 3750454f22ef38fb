"""Readers turn the output of the tools they know into problems and counts."""

from ambu.failures.model import Reading
from ambu.failures.readers import crashes, diagnostics, go, javascript, pytest, python, runners, tap
from ambu.failures.text import pattern

# Test runners come first: they take their reports, with whatever the tests printed, out of the others' way.
READERS = (
    pytest.PYTEST,
    *python.READERS,
    *javascript.READERS,
    tap.TAP,
    go.GO,
    *runners.READERS,
    *diagnostics.READERS,
)


def read(output: str) -> Reading:
    if "nox > " in output:
        output = pattern(r"^nox > \K\[[\d :,-]++\] ").sub("", output)
        # When it runs no session, whatever nox says is its reason, not chatter.
        if "nox > Running session" not in output:
            output = pattern(r"^nox > (?=.*\n\Z)(?!Session|\*)").sub("", output)
        # nox puts its prompt before the first line of a silent command's output.
        output = pattern(r"failed with exit code -?\d++:\n\Knox > ").sub("", output)
    reading = Reading(output)
    for reader in READERS:
        reader.apply(reading)
    if not reading.problems:
        for reader in crashes.READERS:
            reader.apply(reading)
    reading.problems = list(dict.fromkeys(reading.problems))
    return reading
