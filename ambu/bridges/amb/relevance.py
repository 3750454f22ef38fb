"""Choose the words to search by, and judge the hits.

The server joins a query's words by OR and has no stop words, stemming or threshold, so most hits are noise.
"""

from dataclasses import dataclass
from functools import lru_cache

import regex

MAX_QUERY_WORDS = 60

_ENGLISH = """
about above after again against all already also always an and another any are as at be because been before
being below between both but by can cannot could did didn do does doesn doing don done down during each else
even ever every few for from get gets got had has have here how if in instead into is isn it its just keep
let like may me more most must my need needs never new no nor not now of off on once one only or other our
out over own please same see should since so some still such sure than that the their them then there these
they this those through to too try two under until up us use used uses using very via want was way we were
what when where whether which while who why will with without would yet you your
"""
# Words that any failure, goal or record may hold, whatever it is about.
_JARGON = """
actual add assert assertion assertionerror attempt bin broken bug call change check claim class code command
confidence dead def directory end err errno error exception exist exit expected fail failure false file
fingerprint fix found function go gotcha green home inv invoke issue js last line main make method module
none nox npm null observed pass problem project py pytest python raise received recent record_type repair
repository result return rs run self sh src suite symptom task test tests tmp traceback trigger true ts type
update usr uv validated value warning work
"""
_WORD = regex.compile(r"\w{2,}")
_PART = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+")
_ENDING = regex.compile(r"(?<=\w{3})(?:ies|ied|ations?|ings?|e[sd]?|y|(?<!s)s)$")
_UNSPACED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")
# A stock error type or a hexadecimal number looks like a compound name, but says far less.
_INDIVISIBLE = regex.compile(r"[A-Z][a-z]*(?:NotFound)?(?:Error|Exception)|(?:0x)?[0-9a-f]+")


def _stem(word: str) -> str:
    return _ENDING.sub("", word.casefold())


_STOP_STEMS = frozenset(map(_stem, (_ENGLISH + _JARGON + "running").split()))


@lru_cache(maxsize=20_000)
def _split_name(word: str) -> tuple[str | None, tuple[tuple[str, str], ...]]:
    """The word if it is a compound name, and its telling parts, each after its stem."""
    if word.isdigit() or _stem(word) in _STOP_STEMS:
        return None, ()
    parts = [] if _INDIVISIBLE.fullmatch(word) else _PART.findall(word)
    name, parts = (word.casefold(), parts) if len(parts) > 1 else (None, [word])
    pairs = ((_stem(part), part.casefold()) for part in parts if len(part) > 1)
    return name, tuple(pair for pair in pairs if pair[0] not in _STOP_STEMS)


@dataclass(frozen=True)
class SearchTerms:
    words: dict[str, str]
    """Each telling word by its stem. A name such as `load_config` gives its parts."""
    names: frozenset[str]
    """Compound names from code. Two texts rarely share one by chance."""

    @classmethod
    def of(cls, text: str) -> "SearchTerms":
        found = [_split_name(word) for word in dict.fromkeys(_WORD.findall(text))]
        words = dict(pair for _, pairs in found for pair in pairs)
        return cls(words, frozenset(name for name, _ in found if name))

    @property
    def query(self) -> str:
        """What to ask the server, which needs a word's other forms spelled out."""
        words = list(self.words.items())[:MAX_QUERY_WORDS]
        forms = sorted(self.names)[:MAX_QUERY_WORDS] + [word for _, word in words]
        endings = ("", "s", "e", "es", "ed", "ing")
        forms += [stem + ending for stem, _ in words if stem.isascii() for ending in endings]
        return " ".join(dict.fromkeys(forms))

    def score(self, text: str) -> int:
        """How much `text` has to do with these terms; 0 when too little to be worth the model's attention."""
        other = SearchTerms.of(text)
        shared_names = len(self.names & other.names)
        shared_words = sum(
            stem in other.words or bool(_UNSPACED_SCRIPT.match(stem) and stem in text) for stem in self.words
        )
        # The longer the query, the more words a stranger shares with it by chance.
        needed = 1 if len(self.words) <= 2 else 2 if len(self.words) <= 20 else 3
        return 3 * shared_names + shared_words if shared_names or shared_words >= needed else 0
