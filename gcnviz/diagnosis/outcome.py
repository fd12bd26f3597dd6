"""An Outcome: what a diagnosis knows of one trained network, whoever trained it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Self

from gcnviz.graph import counted

CLEAR_GAP = 0.08
"""The least difference of two scores that counts. Another seed alone moves one by a few points."""
BEST_OF_MANY = 2.6
"""The standard errors by which the best of twelve equal runs leads one time in twenty, at most."""
GROWTH = 100.0
"""A signal that grows or shrinks by this factor through the layers explodes or vanishes."""


class Dead(NamedTuple):
    """So many `units` of a layer's `width` are zero for every node."""

    units: int
    width: int
    layer: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome(ABC):
    """It is scored on validation data.

    hops        how far it reaches; or its filters, if each one reaches everywhere; or for a user's
                module, its layers that get the edges
    weighted    for a user's module, its operations that take a parameter
    overflow    the epoch at which the numbers overflowed, if they did
    signal      before training, the size of the last hidden layer over the first's
    variety     before training, that layer's distance from collapse as a share of its size
    dead        after training, the hidden layer with the largest share of dead units
    """

    score: float
    hops: int
    overflow: int | None
    signal: float
    variety: float
    dead: Dead
    weighted: int = 0

    @abstractmethod
    def beats(self, other: Self, errors: float = 2.0) -> bool:
        """Whether it is clearly better: by the least gap, and by so many standard errors."""

    @abstractmethod
    def is_near(self, guess: float) -> bool:
        """Whether its lead over a guess is too small to count."""

    @property
    @abstractmethod
    def gap(self) -> float:
        """The least difference from its score that counts."""

    @property
    @abstractmethod
    def can_be_beaten(self) -> bool:
        """Whether a perfect score would be clearly better."""

    @property
    @abstractmethod
    def depth(self) -> int: ...

    @property
    @abstractmethod
    def shown(self) -> str:
        """Its score, for a sentence."""

    def wins_back(self, low: Self, high: Self) -> bool:
        """Whether it gains over half of the gap between two others."""
        return self.score > (low.score + high.score) / 2

    def has_aligned(self, few: Self) -> bool:
        """Whether, beside one with few hops, its differences shrink and its signal holds."""
        return self.variety <= few.variety / 2 and self.signal < GROWTH and self.overflow is None

    @property
    def reach(self) -> str:
        return f"edges in {counted(self.hops, 'layer')}"
