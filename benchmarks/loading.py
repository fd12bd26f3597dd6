"""How long CSV files take to become a Graph, beside pandas and networkx.

The aim is 2 million edges within 10 seconds, in time that grows linearly with rows and columns.
"""

import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from gcnviz.data.files import ReadingWarning, load

SIZES = (500_000, 1_000_000, 2_000_000)
EDGES_A_NODE = 10
WIDTHS = (10_000, 20_000, 40_000)
WIDE_NODES = 1_000
REPEATS = 2


def edge_list(edges: int, named: bool) -> pd.DataFrame:
    random = np.random.default_rng(0)
    ends = random.integers(edges // EDGES_A_NODE, size=(edges, 2))
    table = pd.DataFrame(ends, columns=["source", "target"])
    if named:
        table = "station " + table.astype(str)
        table["weight"] = random.uniform(0.1, 9, edges).round(6)
    return table


def node_table(columns: int, binary: bool) -> pd.DataFrame:
    values = np.random.default_rng(0).random((WIDE_NODES, columns))
    table = pd.DataFrame((values < 0.02).astype(int) if binary else values.round(4))
    about = pd.DataFrame({"id": np.arange(WIDE_NODES), "class": np.arange(WIDE_NODES) % 4})
    return pd.concat([about, table.add_prefix("f")], axis=1)


def into_networkx(edges: Path, nodes: Path | None = None) -> nx.Graph:
    table = pd.read_csv(edges)
    graph = nx.from_pandas_edgelist(table, edge_attr="weight" if "weight" in table else None)
    if nodes:
        nx.set_node_attributes(graph, pd.read_csv(nodes, index_col="id").to_dict("index"))
    return graph


def seconds(function: Callable[..., object], paths: list[Path]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        with warnings.catch_warnings(action="ignore", category=ReadingWarning):
            function(*paths)
        times.append(time.perf_counter() - start)
    return min(times)


def cases() -> Iterator[tuple[str, list[pd.DataFrame]]]:
    for edges in SIZES:
        yield f"a CSV of {edges:,} edges", [edge_list(edges, named=False)]
    yield f"{SIZES[-1]:,} edges with names and weights", [edge_list(SIZES[-1], named=True)]
    few = edge_list(WIDE_NODES * EDGES_A_NODE, named=False)
    for columns, binary in [*((width, True) for width in WIDTHS), (WIDTHS[0], False)]:
        kind = f"{columns:,} columns of {'0 and 1' if binary else 'fractions'}"
        yield f"{WIDE_NODES:,} nodes with {kind}", [few, node_table(columns, binary)]


def measure() -> list[tuple[str, str, str, str]]:
    """Rows of the work, our time, the peer's, and the peer's over ours."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for work, tables in cases():
            paths = [Path(folder) / name for name in ("edges.csv", "nodes.csv")[: len(tables)]]
            for table, path in zip(tables, paths, strict=True):
                table.to_csv(path, index=False)
            ours, peer = seconds(load, paths), seconds(into_networkx, paths)
            times = f"{ours:.1f} s", f"{peer:.1f} s (pandas and networkx)"
            rows.append((f"Load {work}", *times, f"{peer / ours:.1f}×"))
    return rows


if __name__ == "__main__":
    for row in [("work", "gcnviz", "peer", "ratio"), ("---",) * 4, *measure()]:
        print("|", " | ".join(row), "|")
