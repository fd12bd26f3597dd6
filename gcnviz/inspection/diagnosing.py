"""`gcnviz.diagnose`: the depth curve and the controls, trained by a user's own function."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from numbers import Integral
from typing import Any

import pandas as pd
from torch import nn

from gcnviz.diagnosis.controls import depth_name
from gcnviz.diagnosis.depth_curve import DOUBLINGS
from gcnviz.diagnosis.findings import Finding
from gcnviz.errors import UserError
from gcnviz.graph import counted
from gcnviz.inspection import fits, seed_findings
from gcnviz.inspection.fits import Control
from gcnviz.inspection.seed_runs import SeedEvidence, SeedRuns
from gcnviz.tracing.withholding import Inlet
from gcnviz.users_code import CodeError

_WITHHELD = {"few": "few hops", "none": "no edges in any layer"}


class Diagnosis:
    """It reads no score but the ones that `fit` returned.

    verdict      the first finding or the all-clear, with what it rests on and what was not run
    findings     the faults, each with a `kind` and its `evidence`
    best_depth   the depth with the highest mean score
    table        a DataFrame with a row for each depth and control, and its scores over the seeds
    not_run      the reason for each run that could not be made
    """

    def __init__(self, e: SeedEvidence, runs: dict[str, SeedRuns]) -> None:
        self.findings = [Finding(*pair) for pair in seed_findings.faults(e).items()]
        kind, said = self.findings[0] if self.findings else seed_findings.all_clear(e)
        self.verdict = " ".join([f"{kind}: {said}", *seed_findings.caveats(e)])
        self.best_depth = e.curve.best.depth
        self.not_run = {e.words[name]: why for name, why in e.not_run.items()}
        controls = {name: each for name, each in runs.items() if not name.startswith("depth")}
        rows = [("", each) for each in e.curve.trials]
        rows += [(e.words[name], each) for name, each in controls.items()]
        self.table = pd.DataFrame(
            [(r.depth, c, r.score, min(r.scores), max(r.scores), len(r.scores)) for c, r in rows],
            columns=["depth", "control", "validation", "lowest", "highest", "seeds"],
        ).replace(-math.inf, math.nan)

    def __repr__(self) -> str:
        table = self.table.to_string(index=False, float_format="{:.3g}".format)
        others = (f"{kind}: {evidence}" for kind, evidence in self.findings[1:])
        return "\n\n".join([table, self.verdict, *others])


def diagnose(
    build: Callable[[int], nn.Module],
    fit: Callable[[nn.Module], Any],
    depth: int = 12,
    seeds: int = 3,
    *,
    depths: Iterable[int] | None = None,
    progress: bool = True,
) -> Diagnosis:
    """Find out whether a network of this `depth` is too deep or too shallow, and why.

    build      build(depth) returns a new module
    fit        fit(model) trains it, and returns a validation score for which higher is better
    depths     the depths to compare it with, in place of those that are chosen as the scores come
    progress   whether a line is printed for each run
    """
    if isinstance(build, nn.Module) or not (callable(build) and callable(fit)):
        raise UserError(
            "diagnose takes two functions: build(depth), which returns a new module, and "
            "fit(model), which trains it and returns a validation score."
        )
    chosen = None if depths is None else [*depths] if isinstance(depths, Iterable) else [depths]
    for name, value in [("depth", depth), ("seeds", seeds), *(("depth", d) for d in chosen or ())]:
        if not isinstance(value, Integral) or value < 1:
            raise UserError(f"{name} must be a whole number, at least 1, and not {value!r}.")
    exam = _Examination(build, fit, int(depth), int(seeds), progress)
    exam.try_depths(chosen)
    exam.try_controls()
    return Diagnosis(exam.e, exam.runs)


class _Examination:
    """Each `try_` method trains what the evidence so far, `e`, makes worth trying."""

    def __init__(self, build: Callable, fit: Callable, depth: int, seeds: int, tell: bool) -> None:
        self.build, self.fit, self.depth, self.seeds, self.tell = build, fit, depth, seeds, tell
        self.runs: dict[str, SeedRuns] = {}
        self.not_run: dict[str, str] = {}
        self.words: dict[str, str] = {}
        self.inlets: dict[int, list[Inlet]] = {}
        self.count = 0

    @property
    def e(self) -> SeedEvidence:
        curve = [each.score for name, each in self.runs.items() if name.startswith("depth")]
        scale = abs(max(curve)) if 0 < abs(max(curve)) < math.inf else 1.0
        runs = {name: replace(each, scale=scale) for name, each in self.runs.items()}
        own, guess = runs.pop(depth_name(self.depth)), runs.pop("guess", None)
        depths = {name: runs.pop(name) for name in [*runs] if name.startswith("depth")}
        known = guess.score if guess else -math.inf
        return SeedEvidence(own, known, depths, runs, self.not_run, self.words)

    def try_depths(self, chosen: list[int] | None) -> None:
        self._try_depth(self.depth)
        for depth in [d for d in DOUBLINGS if d < self.depth] if chosen is None else chosen:
            self._try_depth(int(depth))
        words, least = "its weights held at zero", self.e.curve.trials[0].depth
        if self._has_layers("guess", words, least):
            self._add("guess", words, least, fits.guessing, seeds=1)
        for depth in self._deeper() if chosen is None else ():
            self._try_depth(depth)
        e = self.e
        looks = {(each.hops, each.weighted, each.signal, each.variety) for each in e.curve.trials}
        if e.run.hops and len(looks) == 1 and e.depths and e.curve.trials[-1].depth > 2:
            raise CodeError("build gives the same network at every depth.")

    def _deeper(self) -> Iterator[int]:
        """A few more unless the score has fallen, and then more for as long as it clearly rises."""
        for depth in (d for d in DOUBLINGS if d > self.depth):
            curve = self.e.curve
            *earlier, deepest = curve.trials
            is_rising = bool(earlier) and all(map(deepest.beats, earlier))
            usual = max(16 if curve.is_near_chance else 8, 2 * self.depth)
            if curve.best.beats(deepest) or (earlier and not curve.best.can_be_beaten):
                return
            if depth <= usual or (is_rising and not curve.is_near_chance):
                yield depth

    def try_controls(self) -> None:
        if self.e.better_depth or self.e.run.is_near(self.e.guess) or self.e.run.overflow == 0:
            self._add("gentle", "a tenth of the learning rate", self.depth, fits.gently)
        if (e := self.e).cure:
            return
        if e.needs_cause and not e.depth_adds_only_hops and e.run.overflow is None:
            self._withhold("few", self.depth, min(e.curve.enough.hops, e.curve.rival.hops))
        if e.curve.best.can_be_beaten:
            self._withhold("none", e.curve.enough.depth, 0)

    def _try_depth(self, depth: int) -> None:
        if depth_name(depth) not in self.words:
            self._add(depth_name(depth), f"depth {depth}", depth)

    def _withhold(self, name: str, depth: int, kept: int) -> None:
        words = f"edges in only {counted(kept, 'layer')}" if kept else _WITHHELD[name]
        if self._has_layers(name, words, depth):
            self._add(name, words, depth, fits.with_few_hops(self.inlets[depth], kept), kept)

    def _has_layers(self, name: str, words: str, depth: int) -> bool:
        """Whether any were seen at this depth. If not, the control of this `name` is not run."""
        if not self.inlets[depth]:
            self.words[name], self.not_run[name] = words, "No graph layer was seen in training."
        return bool(self.inlets[depth])

    def _add(
        self,
        name: str,
        words: str,
        depth: int,
        control: Control | None = None,
        kept: int | None = None,
        seeds: int | None = None,
    ) -> None:
        """A run that fails is noted, unless it is the network to be diagnosed."""
        self.words[name], done = words, []
        label = f"depth {depth} with {words}" if control else words
        for seed in range(seeds or self.seeds):
            start, self.count = time.perf_counter(), self.count + 1
            try:
                one = fits.fitted(self.build, self.fit, depth, seed, control)
            except CodeError as error:
                if not self.runs:
                    raise
                self.not_run[name] = str(error)
                self._say(f"{label} could not be run. {error}")
                return
            self.inlets.setdefault(depth, one.inlets)
            done.append(one)
            score, seconds = SeedRuns.of(depth, [one]).shown, time.perf_counter() - start
            self._say(f"{label}, seed {seed}, scores {score} ({seconds:.1f} s).")
        self.runs[name] = SeedRuns.of(depth, done, kept)

    def _say(self, words: str) -> None:
        if self.tell:
            print(f"Run {self.count}: {words}", file=sys.stderr, flush=True)
