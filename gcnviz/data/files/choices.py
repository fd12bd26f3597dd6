"""How the user wants files read, and how they were."""

from dataclasses import dataclass

from gcnviz.graph import Graph


@dataclass(frozen=True)
class Choices:
    """Column names. None means "work it out".

    source, target   the edge table's two ends
    weight           its weights, or "" for none
    node             the node table's ids
    label            its classes, or "" for none
    features         its feature columns, or () for identity features
    """

    source: str | None = None
    target: str | None = None
    weight: str | None = None
    node: str | None = None
    label: str | None = None
    features: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Reading:
    """A graph, and what a preview needs to say how it was read.

    choices      what was used, with no field left None
    *_columns    empty where there is nothing to choose
    candidates   the columns that could hold the class
    ambiguous    several could, so the graph is unlabelled until one is chosen
    """

    graph: Graph
    format: str
    choices: Choices
    edge_columns: tuple[str, ...] = ()
    node_columns: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    ambiguous: bool = False
