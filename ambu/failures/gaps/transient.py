"""An outage that may pass by itself."""

from ambu.failures.gaps.rule import THE_CODE, Rule, Scene, Verdict
from ambu.failures.text import pattern

_WAIT = "Wait for the service{address} to recover ({name}), then run the check again."
_STATUS = r"(?:429|50[234]|529)\b"
_REASON = r"(?:Too Many Requests|Service (?:Temporarily )?Unavailable|Bad Gateway|Gateway Time-?out)"
_NETWORK = (
    r"(?i)https?://|\bHTTP|\b(?:socket|urllib3?|requests|httpx|httpcore|aiohttp|axios|undici|fetch|tcp|grpc)\b"
    r"|node:(?:internal/|_http|net)|java\.net"
)


def _from_the_network(name: str, scene: Scene) -> Verdict | None:
    """An error that a test's own code made up, with no client or address in sight, is no outage."""
    problem = scene.problem
    if not problem or not scene.in_test:
        return None
    seen = "\n".join([problem.message, *(path for path, _ in problem.frames)])
    return None if pattern(_NETWORK).search(seen) or "fetch(" in scene.context else THE_CODE


def _from_a_socket(name: str, scene: Scene) -> Verdict | None:
    frames = scene.problem.frames if scene.problem else ()
    return None if any(path.endswith(("/socket.py", "/ssl.py")) for path, _ in frames[:3]) else THE_CODE


RULES = (
    Rule(
        "transient",
        ("429", "502", "503", "504", "529", "too many requests", "unavailable", "gateway"),
        rf"(?i)\b(?P<name>{_STATUS}\W{{1,3}}(?:(?:Client|Server) Error: |message=')?{_REASON}|{_STATUS} (?:Client|Server) Error"
        rf"|(?:HTTP(?:/[\d.]++)?(?: ?error)?|status(?: code)?|(?:error|response) code|returned error|too many|responded with|got|code E)[:= ]{{0,2}}{_STATUS}"
        rf"|{_REASON})",
        _WAIT,
        _from_the_network,
    ),
    Rule(
        "transient",
        (
            "reset",
            "hang up",
            "closed",
            "disconnected",
            "empty reply",
            "incomplete",
            "temporar",
            "eai_again",
            "rate limit",
            "overloaded",
        ),
        r"(?i)(?P<name>connection (?:was )?reset|ECONNRESET|socket hang up|(?:remote end|other side|peer) closed|server disconnected"
        r"|connection closed before|empty reply from server|IncompleteRead|temporary failure (?:in name resolution|resolving)|EAI_AGAIN"
        r"|(?<!resource )temporarily unavailable|rate limit (?:exceeded|reached)|\boverloaded_error)",
        _WAIT,
        _from_the_network,
    ),
    Rule(
        "transient",
        ("timeout", "timed out", "timedout"),
        r"(?i)(?P<name>(?:read|connect(?:ion)?|operation|request) timed out|\b(?:Read|Connect|Socket|Headers)Timeout(?:Error|Exception)?\b"
        r"|\bE(?:SOCKET)?TIMEDOUT|i/o timeout|TLS handshake timeout|Client\.Timeout exceeded|network timeout|urlopen error timed out"
        r"|timeout was reached)",
        _WAIT,
        _from_the_network,
    ),
    Rule(
        "transient",
        ("timed out",),
        r"(?P<name>(?:TimeoutError|socket\.timeout): .*timed out)",
        _WAIT,
        _from_a_socket,
    ),
    Rule(
        "transient",
        ("lock", "starting up"),
        r"(?P<name>Could not get lock|[Tt]imeout waiting (?:for|to) lock|database system is starting up|index\.lock': File exists)",
        "Wait for the other process ({name}), then run the check again.",
    ),
)
