"""The Open Graph Benchmark's raw folder, with its split folder if that is there."""

import re
from collections.abc import Collection, Mapping
from pathlib import PurePath

import numpy as np

from gcnviz.data.files.account import Account
from gcnviz.data.files.arrays import add_edge_attributes, from_pairs
from gcnviz.data.files.parts import Format, Parts, listed
from gcnviz.data.files.text_grid import as_numbers, read_grid, read_rows
from gcnviz.errors import UserError
from gcnviz.graph import check_size, counted

_OWN = re.compile(
    r"(^|/)((raw|split|mapping)/.*|(edge|(node|edge|graph)[-_]\w+|num-\w+-\w+|train|valid|test)\.csv)$"
)


def claims(names: Collection[str]) -> list[str]:
    is_there = any(re.search(r"(^|/)num-(node|edge)-(list|dict)\.csv$", name) for name in names)
    return [name for name in names if is_there and _OWN.search(name)]


def read(name: str, files: Mapping[str, str], account: Account) -> Parts:
    rest = dict(files)

    def named(stem: str) -> list[str]:
        return [file for file in rest if PurePath(file).stem.replace("_", "-") == stem]

    def take(file: str) -> np.ndarray:
        return as_numbers(file, *read_rows(file, rest.pop(file)))

    if len(named("edge")) > 1 or named("num-node-dict"):
        raise UserError("This OGB graph has several kinds of node or edge, which are not read.")
    if absent := [f"{stem}.csv" for stem in ("edge", "num-node-list") if not named(stem)]:
        raise UserError(f"{name} is part of an OGB folder, which also needs {listed(absent)}.")
    name = named("edge")[0]
    ends, sizes = take(name), take(named("num-node-list")[0]).ravel().astype(int)
    check_size(name, int(sizes.sum()))
    counts = (
        take(named("num-edge-list")[0]).ravel().astype(int)
        if named("num-edge-list")
        else [len(ends)]
    )
    if ends.shape[1] != 2 or len(counts) != len(sizes) or sum(counts) != len(ends):
        raise UserError(f"{name} must have as many pairs as num-edge-list.csv gives its graphs.")
    if (outside := ((ends < 0) | (ends >= np.repeat(sizes, counts)[:, None])).any(axis=1)).any():
        raise UserError(f"{name}, edge {outside.argmax() + 1:,}: its graph has no such node.")
    ends += np.repeat(np.cumsum(sizes) - sizes, counts)[:, None]
    features = take(named("node-feat")[0]) if named("node-feat") else None
    labels = _labels(file, rest.pop(file)) if (file := "".join(named("node-label")[:1])) else None
    parts = from_pairs(name, int(sizes.sum()), ends.T, account, features=features, labels=labels)
    for file in [*named("edge-weight"), *named("edge-feat")][:1]:
        add_edge_attributes(parts, file, take(file), account)
    if len(sizes) > 1:
        account.note(f"Set {counted(len(sizes), 'graph')} side by side, as one.")
    else:  # With several graphs, a split lists graphs and not nodes.
        splits: dict[PurePath, dict[str, np.ndarray]] = {}
        for file in [*named("train"), *named("valid"), *named("test")]:
            splits.setdefault(PurePath(file).parent, {})[PurePath(file).stem] = take(file)
        parts.masks += splits.values()
    if rest:
        account.note(f"Left out of the OGB folder: {listed(rest)}.")
    return parts


def _labels(name: str, text: str) -> np.ndarray:
    """An empty line, or nan, is a node with no class."""
    grid = read_grid(name, text.removesuffix("\n") + "\n", ",")
    return np.where(grid == "", "nan", grid).astype(float)


FORMAT = Format("OGB folder", (), read, together=True, claims=claims)
