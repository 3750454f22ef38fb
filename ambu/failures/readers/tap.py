"""The Test Anything Protocol: node's runner on a pipe, tape, bats, Perl's Test::More."""

from ambu.failures.model import UNEXPLAINED, Counts, Problem, Reading
from ambu.failures.readers.base import Reader, frames_in, message_in, take, tally
from ambu.failures.readers.crashes import node_crash
from ambu.failures.text import pattern

_POINT = (
    r"^(?P<indent> *+)(?P<not>not )?ok \d++(?: -)? ?(?P<title>.*+)"
    r"(?:\n *+---(?P<yaml>(?:\n(?! *+\.\.\.$)(?: .*+)?$)*+)\n *+\.\.\.$"
    r"|(?P<notes>(?:\n *+#(?! Subtest| tests | pass ).*+)*+))"
)
_DIRECTIVE = r"(?i) ?(?<!\\)# (skip|todo)\b.*"
_PLACES = ("stack", "at", "location")
_BOOKKEEPING = (*_PLACES, "duration_ms", "failureType", "type", "code", "name", "exitCode", "signal")


def _read(reading: Reading) -> None:
    if not pattern(r"^(?:TAP version \d|1\.\.\d)").search(reading.rest):
        return
    output = reading.rest
    passed = failed = skipped = position = 0
    for match in take(reading, _POINT):
        title, directive = [*pattern(_DIRECTIVE).split(match["title"]), ""][:2]
        title = title.replace("\\#", "#")
        details = match["yaml"] or ""
        if directive:
            skipped += 1
            reading.skipped.add(title)
        elif not match["not"]:
            passed += 1
            reading.passed.add(title)
        elif "subtestsFailed" not in details:
            failed += 1
            printed = pattern(r"^# ?(?:Subtest.*)?").sub("", output[position : match.start()])
            reading.problems.append(
                node_crash(_problem(title, details, match["notes"] or ""), printed, reading)
            )
        position = match.end("title") if match["notes"] else match.end()
    summaries = take(reading, r"^# (tests ++\d++(?:\n# \w++ ++[\d.]++)++)")
    reading.summaries += [tally(match[1]) for match in summaries] or [Counts(passed, failed, 0, skipped)]
    take(reading, r"^ *+(?:# Subtest: .*|1\.\.\d++$)")


def _problem(title: str, details: str, notes: str) -> Problem:
    if not details:
        notes = pattern(r"^ *+# ?").sub("", notes)
        return Problem(title, message_in(notes) or UNEXPLAINED, frames_in(notes), notes.strip("\n"))
    indent = " " * (len(details.lstrip("\n")) - len(details.lstrip()))
    parts = pattern(rf"^{indent}(\w++): *+(?:\|-?$)?").split(details)
    fields = dict(zip(parts[1::2], parts[2::2], strict=True))
    error = message_in(fields.pop("error", "")).strip("'\"").replace(":\n", ": ", 1)
    if name := fields.get("name", "").strip("' \n"):
        error = f"{name}: {error}"
    values = [f"{key}: {message_in(value)}" for key, value in fields.items() if key not in _BOOKKEEPING]
    places = " ".join(fields.get(key, "") for key in _PLACES)
    message = f"{error}\n" + "\n".join(values) if error else ", ".join(values)
    return Problem(title, message.strip() or UNEXPLAINED, frames_in(places), details.strip("\n"))


TAP = Reader("tap", ("ok 1",), custom=_read, stopped=r"^Bail out!")
