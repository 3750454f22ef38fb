"""An outage that may pass by itself."""

from ambu.failures.gaps import origin
from ambu.failures.gaps.rule import Rule

_WAIT = "Wait for the service{address} to recover ({name}), then run the check again."
_BEFORE_A_STATUS = (
    *("http ", "http/1.1 ", "http/2 ", "http error ", "httperror: ", "status ", "status: ", "status="),
    *("status code ", "status code: ", "error code: ", "response code ", "response code: ", "code e"),
    *("returned ", "returned error: ", "responded with ", "too many ", "got "),
)
_REFUSALS = (
    *("<outage> client error", "<outage> server error", "too many requests", "service unavailable"),
    *("service temporarily unavailable", "bad gateway", "gateway timeout", "gateway time-out"),
    *(f"{words}<outage>" for words in _BEFORE_A_STATUS),
    *("rate limit exceeded", "rate limit reached", "overloaded_error"),
)
_BROKEN_CONNECTIONS = (
    *("connection reset", "connection was reset", "ECONNRESET", "socket hang up", "remote end closed"),
    *("other side closed", "peer closed", "server disconnected", "connection closed before"),
    *("empty reply from server", "IncompleteRead", "temporary failure in name resolution", "EAI_AGAIN"),
    "temporary failure resolving",
)
_TIMEOUTS = (
    *("read timed out", "connect timed out", "connection timed out", "operation timed out", "i/o timeout"),
    *("request timed out", "ReadTimeout", "ConnectTimeout", "SocketTimeout", "HeadersTimeout", "ETIMEDOUT"),
    *("TLS handshake timeout", "Client.Timeout exceeded", "network timeout", "urlopen error timed out"),
    *("timeout was reached", "aborted due to timeout", "AxiosError: timeout of"),
)

RULES = (
    Rule("transient", _WAIT, (*_REFUSALS, *_BROKEN_CONNECTIONS, *_TIMEOUTS), origin.if_from_outside),
    Rule("transient", _WAIT, ("TimeoutError: <>timed out", "timeout: timed out"), origin.if_from_a_socket),
    Rule(
        "transient",
        "Wait for the other process ({name}), then run the check again.",
        (
            "Could not get lock",
            "timeout waiting to lock",
            "database system is starting up",
            "index.lock': File exists",
        ),
    ),
)
