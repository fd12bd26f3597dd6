"""Planetoid's eight files, such as ind.cora.allx."""

from collections.abc import Mapping
from pathlib import PurePath

from gcnviz.data.files.account import Account
from gcnviz.data.files.parts import Format, listed
from gcnviz.data.planetoid import PARTS, read_planetoid
from gcnviz.errors import UserError
from gcnviz.graph import Graph


def read(name: str, files: Mapping[str, bytes], account: Account) -> Graph:
    graphs: dict[str, dict[str, bytes]] = {}
    for file, content in files.items():
        for part in PARTS:
            if file.lower().endswith(f".{part}"):
                stem = PurePath(file).name[: -len(part) - 1].removeprefix("ind.")
                graphs.setdefault(stem, {})[part] = content
    if all(parts.keys() == {"graph"} for parts in graphs.values()) and graphs:
        raise UserError(f"{name} is one of Planetoid's eight files, or METIS, which is not read.")
    if len(graphs) != 1:
        raise UserError(f"{name}: give the files of one Planetoid graph. Found: {listed(graphs)}.")
    return read_planetoid(*graphs.popitem())


FORMAT = Format(
    "Planetoid",
    tuple(f".{part.rpartition('.')[2]}" for part in PARTS),
    read,
    together=True,
    binary=True,
)
