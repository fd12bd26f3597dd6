"""One node's row as a sum of named terms: how a model tells the inspector what a step does."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor


class Step(NamedTuple):
    """One node in one step of a model that multiplies by the operator P itself.

    number   from 1
    mix      the node's row of that product with P
    before   its row of the stage before, which the first step lacks
    """

    number: int
    node: int
    mix: Tensor
    before: Tensor | None


class Term(NamedTuple):
    """factor × row, or factor × row W if it has `weights`. `name` is that of the row."""

    name: str
    row: Tensor
    factor: float = 1.0
    weights: Tensor | None = None

    @property
    def value(self) -> Tensor:
        return self.factor * (self.row if self.weights is None else self.row @ self.weights)


class Sum(NamedTuple):
    """`title` says what it does, and `about` gives its formula. σ follows if it is `activated`."""

    title: str
    about: str
    terms: Sequence[Term]
    name: str = "new embedding"
    activated: bool = False

    @property
    def value(self) -> Tensor:
        first, *rest = (term.value for term in self.terms)
        return sum(rest, first)
