"""Adjacency lists, in which a row is a node and then all its neighbours."""

from collections.abc import Sequence

import numpy as np

from gcnviz.data.files.choices import Choices
from gcnviz.data.files.parts import Parts, Table
from gcnviz.graph import check_size

Rows = Sequence[Sequence[str]]


def from_lists(name: str, rows: Rows, lines: Sequence[int] | np.ndarray) -> Parts:
    """No row is empty. A node that stands alone in its row is kept."""
    degrees = [len(row) - 1 for row in rows]
    check_size(name, len(rows), sum(degrees))
    heads = np.array([row[0] for row in rows], object)
    targets = np.array([cell for row in rows for cell in row[1:]], object)
    ends = {"source": np.repeat(heads, degrees), "target": targets}
    ids = list(dict.fromkeys([*heads, *targets]))
    ids = sorted(ids, key=int) if all(i.isdecimal() and len(i) < 19 for i in ids) else ids
    nodes = Table(name, {"id": np.array(ids, object)}, np.arange(len(ids)) + 1, "node")
    edges = Table(name, ends, np.repeat(lines, degrees), "line")
    return Parts(edges, nodes, known=Choices("source", "target", node="id"), fixed=True)


def is_ragged(rows: Rows) -> bool:
    """Whether the rows vary more than an edge list's do, with a weight here and there.

    The first two may be a title or a count.
    """
    widths = {len(row) for row in rows[2:]}
    return len(widths) > 1 and max(map(len, rows)) > 2 and not widths <= {2, 3}


def share_known(rows: Rows) -> float:
    """The share of the neighbours that head a row. It is 0 if a node heads two."""
    heads, neighbours = {row[0] for row in rows}, [cell for row in rows for cell in row[1:]]
    known = sum(cell in heads for cell in neighbours) / max(len(neighbours), 1)
    return known if len(heads) == len(rows) else 0


def is_mutual(rows: Rows) -> bool:
    """Whether each neighbour lists the node in turn, which no weights do by chance."""
    pairs = {(row[0], cell) for row in rows for cell in row[1:]}
    return all((other, one) in pairs for one, other in pairs)
