"""Did an error come from outside, or did the code under test only borrow the system's words?"""

from ambu.failures.gaps.rule import THE_CODE, Scene, Verdict
from ambu.failures.project import is_library
from ambu.failures.text import pattern

_OUTSIDE = (
    r"https?://|\[Errno \d|\(os error \d|\bE(?:CONN|TIMEDOUT|AI_)"
    r"|\b(?:socket|tcp|urllib3?|urlopen|requests[./]|httpx|httpcore|aiohttp|axios|undici|grpc|java\.net)"
    r"|\b(?:fetch|which)\("
)


def unless_raised_here(name: str, scene: Scene) -> Verdict | None:
    """The project's own `raise` is the code's doing, unless it passes on news from outside."""
    raised = pattern(r"\b(?:raise|throw new) [\w.]++\(").search(scene.context)
    return if_from_outside(name, scene) if raised else None


def if_from_outside(name: str, scene: Scene) -> Verdict | None:
    """In a test, some client, address or system call must be in sight."""
    if not scene.problem or not scene.in_test:
        return None
    in_library = any(is_library(path) for path, _ in scene.problem.frames[:1])
    seen = pattern(_OUTSIDE).search(f"{scene.problem.message[:4000]}\n{scene.context}")
    return None if in_library or seen else THE_CODE


def if_from_a_socket(name: str, scene: Scene) -> Verdict | None:
    frames = scene.problem.frames if scene.problem else ()
    return None if any(path.endswith(("/socket.py", "/ssl.py")) for path, _ in frames[:3]) else THE_CODE
