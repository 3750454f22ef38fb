"""Did an error come from outside, or did the code under test only borrow the system's words?"""

from ambu.failures.gaps.rule import THE_CODE, Scene, Verdict
from ambu.failures.project import is_library
from ambu.failures.text import pattern

_OUTSIDE = (
    r"https?://|\[Errno -?\d|\(os error \d|\bE(?:CONN|TIMEDOUT|AI_)|aborted due to timeout|HTTPS?Connection"
    r"|\b(?:socket|tcp|urllib3?|urlopen|requests[./]|httpx|httpcore|aiohttp|axios|undici|grpc|java\.net)"
    r"|\b(?:fetch|which)\(|\('https?'\)|\bhttps?\.(?:get|request)\(|\bversion_info\b"
)
_RAISES = r"\b(?:raise |throw new |Rejected\w++\(new |reject\(new )[\w.]++\("
_A_STATUS = r"(?i:http|status(?: code)?):? [45]\d\d\b|\b[45]\d\d (?:Too Many|Service|Bad Gateway|Gateway)"
_PASSES_ON_A_STATUS = r"\b(?:raise|new) [\w.]++\(.*\.status"
_ABOUT_RETRIES = r"(?i)retr[yi](?!ev)|back.?off|breaker"
_ABOUT_SERVING = r"(?i)limit|throttl|quota|handle|middleware|server"


def unless_raised_here(name: str, scene: Scene) -> Verdict | None:
    """The project's own `raise` is the code's doing, unless it passes on news from outside."""
    raised = pattern(_RAISES).search(scene.context)
    return if_from_outside(name, scene) if raised else None


def if_from_outside(name: str, scene: Scene) -> Verdict | None:
    """In a test, some client, address or system call must be in sight."""
    if not scene.problem or not scene.in_test:
        return None
    in_library = any(is_library(path) for path, _ in scene.problem.frames[:1])
    seen = pattern(_OUTSIDE).search(f"{scene.problem.message[:4000]}\n{scene.context}")
    return None if in_library or seen else THE_CODE


def if_a_real_outage(name: str, scene: Scene) -> Verdict | None:
    """Not one that the test staged, or that came of a crash in the project's own server."""
    problem = scene.problem
    if not problem or not scene.in_test:
        return None
    served = pattern(r'^  File "(.+)", line \d++, in do_[A-Z]').findall(problem.logs[-20_000:])
    if pattern(_ABOUT_RETRIES).search(problem.id) or any(map(scene.project.find, served)):
        return THE_CODE
    if not if_from_outside(name, scene):
        return None
    # No client is in sight, but some runners quote no source, and a status line speaks for itself.
    if pattern(_RAISES).search(scene.context):
        answered = pattern(_PASSES_ON_A_STATUS).search(scene.context)
    else:
        answered = pattern(_A_STATUS).search(problem.error)
    subject = f"{problem.id} {scene.project.location(problem)} {problem.error.partition(':')[0]}"
    return None if answered and not pattern(_ABOUT_SERVING).search(subject) else THE_CODE


def if_from_a_socket(name: str, scene: Scene) -> Verdict | None:
    frames = scene.problem.frames if scene.problem else ()
    in_socket = any(path.endswith(("/socket.py", "/ssl.py")) for path, _ in frames[:3])
    return None if in_socket or "create_connection(" in scene.context else THE_CODE
