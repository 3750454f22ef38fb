"""Put whatever a clause asks for in one form: a verb, its objects and what is said around them."""

from collections.abc import Iterator, Sequence
from enum import Flag, auto
from typing import NamedTuple

from ambu.prompts.gate.code_talk import Code, signs_of_code
from ambu.prompts.gate.context import Place, circumstances, remarks_around, with_antecedents
from ambu.prompts.gate.nouns import main_part
from ambu.prompts.gate.orders import orders, purpose
from ambu.prompts.moods import Mood
from ambu.prompts.phrases import Phrases
from ambu.prompts.verbs import Act, act_of

_DENIES_THE_REST = Phrases(
    "nobody, no one, without, never, dont, doesnt, wont, neednt, rather than, instead of"
)
_READS_OR_WRITES = Phrases("map, point, open port+, paste, echo, pick, choose, dump, flag, name, drop")


class Aim(Flag):
    CHANGE = auto()  # any verb, known or not, that does more than look
    READ = auto()
    QUESTION = auto()


class Ask(NamedTuple):
    words: Sequence[str]  # the verb and its objects
    clause: Sequence[str]  # the same, with what is affirmed of them
    remarks: Sequence[str]  # the clause and the statements near it
    aim: Aim
    code: Code


def asks_at(place: Place) -> Iterator[Ask]:
    """The readings of a clause. There are none unless it asks for something."""
    for order in orders(place):
        cut = len(main_part(order))
        words = (*order[:cut], *circumstances(place), *order[cut:])
        remarks = remarks_around(place)
        for reading in (words, *with_antecedents(words, place), *purpose(words)):
            aim = Aim.QUESTION if place.clause.mood is Mood.QUESTION else _aim_of(reading)
            main = main_part(reading)
            affirmed = [*main, *_DENIES_THE_REST.before(reading[len(main) :])]
            yield Ask(main, affirmed, [*reading, ".", *remarks], aim, signs_of_code(reading))


def _aim_of(order: Sequence[str]) -> Aim:
    looks = act_of(order) in (Act.TELL, Act.INSPECT) and not _READS_OR_WRITES.at(order)
    return Aim.READ if looks else Aim.CHANGE
