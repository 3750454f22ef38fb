"""A sink of bounded size for one stream of a check."""

from collections.abc import Iterator
from itertools import islice

CAP = 2 * 1024 * 1024
"""A stream up to this many bytes is kept whole."""

_HEAD = CAP // 8
_MIDDLE = CAP // 4
_TAIL = CAP // 2
_BLOCK = 64 * 1024
_BEFORE, _AFTER = 400, 1600
_HITS_PER_SIGN = 6
_WORDINGS_PER_BLOCK = 8
_SIGNS = (
    b"error",
    b"fail",
    b"exception",
    b"traceback",
    b"panic",
    b"fatal",
    b"assert",
    b"not ok",
    b"not found",
)
_VARYING = b"0123456789abcdef"


class Capture:
    """Keeps a stream whole up to CAP; past that its head, its tail and the errors in between."""

    def __init__(self) -> None:
        self._head = b""
        self._middle = bytearray()
        self._tail = bytearray()
        self._left_out = 0
        self._seen: set[int] = set()

    def write(self, chunk: bytes) -> None:
        for start in range(0, len(chunk), _BLOCK):
            self._tail += chunk[start : start + _BLOCK]
            if not self._head and len(self._tail) > CAP:
                self._head = self._pop(_HEAD)
            while self._head and len(self._tail) > _TAIL + _BLOCK:
                self._sift(self._pop(_BLOCK))

    def text(self) -> str:
        return b"".join((self._head, self._middle, self._notice(), self._tail)).decode(errors="replace")

    def _pop(self, size: int) -> bytes:
        """Whole lines from the front of the tail, wherever the writes happened to end."""
        end = self._tail.rfind(b"\n", size // 2, size) + 1 or size
        block = bytes(self._tail[:end])
        del self._tail[:end]
        return block

    def _sift(self, block: bytes) -> None:
        done = 0
        for hit in self._new_errors(block) if len(self._middle) < _MIDDLE else ():
            earliest, latest = max(hit - _BEFORE, 0), min(hit + _AFTER, len(block))
            start = max(done, earliest and (block.find(b"\n", earliest, hit) + 1 or earliest))
            end = block.rfind(b"\n", hit, latest) + 1 or latest
            if end > start:
                self._left_out += start - done
                self._middle += self._notice() + block[start:end]
                self._left_out, done = 0, end
        self._left_out += len(block) - done

    def _new_errors(self, block: bytes) -> list[int]:
        """Where error-looking lines are, each wording once, so that a flood cannot crowd out a rare one."""
        lowered = block.lower()
        starts = {hit for sign in _SIGNS for hit in islice(_places(sign, lowered), _HITS_PER_SIGN)}
        if len(starts) >= _HITS_PER_SIGN:
            starts.update(_unusual_errors(lowered))
        hits = []
        for hit in sorted(starts):
            wording = hash(lowered[hit : hit + _BEFORE].partition(b"\n")[0].translate(None, _VARYING))
            if wording not in self._seen:
                self._seen.add(wording)
                hits.append(hit)
        return hits

    def _notice(self) -> bytes:
        return b"\n[... %d bytes left out ...]\n" % self._left_out if self._left_out else b""


def _places(sign: bytes, block: bytes) -> Iterator[int]:
    hit = -1
    while (hit := block.find(sign, hit + 1)) >= 0:
        yield hit


def _unusual_errors(block: bytes) -> Iterator[int]:
    """In a block full of errors, the first of each wording, found without a loop over its lines."""
    wordings = block.translate(None, _VARYING).split(b"\n")
    for wording in islice(dict.fromkeys(wordings), _WORDINGS_PER_BLOCK):
        *_, rest = block.split(b"\n", wordings.index(wording))
        line = rest.partition(b"\n")[0]
        yield from (len(block) - len(rest) + line.find(sign) for sign in _SIGNS if sign in line)


def bounded(stream: str | bytes) -> str:
    """The text that a Capture would keep of this stream."""
    if isinstance(stream, str) and len(stream) <= CAP:
        return stream
    capture = Capture()
    for start in range(0, len(stream), _BLOCK):
        piece = stream[start : start + _BLOCK]
        capture.write(piece.encode(errors="replace") if isinstance(piece, str) else piece)
    return capture.text()
