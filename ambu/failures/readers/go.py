"""go test. Its compiler's errors are read with the other diagnostics."""

from collections import Counter, defaultdict

from ambu.failures.model import UNEXPLAINED, Counts, Problem, Reading
from ambu.failures.readers.base import Reader, frames_in, message_in, take, until
from ambu.failures.text import pattern

_EVENT = r"^ *+(?:=== (?P<event>[A-Z]++) ++|--- (?P<event>PASS|FAIL|SKIP): )(?P<id>\S++).*+|^    .*+"
_PANIC = r"^(?:panic|fatal error): .*+" + until(r"FAIL\t|exit status|ok  \t")


def _read(reading: Reading) -> None:
    if not pattern(r"^(?:ok  |FAIL|\?   )\t|^--- (?:FAIL|PASS): ").search(reading.rest):
        return
    verbose = "=== RUN " in reading.rest
    panics = take(reading, _PANIC)
    said = defaultdict(list)
    failed: dict[str, int] = {}
    events: Counter[str] = Counter()
    current = ""
    for match in take(reading, _EVENT):
        if not match["event"]:
            said[current].append(match[0])
            continue
        current = match["id"]
        events[match["event"]] += 1
        if match["event"] == "FAIL":
            failed[current] = match.start()
        elif match["event"] in ("PASS", "SKIP"):
            (reading.passed if match["event"] == "PASS" else reading.skipped).add(current)
    parents = {name.rpartition("/")[0] for name in failed}
    silent = [name for name in failed if not said[name] and name not in parents]
    reading.problems += (_logged(name, "\n".join(said[name])) for name in failed if said[name])
    for panic in panics:
        message = panic[0].partition("\ngoroutine ")[0].partition("\n[signal")[0]
        name = silent.pop() if silent else "panic"
        reading.problems.append(Problem(name, message_in(message), frames_in(panic[0]), panic[0]))
    reading.problems += (Problem(name, UNEXPLAINED) for name in silent)
    # Without -v, go names no passing test: any count of them would be made up.
    if verbose:
        reading.summaries.append(Counts(events["PASS"], events["FAIL"], 0, events["SKIP"]))
    take(reading, r"^(?:(?:ok  |FAIL|\?   )\t.*|FAIL|PASS|-test\.shuffle \d++)$")


def _logged(name: str, body: str) -> Problem:
    """t.Log and t.Error print alike, and the error usually comes last."""
    entries = pattern(r"^ ++[\w.-]++:\d++: ?").split(body)
    return Problem(name, message_in("\n".join(reversed(entries))) or UNEXPLAINED, frames_in(body)[::-1], body)


GO = Reader(
    "go",
    ("ok  \t", "FAIL\t", "--- FAIL: ", "--- PASS: ", "[no test files]"),
    custom=_read,
    stopped=r"\[(?:build|setup) failed\]|^panic: |^fatal error: ",
)
