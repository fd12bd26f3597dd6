"""Tables 2 and 3 of Kipf and Welling (2017), rerun by their protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gcnviz.experiment import OPTIONS, Experiment
from gcnviz.experiment.presets import PAPER_GRAPHS, PAPER_SEEDS, PROTOCOL, paper_graphs
from gcnviz.graph import counted
from gcnviz.runs.result import Result
from gcnviz.runs.statistics import Cell, check_repeats, gathered, repeated
from gcnviz.spreadsheets import csv_text

CITATION = (
    "Kipf and Welling, Semi-Supervised Classification with Graph Convolutional Networks (ICLR 2017)"
)
QUOTED = f"Published figures are quoted from {CITATION}. The others are measured here."


@dataclass(frozen=True)
class Row:
    """`published` holds the paper's test accuracies in percent, in the order of PAPER_GRAPHS.

    `remarks` has, by graph, what a reader must be told beside a published figure.
    """

    table: int
    title: str
    settings: Mapping[str, Any]
    published: tuple[float, ...]
    remarks: Mapping[str, str] = field(default_factory=dict)


# Zhu et al.'s harmonic solution is the limit of averaging over neighbours, with no self-loops.
_HARMONIC = {"model": "label-propagation", "rule": "random-walk", "self_loop": 0, "depth": 64}
# The reports are issue 14 of tkipf/gcn and issue 2392 of pytorch_geometric.
_NELL = "The paper gives 66% for the GCN on NELL. Others get 45 to 58% with its authors' settings."

ROWS = (
    Row(3, "Chebyshev, order 3", {"rule": "chebyshev", "order": 3}, (69.8, 79.5, 74.4)),
    Row(3, "Chebyshev, order 2", {"rule": "chebyshev", "order": 2}, (69.6, 81.2, 73.8)),
    Row(3, "First-order model", {"rule": "first-order"}, (68.3, 80.0, 77.5)),
    Row(3, "Single parameter", {"rule": "single-parameter"}, (69.3, 79.2, 77.4)),
    Row(3, "Renormalisation trick", {"rule": "renormalized"}, (70.3, 81.5, 79.0)),
    Row(3, "First-order term only", {"rule": "symmetric"}, (68.7, 80.5, 77.8)),
    Row(3, "Multilayer perceptron", {"rule": "mlp"}, (46.5, 55.1, 71.4)),
    Row(2, "Label propagation", _HARMONIC, (45.3, 68.0, 63.0, 26.5)),
    Row(2, "GCN", {}, (70.3, 81.5, 79.0, 66.0), {"nell": _NELL}),
    Row(2, "GCN, random splits", {"split": "random"}, (67.9, 80.1, 78.9, 58.4)),
)


@dataclass(frozen=True)
class PaperCell(Cell):
    """A measured cell beside the `published` accuracy, from 0 to 1, which is quoted."""

    row: Row
    graph: str
    published: float

    @property
    def difference(self) -> float | None:
        return self.accuracy.mean - self.published if self.accuracy else None

    @property
    def remark(self) -> str:
        return self.row.remarks.get(self.graph, "")

    @property
    def quotation(self) -> str:
        """The published figure as a table shows it. A star leads to its remark."""
        return f"{self.published:.1%}{'*' if self.remark else ''}"


class Reproduction:
    """Every published cell for some of PAPER_GRAPHS. It is used as a Sweep is."""

    def __init__(
        self,
        graphs: Sequence[str] = ("citeseer", "cora"),
        seeds: int = PAPER_SEEDS,
        device: str = "auto",
    ) -> None:
        self.graphs = paper_graphs(graphs)
        self._entries = [
            (row, graph, round(row.published[column] / 100, 3))
            for row in ROWS
            for graph in self.graphs
            if (column := PAPER_GRAPHS.index(graph)) < len(row.published)
        ]
        self._firsts = [
            Experiment(graph, device=device, **PROTOCOL, **row.settings)
            for row, graph, _ in self._entries
        ]
        self.seeds = check_repeats(self._firsts[0], len(self._firsts), seeds)

    @property
    def title(self) -> str:
        return f"{OPTIONS['graph'].words(tuple(self.graphs))}, {counted(self.seeds, 'seed')}"

    @cached_property
    def experiments(self) -> list[Experiment]:
        return repeated(self._firsts, self.seeds)

    def cells(self, results: Sequence[Result | None]) -> list[PaperCell]:
        """Row by row, from the results of `experiments` so far."""
        each = zip(self._entries, self._firsts, gathered(results, len(self._firsts)), strict=True)
        return [
            PaperCell({"graph": graph, **row.settings}, first, own, row, graph, published)
            for (row, graph, published), first, own in each
        ]

    def to_csv(self, results: Sequence[Result | None]) -> str:
        """One row for each cell, with its first seed's settings. Accuracies go from 0 to 1."""
        rows = [
            {
                "table": cell.row.table,
                "title": cell.row.title,
                "graph": cell.graph,
                "published (quoted)": cell.published,
                "accuracy": cell.accuracy and cell.accuracy.mean,
                "std": cell.accuracy and cell.accuracy.std,
                "margin": cell.accuracy and cell.accuracy.margin,
                "difference": cell.difference,
                "seeds": len(cell.scored),
                "diverged": cell.diverged,
                "error": cell.error,
                "remark": cell.remark,
                "quoted from": CITATION,
            }
            | cell.experiment.in_force
            | {"device": cell.device}
            for cell in self.cells(results)
        ]
        return csv_text([rows[0], *(row.values() for row in rows)])


def footnotes(cells: Sequence[PaperCell]) -> list[str]:
    return [f"* {cell.remark}" for cell in cells if cell.remark]
