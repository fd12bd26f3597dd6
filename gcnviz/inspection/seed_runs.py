"""The evidence that a user's own training gives: each setting's scores over several seeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median, variance

from gcnviz.diagnosis.depth_evidence import DepthEvidence
from gcnviz.diagnosis.outcome import BEST_OF_MANY, CLEAR_GAP, Outcome
from gcnviz.inspection.fits import Fit


@dataclass(frozen=True, eq=False)
class SeedRuns(Outcome):
    """Its score is the mean of `scores`. They have any unit, so a gap is a share of `scale`.

    It `repeats` if every seed gave one and the same run.
    """

    layers: int
    scores: Sequence[float]
    repeats: bool
    scale: float = 1.0

    @classmethod
    def of(cls, depth: int, fits: Sequence[Fit], kept: int | None = None) -> "SeedRuns":
        """Its dead units are those of the seed that scores least. `kept` layers got the edges."""
        first, scores = fits[0].untrained, [each.score for each in fits]
        return cls(
            depth,
            scores,
            first.layers > 0 and all(each == fits[0] for each in fits),
            score=fmean(scores),
            hops=first.layers if kept is None else kept,
            overflow=0 if any(each.has_overflowed for each in fits) else None,
            signal=median(each.untrained.signal for each in fits),
            variety=median(each.untrained.variety for each in fits),
            dead=min(fits, key=lambda each: each.score).trained.dead,
            weighted=first.weighted,
        )

    def beats(self, other: "SeedRuns", errors: float = 2.0) -> bool:
        error = math.hypot(self._error, other._error)
        return self.score - other.score >= max(self.gap, errors * error)

    @property
    def _error(self) -> float:
        is_known = len(self.scores) > 1 and math.isfinite(self.score)
        return math.sqrt(variance(self.scores) / len(self.scores)) if is_known else 0.0

    def is_near(self, guess: float) -> bool:
        """Seeds do not show a validation set's own luck, which is taken to be that of 100 cases."""
        whole = 100 if guess > 1 else 1
        luck = 2 * math.sqrt(guess * (whole - guess) / 100) if 0 < guess < whole else 0
        return self.score - guess < max(self.gap, luck)

    @property
    def gap(self) -> float:
        return CLEAR_GAP * self.scale

    @property
    def can_be_beaten(self) -> bool:
        """A score just under 1 is taken for a share."""
        return not 1 - self.gap < self.score <= 1

    @property
    def depth(self) -> int:
        return self.layers

    @property
    def shown(self) -> str:
        return f"{self.score:.3g}" if math.isfinite(self.score) else "nothing (overflowed)"


@dataclass(frozen=True)
class SeedEvidence(DepthEvidence[SeedRuns]):
    """Its `guess` is −∞ if it is not known."""

    @property
    def better_depth(self) -> SeedRuns | None:
        return None if self.curve.is_near_chance else super().better_depth

    @property
    def cure(self) -> str:
        gentle = self.controls.get("gentle")
        if gentle is None or not gentle.beats(self.run, BEST_OF_MANY) or gentle.is_near(self.guess):
            return ""
        return "gentle" if gentle.wins_back(self.run, self.curve.best) else ""

    @property
    def depth_adds_only_hops(self) -> bool:
        return self.run.hops > 0 and super().depth_adds_only_hops
