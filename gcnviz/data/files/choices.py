"""How the user wants files read, and how they were."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gcnviz.errors import UserError
from gcnviz.graph import Graph

ROW_ORDER = "row order"
"""Stands for the column of ids in a node table whose rows are the nodes in order."""
ROW_ORDERS = {ROW_ORDER: 0, "row order from 1": 1}
"""The first row's number, where the edges do not show it."""
WORDS = {
    "layout": {"edges": "Edge list", "adjacency-list": "Adjacency list", "matrix": "Matrix"},
    "sides": {"same": "One kind of node", "apart": "Two kinds of node"},
    "keep": {"all": "All", "positive": "Positive only"},
}
"""The fields of Choices that have fixed options, and what a menu calls each option."""
TITLES = {
    "layout": "Read as",
    "source": "Edges run from",
    "target": "to",
    "sides": "The two ends are",
    "graphs": "Graph id",
    "weight": "Weight",
    "keep": "Edges kept",
    "node": "Node id",
    "label": "Class",
    "unlabelled": "Means no class",
    "features": "Feature columns",
}


@dataclass(frozen=True)
class Choices:
    """Column names, and the answers to the reader's questions. None means "work it out".

    source, target   the edge table's two ends
    weight           its weights, or "" for none
    node             the node table's ids, or one of ROW_ORDERS
    label            its classes, or "" for none
    features         its feature columns, or () for identity features
    layout           how a table holds the edges
    keep             "positive" leaves out each edge whose weight is negative or no number
    sides            "apart" if the two ends count different things, such as users and films
    graphs           the column that tells several graphs apart, or "" for one graph
    unlabelled       the values that mean no class, as a comma list, or "" for none
    """

    source: str | None = None
    target: str | None = None
    weight: str | None = None
    node: str | None = None
    label: str | None = None
    features: tuple[str, ...] | None = None
    layout: str | None = None
    keep: str | None = None
    sides: str | None = None
    graphs: str | None = None
    unlabelled: str | None = None

    def __post_init__(self) -> None:
        for name, allowed in WORDS.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise UserError(f"{name} must be one of {', '.join(allowed)}, not {value!r:.40}.")

    @property
    def keywords(self) -> dict[str, Any]:
        """The same, as `load` and an experiment file take it."""
        return {name: value for name, value in vars(self).items() if value is not None}


class Menu(NamedTuple):
    """A field of Choices. Its `value` is None while it is open, and the option "" is none."""

    value: Any
    options: tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    """A graph, and what a preview needs to say how it was read.

    choices      the columns that were used. They read the same graph again.
    candidates   the columns that could hold the class
    ambiguous    several could, so the graph is unlabelled until one is chosen
    menus        the fields of Choices that can be changed
    idle         the choices that were passed over, since these files lack what they name
    """

    graph: Graph
    format: str
    choices: Choices
    candidates: tuple[str, ...] = ()
    ambiguous: bool = False
    menus: Mapping[str, Menu] = field(default_factory=dict)
    idle: Mapping[str, Any] = field(default_factory=dict)
