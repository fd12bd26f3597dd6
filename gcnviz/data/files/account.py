"""The record of one reading: what was asked for, chosen, guessed and left out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from gcnviz.data.files.choices import Choices, Menu
from gcnviz.errors import UserError


@dataclass
class Account:
    """Every step of a reading writes here, so that nothing is dropped without a word.

    warnings   guesses and losses that could change a result
    notes      all else that was done
    menus      for each field of Choices that can be changed, its value and its options
    """

    asked: Choices = field(default_factory=Choices)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    menus: dict[str, Menu] = field(default_factory=dict)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    def remark(self, text: str, *, matters: object) -> None:
        (self.warnings if matters else self.notes).append(text)

    def menu(self, name: str, value: Any, options: Iterable[str]) -> None:
        self.menus[name] = Menu(value, tuple(dict.fromkeys(options)))


class Offer(NamedTuple):
    """A way past a refusal: a button's words, and the fields of Choices that it sets."""

    words: str
    choices: Mapping[str, str]


class Refusal(UserError):
    """Files that were not read. Its message names no flag, since a page shows it too.

    `menus` are those of the Account, as far as the reading came. `idle` is as in a Reading.
    """

    def __init__(self, message: str, *offers: Offer) -> None:
        super().__init__(message)
        self.offers = offers
        self.menus: Mapping[str, Menu] = {}
        self.idle: Mapping[str, Any] = {}


class Question(Refusal):
    """Nothing is wrong with the files, but several readings fit them: one for each offer."""


def ask(question: str, choice: str, answers: Mapping[str, str]) -> NoReturn:
    """`answers` has a button's words for each value of one field of Choices."""
    raise Question(question, *(Offer(words, {choice: value}) for value, words in answers.items()))


class Misfit(Refusal):
    """The field `choice` of Choices names what the files lack."""

    def __init__(self, message: str, choice: str, *lacking: str) -> None:
        super().__init__(message)
        self.choice, self.lacking = choice, lacking


class SeveralGraphs(Refusal):
    """The files hold the edges of more than one graph."""


class ReadingWarning(UserWarning):
    """One of `graph.warnings`, as `load` shows it."""
