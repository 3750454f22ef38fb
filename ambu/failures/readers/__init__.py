"""Readers turn the output of the tools they know into problems and counts."""

from ambu.failures.lines import pattern
from ambu.failures.model import Reading
from ambu.failures.readers import crashes, diagnostics, javascript, pytest, python, runners

# Test runners come first, so that a mypy error which a test printed is not read as a finding.
READERS = (pytest.PYTEST, *python.READERS, *javascript.READERS, *runners.READERS, *diagnostics.READERS)


def read(output: str) -> Reading:
    if "nox > " in output:
        output = pattern(r"^nox > \K\[[\d :,-]++\] ").sub("", output)
        # With no session run, the last line is the error, as in "nox > Sessions not found".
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
