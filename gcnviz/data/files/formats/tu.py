"""The TU Dortmund layout (Morris et al. 2020): NAME_A.txt and its companions."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from gcnviz.data.files.account import Account
from gcnviz.data.files.arrays import add_edge_attributes, from_pairs
from gcnviz.data.files.parts import Format, Parts, listed
from gcnviz.data.files.text_grid import as_numbers, read_rows
from gcnviz.errors import UserError
from gcnviz.graph import check_size, counted

_PART = re.compile(r"(?i)_(A|graph_indicator|(?:node|edge|graph)_(?:labels|attributes))\.txt$")


def claims(names: Collection[str]) -> list[str]:
    found = {name: part[1].lower() for name in names if (part := _PART.search(name))}
    is_there = "graph_indicator" in found.values() or ("a" in found.values() and len(found) > 1)
    return list(found) if is_there else []


def read(name: str, files: Mapping[str, str], account: Account) -> Parts:
    rest = {part[1].lower(): file for file in files if (part := _PART.search(file))}
    if len(rest) < len(files):
        raise UserError(f"{listed(files, 4)} are of several TU datasets. Give one at a time.")
    if "a" not in rest:
        raise UserError(f"{name} is part of a TU dataset, which also needs its _A.txt file.")
    name = rest["a"]

    def take(part: str) -> np.ndarray | None:
        file = rest.pop(part, None)
        return None if file is None else as_numbers(file, *read_rows(file, files[file]))

    ends, graph_of, labels, features = map(
        take, ("a", "graph_indicator", "node_labels", "node_attributes")
    )
    assert ends is not None
    nodes = next((len(a) for a in (graph_of, labels, features) if a is not None), int(ends.max()))
    check_size(name, nodes)
    if ends.shape[1] != 2 or ends.min() < 1 or ends.max() > nodes:
        raise UserError(f"{name} must hold pairs of the numbers 1 to {nodes:,}.")
    if graph_of is not None:
        of_ends = graph_of[ends.astype(int) - 1, 0]
        if (across := of_ends[:, 0] != of_ends[:, 1]).any():
            raise UserError(f"{name}, edge {across.argmax() + 1:,}: its ends are in two graphs.")
        account.note(f"Set {counted(len(np.unique(graph_of)), 'graph')} side by side, as one.")
    about = {"names": np.arange(nodes) + 1, "features": features, "labels": labels}
    parts = from_pairs(_PART.sub(".txt", name), nodes, ends.T - 1, account, **about)
    if (file := rest.get("edge_attributes")) and (values := take("edge_attributes")) is not None:
        add_edge_attributes(parts, file, values, account)
    if rest:
        account.note(f"Left out of the TU dataset: {listed(rest.values())}.")
    return parts


FORMAT = Format("TU dataset", (), read, together=True, claims=claims)
