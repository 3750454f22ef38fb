"""Readers turn the output of the tools they know into problems and counts."""

from ambu.failures.model import Reading
from ambu.failures.readers import crashes, diagnostics, go, javascript, pytest, python, runners, tap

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
    reading = Reading(output)
    for reader in READERS:
        reader.apply(reading)
    if not reading.problems:
        for reader in crashes.READERS:
            reader.apply(reading)
    reading.problems = list(dict.fromkeys(reading.problems))
    return reading
