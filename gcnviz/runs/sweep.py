"""A Sweep: every combination of some settings, repeated over seeds, then ranked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import Any, TypeAlias

from gcnviz.errors import UserError
from gcnviz.experiment import Experiment, in_titles, setting_name, spelled
from gcnviz.experiment.definitions import Definition, define
from gcnviz.experiment.settings import EDITS, GRAPH, OPTIONS
from gcnviz.graph import counted
from gcnviz.nn.metrics import METRIC_NAMES
from gcnviz.runs.result import Result
from gcnviz.runs.statistics import Cell, Estimate, check_repeats, gathered, interval, repeated
from gcnviz.spreadsheets import csv_text

Results: TypeAlias = Sequence[Result | None]

# These change the question rather than the answer, so cells that differ in them are no rivals.
# Short cuts are a way to answer: they leave the nodes, their classes and the split as they are.
TASK = (
    *("graph", "metric"),
    *(n for n, option in OPTIONS.items() if option.group in (GRAPH, EDITS) and n != "shortcuts"),
)
_MOST_NAMED = 5
_SIGN_TEST_SEEDS = 6
"""The fewest seeds that all agree by luck less than one time in twenty."""


@dataclass(frozen=True)
class Rank:
    """A cell's `place` among its rivals, from 1, and its paired `gap` to the best of them."""

    cell: Cell
    place: int
    gap: Estimate | None

    @property
    def within_noise(self) -> bool | None:
        """Whether luck could explain the gap. None for the best, or too few pairs.

        Scores move in steps of one node, so a few gaps can be equal by chance. Their interval then
        has no width, and only a sign test is left.
        """
        if self.gap is None or self.gap.margin is None:
            return None
        return self.gap.low <= 1e-9 or (self.gap.std < 1e-6 and self.gap.runs < _SIGN_TEST_SEEDS)

    def gap_in_words(self) -> str:
        if self.place == 1:
            return "the best"
        verdict = "worse" if self.within_noise is False else "inconclusive"
        return f"{interval(self.gap, self.cell.experiment['metric'])}: {verdict}"


class Sweep:
    """Each method takes the results of `experiments` so far, with None for those to come.

    sweep = Sweep(Experiment("cora"), {"rule": ["renormalized", "sum"], "depth": [2, 8]}, 5)
    sweep.summary(Batch(sweep.experiments).wait())
    """

    def __init__(self, base: Experiment, axes: Mapping[str, Sequence], seeds: int) -> None:
        self.base = base
        own = {each.name: each for each in base.definitions if each.setting == "model"}
        self.axes = dict(_axis(name, values, own) for name, values in axes.items())
        rules = (each for each in base.definitions if each.setting == "rule")
        definitions = (*rules, *own.values())
        self.seeds = check_repeats(base, prod(map(len, self.axes.values())), seeds)
        combinations = product(*self.axes.values())
        self._values = [dict(zip(self.axes, each, strict=True)) for each in combinations]
        self._firsts = [base.change(**values, definitions=definitions) for values in self._values]
        for name in self.axes:
            if not any(first.applies(name) for first in self._firsts):
                raise UserError(
                    f"The {OPTIONS[name].noun} has no effect on any cell of this sweep: "
                    "its graph, layer types, models and other settings do not use it."
                )

    @property
    def title(self) -> str:
        """'layer type (2) × depth (4) on Cora, 5 seeds', and any setting that was changed."""
        axes = " × ".join(f"{OPTIONS[name].noun} ({len(own)})" for name, own in self.axes.items())
        changed = {name: value for name, value in self.base.chosen.items() if name != "graph"}
        words = (
            f"{axes} on {self.base.graph_title}",
            counted(self.seeds, "seed"),
            in_titles(changed),
        )
        return ", ".join(filter(None, words))

    @cached_property
    def experiments(self) -> list[Experiment]:
        return repeated(self._firsts, self.seeds)

    def cells(self, results: Results) -> list[Cell]:
        """In the order of the axes' product: the last axis varies fastest."""
        return list(map(Cell, self._values, self._firsts, gathered(results, len(self._firsts))))

    def rows(self, results: Results) -> list[list[Cell]]:
        """The cells as a table, with a column for each value of the last axis."""
        cells, width = self.cells(results), len([*self.axes.values()][-1])
        return [cells[start : start + width] for start in range(0, len(cells), width)]

    def ranking(self, results: Results) -> list[Rank]:
        """The scored cells by validation score, best first. The test set has no say.

        Each value of a TASK axis is ranked by itself, and equal experiments appear once.
        """
        return [rank for ranks in self._contests(results) for rank in ranks]

    def summary(self, results: Results) -> list[str]:
        """Plain sentences: the best cell, which gaps are inconclusive, and what went wrong."""
        results = tuple(results)
        sentences = [text for ranks in self._contests(results) for text in _verdict(ranks)]
        cells = self.cells(results)
        sentences += dict.fromkeys(filter(None, (cell.experiment.idle_note for cell in cells)))
        sentences += self.remarks(results)
        if diverged := [cell for cell in cells if cell.diverged > cell.overflowed_at_once]:
            runs = counted(sum(c.diverged - c.overflowed_at_once for c in diverged), "run")
            sentences.append(
                f"{runs} overflowed, and each counts with the score it had reached: "
                f"{_named(diverged)}."
            )
        if unscored := [cell for cell in cells if cell.overflowed_at_once]:
            runs = counted(sum(cell.overflowed_at_once for cell in unscored), "run")
            sentences.append(
                f"{runs} overflowed before the first epoch: {_named(unscored)}. "
                "Such a run has no score, so it is left out of the means."
            )
        if failed := [cell for cell in cells if cell.error]:
            sentences.append(f"Some runs gave no score: {_named(failed)}. {failed[0].error}")
        if waiting := results.count(None):
            sentences.append(f"This leaves out {counted(waiting, 'unfinished run')}.")
        return sentences

    def remarks(self, results: Results) -> list[str]:
        """What should be known of how a user's models were run, such as which matrix they got."""
        said = (
            f"{cell.experiment.architecture.title}: {result.remark}"
            for cell in self.cells(results)
            for result in cell.finished.values()
            if result.remark
        )
        return list(dict.fromkeys(said))

    def to_csv(self, results: Results) -> str:
        """One row for each finished run, with every setting. Scores go from 0 to 1."""
        first = map(spelled, ["graph", "rule", "model", "depth", *self.axes, "seed", "metric"])
        scores = ("train", "validation", "test", "accuracy")
        # Programs read the columns up to "error" by their places.
        names = [*first, *scores, "diverged", "error", "graph-name", *map(spelled, OPTIONS)]
        columns = list(dict.fromkeys(names))
        rows = (
            experiment.in_force
            | {score: getattr(result, score) for score in scores}
            | {"diverged": result.diverged, "error": result.error, "device": result.device}
            | {"model": cell.model, "graph-name": experiment.graph_name}
            for cell, experiment, result in zip(
                self.cells([]) * self.seeds, self.experiments, tuple(results), strict=True
            )
            if result
        )
        return csv_text([columns, *([row[name] for name in columns] for row in rows)])

    def _contests(self, results: Results) -> list[list[Rank]]:
        rivals: dict[tuple, dict[str, Cell]] = {}
        for cell in self.cells(results):
            if cell.validation:
                task = tuple(_part(cell, task=True).items())
                rivals.setdefault(task, {}).setdefault(cell.experiment.digest, cell)
        contests = []
        for cells in rivals.values():
            best, *rest = sorted(cells.values(), key=_validation, reverse=True)
            others = (Rank(cell, place, cell.gap_to(best)) for place, cell in enumerate(rest, 2))
            contests.append([Rank(best, 1, None), *others])
        return contests


