"""An outage that may pass by itself."""

from ambu.failures.gaps import origin
from ambu.failures.gaps.signs import Sign

_WAIT = "Wait for the service{address} to recover ({name}), then run the check again."
_BEFORE_A_STATUS = (
    "http",
    "status",
    "code",
    "error",
    "returned",
    "responded with",
    "answered",
    "responded",
    "too many",
    "got",
)
_REFUSALS = (
    *("too many requests", "service unavailable", "temporarily unavailable", "bad gateway", "gateway time"),
    *("<outage> client error", "<outage> server error", "code e<outage>", "http/<> <outage>"),
    *(f"{words}{gap}<outage>" for words in _BEFORE_A_STATUS for gap in (" ", ": ", "=")),
    *("rate limit exceeded", "rate limit reached", "overloaded_error"),
)
_BROKEN_CONNECTIONS = (
    *("connection reset", "connection was reset", "ECONNRESET", "socket hang up", "remote end closed"),
    *("other side closed", "peer closed", "server disconnected", "connection closed before"),
    *("empty reply from server", "IncompleteRead", "temporary failure in name resolution", "EAI_AGAIN"),
    *("temporary failure resolving", "RemoteDisconnected", "ChunkedEncodingError", "spurious network error"),
    *(
        "remote end hung up",
        "transfer closed with",
        '://<>": EOF',
        "end of file from server",
        "response... No data received",
    ),
)
_TIMEOUTS = (
    *("read timed out", "connect timed out", "connection timed out", "operation timed out", "i/o timeout"),
    *("request timed out", "ReadTimeout", "ConnectTimeout", "SocketTimeout", "HeadersTimeout", "ETIMEDOUT"),
    *("TLS handshake timeout", "Client.Timeout exceeded", "network timeout", "urlopen error timed out"),
    *("timeout was reached", "aborted due to timeout", "AxiosError: timeout of"),
    *("connection-timeout", "ConnectionTimeout", "awaiting headers", "timed out after <>bytes received"),
)

SIGNS = (
    Sign("transient", _WAIT, (*_REFUSALS, *_BROKEN_CONNECTIONS, *_TIMEOUTS), origin.if_a_real_outage),
    Sign("transient", _WAIT, ("TimeoutError: <>timed out", "timeout: timed out"), origin.if_from_a_socket),
    Sign(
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

# node says this of a refused connection too, which an earlier sign names when the cause is printed.
LAST_RESORT = Sign("transient", _WAIT, ("TypeError: fetch failed",), origin.if_a_real_outage)
