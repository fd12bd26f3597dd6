"""The depth curve: one network's validation score at several depths, and which to try next."""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Generic, TypeVar

from gcnviz.diagnosis.outcome import Outcome

T = TypeVar("T", bound=Outcome)

STOPS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
"""The depth slider's depths. A diagnosis and a search for advice try no others.

So a diagnosis shares its runs with the slider.
"""
DOUBLINGS = (2, 4, 8, 16, 32, 64)


class DepthCurve(Generic[T]):
    """A run's `own` trial, and `others` that differ from it in depth alone.

    `guess` is the score of always answering the commonest class.
    """

    def __init__(self, own: T, others: Collection[T], guess: float) -> None:
        self.own, self.guess = own, guess
        self.trials = sorted([own, *others], key=lambda trial: trial.depth)
        self.best = max([own, *self.trials], key=lambda trial: trial.score)

    @property
    def rival(self) -> T:
        """The depth to compare the run with. It is the best, unless the run lies in a dip.

        Where fewer layers gain about as much as more would, a lack of layers is not the fault.
        """
        shallower = (each for each in self._as_good_as_best() if each.depth < self.own.depth)
        fewer = max(shallower, key=lambda trial: trial.score, default=self.best)
        return fewer if fewer.beats(self.own) else self.best

    @property
    def enough(self) -> T:
        """The shallowest that is about as good as the best. Depth 1 must be better than 2."""
        return next((each for each in self._as_good_as_best() if each.depth > 1), self.best)

    @property
    def is_near_chance(self) -> bool:
        return self.best.is_near(self.guess)

    def telling_depths(self) -> Iterator[int]:
        """The depths that would show its shape, the most telling first. Some are already tried."""
        yield from (depth for depth in DOUBLINGS if self._could_rise_at(depth))
        yield from [depth for depth in STOPS if depth < self.best.depth][-1:]
        yield from [depth for depth in STOPS if depth > self.best.depth][:1]
        for before, after in pairwise(self.trials) if self.best.can_be_beaten else ():
            # A peak can hide just before the depth at which training gives out.
            is_cliff = not self.best.beats(before) and before.beats(after)
            if is_cliff or self.is_near_chance:
                yield from (depth for depth in STOPS if before.depth < depth < after.depth)

    def _could_rise_at(self, depth: int) -> bool:
        if depth <= 4 or self.is_near_chance:
            return True
        if not self.best.can_be_beaten:
            return False
        past_best = [each for each in self.trials if self.best.depth < each.depth < depth]
        has_collapsed = any(each.is_near(self.guess) for each in past_best[-1:])
        has_fallen = len(past_best) > 1 and all(map(self.best.beats, past_best[-2:]))
        has_levelled = depth > 16 and self.enough.depth <= depth / 4
        return not (has_collapsed or has_fallen or has_levelled)

    def _as_good_as_best(self) -> list[T]:
        return [each for each in self.trials if self.best.score - each.score < each.gap / 2]
