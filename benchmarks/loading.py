"""How long a CSV of edges takes to become a Graph, beside pandas and networkx.

The aim is 2 million edges within 10 seconds, in time that grows linearly.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from gcnviz.data.files import load

SIZES = (500_000, 1_000_000, 2_000_000)
EDGES_A_NODE = 10


def edge_list(edges: int, named: bool) -> pd.DataFrame:
    random = np.random.default_rng(0)
    ends = random.integers(edges // EDGES_A_NODE, size=(edges, 2))
    table = pd.DataFrame(ends, columns=["source", "target"])
    if named:
        table = "station " + table.astype(str)
        table["weight"] = random.uniform(0.1, 9, edges).round(6)
    return table


def into_networkx(path: Path) -> nx.Graph:
    table = pd.read_csv(path)
    return nx.from_pandas_edgelist(table, edge_attr="weight" if "weight" in table else None)


def seconds(function: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    function(path)
    return time.perf_counter() - start


def measure() -> list[tuple[str, str, str, str]]:
    """Rows of the work, our time, the peer's, and the peer's over ours."""
    cases = [*((edges, False) for edges in SIZES), (SIZES[-1], True)]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        for edges, named in cases:
            edge_list(edges, named).to_csv(path, index=False)
            ours, peer = seconds(load, path), seconds(into_networkx, path)
            rows.append(
                (
                    f"Load a CSV of {edges:,} edges{', with names and weights' if named else ''}",
                    f"{ours:.1f} s ({ours / edges * 1e6:.1f} s a million)",
                    f"{peer:.1f} s (pandas and networkx)",
                    f"{peer / ours:.1f}×",
                )
            )
    return rows


if __name__ == "__main__":
    for row in [("work", "gcnviz", "peer", "ratio"), ("---",) * 4, *measure()]:
        print("|", " | ".join(row), "|")
