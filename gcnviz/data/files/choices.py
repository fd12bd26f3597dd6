"""How the user wants files read, and how they were."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gcnviz.errors import UserError
from gcnviz.graph import Graph

ROW_ORDER = "row order"
"""Stands for the column of ids in a node table whose rows are the nodes in order."""
LAYOUTS = {"edges": "Edge list", "adjacency-list": "Adjacency list", "matrix": "Matrix"}
KEPT = {"all": "All", "positive": "Positive only"}


@dataclass(frozen=True)
class Choices:
    """Column names, and two choices about the edges. None means "work it out".

    source, target   the edge table's two ends
    weight           its weights, or "" for none
    node             the node table's ids, or ROW_ORDER
    label            its classes, or "" for none
    features         its feature columns, or () for identity features
    layout           which of LAYOUTS the table of edges has
    keep             "positive" leaves out each edge whose weight is negative or no number
    """

    source: str | None = None
    target: str | None = None
    weight: str | None = None
    node: str | None = None
    label: str | None = None
    features: tuple[str, ...] | None = None
    layout: str | None = None
    keep: str | None = None

    def __post_init__(self) -> None:
        for name, allowed in (("layout", LAYOUTS), ("keep", KEPT)):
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
    unjoined     the tables that were left out, for holding none of the graph's nodes
    """

    graph: Graph
    format: str
    choices: Choices
    candidates: tuple[str, ...] = ()
    ambiguous: bool = False
    menus: Mapping[str, Menu] = field(default_factory=dict)
    unjoined: tuple[str, ...] = ()
