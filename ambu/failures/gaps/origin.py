"""Tell an error that came from outside from one that the project raised, staged or caused itself."""

from ambu.failures.gaps.signs import CODE_BUG, FailedCheck, Overruling
from ambu.failures.lines import pattern
from ambu.failures.project import is_library

_OUTSIDE = (
    r"https?://|\[Errno -?\d|\(os error \d|\bE(?:CONN|TIMEDOUT|AI_)|aborted due to timeout|HTTPS?Connection"
    r"|\b(?:socket|tcp|urllib3?|urlopen|requests[./]|httpx|httpcore|aiohttp|axios|undici|grpc|java\.net)"
    r"|\b(?:fetch|which)\(|\('https?'\)|\bhttps?\.(?:get|request)\(|\bversion_info\b"
)
_RAISES = r"\b(?:raise |throw new |Rejected\w++\(new |reject\(new )[\w.]++\("
_A_STATUS = r"(?i:http|status(?: code)?):? [45]\d\d\b|\b[45]\d\d (?:Too Many|Service|Bad Gateway|Gateway)"
_PASSES_ON_A_STATUS = r"\b(?:raise|new) [\w.]++\(.*\.status"
_SERVICES = (
    r"(?i)psycopg|psql|postgres|asyncpg|mysql|maria|redis|mongo|kafka|rabbit|amqp|pika|elasticsearch|memcache"
    r"|docker|selenium|webdriver|ollama|boto|(?:port[ =]|:|, )(?:5432|3306|6379|27017|9200|5672|9092|11211)\b"
)
_ADDRESS = r"(?:host='|://|ECONNREFUSED |dial tcp |connect to )([\w.-]++)"
_LOOPBACK = ("localhost", "127.0.0.1", "0.0.0.0", "server")
_STARTS_A_SERVER = (
    r"(?i)serve_forever|\.(?:listen|bind)\(|\b(?:start|run|create|make|spawn|live|dev|test|mock)_?server"
    r"|(?:http|tcp|wsgi)server|\bserver(?: = |\.|_\w++ = )|httptest|uvicorn|(?:listening|running) (?:on|at)"
)
_PICKED_BY_A_TEST = r"(?:port[ =]|[\dt]:|', )(?:3[3-9]|[45]\d|6[0-5])\d{3}\b"  # No service listens this high.
_ABOUT_RETRIES = r"(?i)retr[yi](?!ev)|back.?off|breaker"
_ABOUT_SERVING = r"(?i)limit|throttl|quota|handle|middleware|server"


def unless_raised_here(name: str, check: FailedCheck) -> Overruling | None:
    """`raise OSError("connection refused")` in the project is a bug, unless it wraps a client's error."""
    raised = pattern(_RAISES).search(check.context)
    return _if_from_outside(name, check) if raised else None


def unless_own_server(name: str, check: FailedCheck) -> Overruling | None:
    """A refused connection is the code's doing when the project itself was to open the port."""
    problem = check.problem
    seen = f"{problem.id}\n{problem.message[:4000]}\n{problem.logs[-4000:]}\n" if problem else ""
    seen += check.context[-20_000:]
    hosts = pattern(_ADDRESS).findall(problem.error if problem else seen)
    if pattern(_SERVICES).search(seen) or (hosts and not set(hosts).intersection(_LOOPBACK)):
        return unless_raised_here(name, check)
    names = [problem.id if problem else "", *(file.rpartition("/")[2] for file in check.project.files)]
    is_a_server = any(pattern(r"(?i)serv(?:er|ing)|[aw]sgi").search(name) for name in names)
    opened = pattern(_STARTS_A_SERVER).search(seen) or (
        check.in_test and pattern(_PICKED_BY_A_TEST).search(seen)
    )
    names_no_port = not pattern(r"(?:port[ =]|[\w\]]:|['\"], )\d{2,5}\b").search(seen)
    return CODE_BUG if is_a_server or opened or names_no_port else unless_raised_here(name, check)


def _if_from_outside(name: str, check: FailedCheck) -> Overruling | None:
    """In a test, the words count only if a library raised them, or a URL or an errno comes with them."""
    if not check.problem or not check.in_test:
        return None
    in_library = any(is_library(path) for path, _ in check.problem.frames[:1])
    seen = pattern(_OUTSIDE).search(f"{check.problem.message[:4000]}\n{check.context}")
    return None if in_library or seen else CODE_BUG


def if_a_real_outage(name: str, check: FailedCheck) -> Overruling | None:
    """Not one that the test staged, or that came of a crash in the project's own server."""
    problem = check.problem
    if not problem or not check.in_test:
        return None
    served = pattern(r'^  File "(.+)", line \d++, in do_[A-Z]').findall(problem.logs[-20_000:])
    if pattern(_ABOUT_RETRIES).search(problem.id) or any(map(check.project.find, served)):
        return CODE_BUG
    if not _if_from_outside(name, check):
        return None
    # Some runners quote no source, so "HTTP 503" in the message has to be enough.
    if pattern(_RAISES).search(check.context):
        answered = pattern(_PASSES_ON_A_STATUS).search(check.context)
    else:
        answered = pattern(_A_STATUS).search(problem.error)
    subject = f"{problem.id} {check.project.location(problem)} {problem.error.partition(':')[0]}"
    return None if answered and not pattern(_ABOUT_SERVING).search(subject) else CODE_BUG


def if_from_a_socket(name: str, check: FailedCheck) -> Overruling | None:
    frames = check.problem.frames if check.problem else ()
    in_socket = any(path.endswith(("/socket.py", "/ssl.py")) for path, _ in frames[:3])
    return None if in_socket or "create_connection(" in check.context else CODE_BUG
