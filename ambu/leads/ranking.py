"""How likely each piece of the source is to need the fix."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from ambu.failures.model import Failure
from ambu.leads.outline import Piece, names_in
from ambu.leads.sources import Sources, module_name
from ambu.leads.trace import Trace
from ambu.leads.words import words_in

# Each sign's weight with a trace and without one. docs/briefing.md says where they come from.
WEIGHTS = {
    "ran": (2.0, 0.0),
    "suspicion": (2.5, 0.0),
    "lines_run": (0.2, 0.0),
    "used": (1.5, 0.0),
    "kin": (1.5, 0.0),
    "reach": (0.0, 0.3),
    "traceback": (1.8, 2.8),
    "owner_named": (0.3, 0.6),
    "name_like_title": (2.0, 2.0),
    "body_like_title": (1.0, 1.0),
    "body_like_test": (1.2, 1.6),
    "module_like_test": (0.6, 1.2),
    "function": (-0.3, 0.8),
    "opening": (-1.3, -1.2),
    "nameless": (-1.0, -0.8),
}
_STEPS = 4
_MOST_DEFINITIONS = 30
_LONGEST_GOAL = 2000
_CONSTRUCTORS = ("__init__", "__new__", "__call__", "constructor", "new")


class Evidence:
    """All that points at some pieces and away from the rest. `helpers` belong to tests, and only lead on."""

    def __init__(
        self,
        sources: Sources,
        failure: Failure,
        goal: str,
        trace: Trace,
        tests: Sequence[Piece],
        pieces: Sequence[Piece],
        helpers: Collection[Piece],
    ) -> None:
        self._suspects = [piece for piece in pieces if piece not in helpers]
        self._sites = set(failure.sites)
        frames = dict.fromkeys(sources.piece_at(*site) for site in failure.sites)
        suspect_frames = (piece for piece in frames if piece and piece not in tests and piece not in helpers)
        self._frames = {piece: 1 / depth for depth, piece in enumerate(suspect_frames, 1)}

        errors = [test.error for test in failure.tests[:20]] or [failure.headline]
        said = "\n".join([goal[:_LONGEST_GOAL], *errors, *(test.text for test in tests)])
        self._said = words_in(said)
        self._titles = words_in(" ".join([goal[:_LONGEST_GOAL], *(test.title for test in tests)]))
        self._modules = words_in(" ".join(module_name(test.path) for test in tests))
        self._names = names_in(said)
        self._words = {piece: words_in(piece.text) for piece in self._suspects}
        counts = Counter(word for words in self._words.values() for word in words)
        self._rarity = {word: math.log((len(self._words) + 1) / count) for word, count in counts.items()}

        self._suspicion = trace.suspicion(self._suspects, {test.id for test in failure.tests})
        self._reach = {} if self._suspicion else _reach(self._names, pieces)
        # A table or a pattern is made on import, and a missing method is never called: no trace has them.
        self._used: dict[str, float] = defaultdict(float)
        self._kin: dict[Piece | str, float] = defaultdict(float)
        for piece, lines in self._suspicion.items():
            family = piece.owner or piece.path
            self._kin[family] = max(self._kin[family], *lines.values())
            for number, suspicion in lines.items():
                for name in names_in(piece.lines[number]):
                    self._used[name] = max(self._used[name], suspicion)

    def chances(self) -> dict[Piece, float]:
        """They add up to 1."""
        column = 0 if self._suspicion else 1
        scores = {
            piece: sum(WEIGHTS[sign][column] * value for sign, value in self.signs(piece).items())
            for piece in self._suspects
        }
        best = max(scores.values(), default=0)
        total = sum(math.exp(score - best) for score in scores.values())
        return {piece: math.exp(score - best) / total for piece, score in scores.items()}

    def signs(self, piece: Piece) -> dict[str, float]:
        ran = self._suspicion.get(piece, {})
        return {
            "ran": bool(ran),
            "suspicion": max(ran.values(), default=0),
            "lines_run": math.log1p(sum(ran.values())),
            "used": 0 if ran or piece.is_function else self._used[piece.name],
            "kin": 0 if ran else self._kin[piece if piece.is_opening else piece.owner or piece.path],
            "traceback": self._frames.get(piece, 0),
            "reach": math.log1p(300 * self._reach.get(piece, 0)),
            "owner_named": bool(piece.owner and piece.owner.name in self._names),
            "name_like_title": self._likeness(words_in(piece.title), self._titles),
            "body_like_title": self._likeness(self._words[piece], self._titles),
            "body_like_test": self._likeness(self._words[piece], self._said),
            "module_like_test": bool(words_in(module_name(piece.path)) & self._modules),
            "function": piece.is_function,
            "opening": piece.is_opening,
            "nameless": not piece.name,
        }

    def heat(self, piece: Piece) -> dict[int, float]:
        """Which lines to keep of a piece that is too long to quote whole."""
        ran = self._suspicion.get(piece, {})
        return {
            number: 10 * ((piece.path, number) in self._sites)
            + 3 * ran.get(number, 0)
            + self._likeness(words_in(line), self._said) / 2
            for number, line in piece.lines.items()
        }

    def _likeness(self, words: frozenset[str], others: frozenset[str]) -> float:
        return math.log1p(sum(self._rarity.get(word, 0) ** 2 for word in sorted(words & others)) / 10)


def favouring(chances: Mapping[Piece, float], changed: Collection[Piece], share: float) -> dict[Piece, float]:
    """Up to `share` of all the chance goes to the changed pieces, unless nothing else points at them."""
    pool = sum(chances[piece] for piece in changed) + 0.002
    raised = {**chances, **{piece: chances[piece] * (1 + share / (1 - share) / pool) for piece in changed}}
    total = sum(raised.values())
    return {piece: chance / total for piece, chance in raised.items()}


def _reach(names: Iterable[str], pieces: Sequence[Piece]) -> dict[Piece, float]:
    """Weight flows from these names to their definitions, and on through the names in those."""
    definitions = defaultdict(list)
    for piece in pieces:
        definitions[piece.name].append(piece)
        if piece.owner and piece.name in _CONSTRUCTORS:
            definitions[piece.owner.name].append(piece)
    known = {name for name, found in definitions.items() if len(found) <= _MOST_DEFINITIONS}
    reach: dict[Piece, float] = defaultdict(float)
    senders = [(known.intersection(names), 1.0)]
    for _ in range(_STEPS):
        arrived: dict[Piece, float] = defaultdict(float)
        for used, weight in senders:
            for name in sorted(used):
                for piece in definitions[name]:
                    arrived[piece] += weight / len(used) / len(definitions[name])
        for piece, weight in arrived.items():
            reach[piece] += weight
        senders = [(known & piece.names - {piece.name}, weight) for piece, weight in arrived.items()]
    return reach