def _axis(name: str, values: Any, models: dict[str, Definition]) -> tuple[str, tuple]:
    """A user's function on the axis of models is given a name, and entered in `models`."""
    name = setting_name(name)

    def parse(value: Any) -> Any:
        if name == "model" and callable(value):
            defined = define(value, taken=named)
            models[defined.name] = defined
            named.append(value := defined.name)
        return value if name == "model" and value in models else OPTIONS[name].parse(name, value)

    listed = OPTIONS[name].split(values) if isinstance(values, str) else values
    listed = list(listed) if isinstance(listed, Iterable) else [listed]
    named = [value for value in listed if isinstance(value, str)]
    if not (parsed := tuple(dict.fromkeys(map(parse, listed)))):
        raise UserError(f"Give at least one value for {spelled(name)}.")
    return name, parsed


def _validation(cell: Cell) -> float:
    return cell.validation.mean if cell.validation else 0.0


def _part(cell: Cell, task: bool) -> dict[str, Any]:
    """The cell's values that set its task, or else the others, where they have an effect."""
    return {
        name: value
        for name, value in cell.values.items()
        if (name in TASK) == task and cell.experiment.applies(name)
    }


def _named(cells: Sequence[Cell], task: bool = True) -> str:
    names = [
        in_titles((_part(cell, task=True) if task else {}) | _part(cell, task=False)) or "this cell"
        for cell in cells[:_MOST_NAMED]
    ]
    more = len(cells) - _MOST_NAMED
    return "; ".join(names) + (f"; and {more} more" if more > 0 else "")


def _verdict(ranks: list[Rank]) -> list[str]:
    best, rest = ranks[0].cell, ranks[1:]
    where = f"With {task}, the" if (task := in_titles(_part(best, task=True))) else "The"
    metric = best.experiment["metric"]
    test = interval(best.test, metric)
    scores = f"{interval(best.validation, metric)}, and {test} on the test set"
    score = f"validation {METRIC_NAMES[metric]}"
    if not rest:
        alone = in_titles(_part(best, task=False))
        return [f"{where} {score}{f' of {alone}' if alone else ''} is {scores}."]
    sentences = [f"{where} best {score} comes from {_named([best], task=False)}: {scores}."]
    for verdict, opening in (
        (True, "Inconclusive, as these seeds cannot tell the gap from noise"),
        (False, "Worse by more than the noise"),
        (None, "Inconclusive, as one seed gives no measure of the noise"),
    ):
        if cells := [rank.cell for rank in rest if rank.within_noise is verdict]:
            sentences.append(f"{opening}: {_named(cells, task=False)}.")
    return sentences
