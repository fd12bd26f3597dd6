"""Layouts that are known and not read. A guess at their text would give a wrong graph."""

from typing import Any, NoReturn

from gcnviz.data.files.account import Account
from gcnviz.data.files.parts import Format
from gcnviz.errors import UserError

_TABLES = "Save it as GraphML, or as an edge list and a node table in CSV."
_ARRAYS = "Save its arrays with numpy.savez, as edges, features and labels."
_OBJECT = "Opening one can run code. Open it in Python, and pass the graph to gcnviz.load."


def _refused(kind: str, suffixes: str, opening: str = "", advice: str = _TABLES) -> Format:
    def refuse(name: str, content: Any, account: Account) -> NoReturn:
        raise UserError(f"{name} is {kind}, which is not read. {advice}")

    return Format(kind, tuple(suffixes.split()), refuse, binary=True, opening=opening)


UNREAD = (
    _refused("a Graphviz DOT file", ".dot .gv", r"(strict\s+)?(di)?graph(\s+(\w+|\".*\"))?\s*\{"),
    _refused("a UCINET DL file", ".dl", r"dl[\s,]+n[a-z]?\s*=\s*\d"),
    _refused("a GDF file", ".gdf", r"nodedef>"),
    _refused("a Netdraw VNA file", ".vna", r"\*(node|tie) data"),
    _refused("a LEDA file", ".gw .lgr", r"leda\.graph"),
    _refused("a DIMACS file", ".col .clq .gr .dimacs", r"(c( .*)?\n+)*p [a-z]+ \d+ \d+"),
    _refused("in Trivial Graph Format", ".tgf", r"(\d+( [^\d\n].*)?\n)+#\n\d+ \d+"),
    _refused("a multiline adjacency list", "", r"\S+ \d+\n\S+ \{"),
    _refused("an LGL file", ".lgl"),
    _refused("a METIS file", ".metis"),
    _refused("a graph6 file", ".g6 .s6", r">>(graph|sparse)6<<"),
    _refused(
        "in the LINQS layout of Pubmed-Diabetes",
        "",
        r"((un)?directed|node)\t\w+\n(no_features|cat=|numeric:|string:)",
        f"{_TABLES} The built-in graph pubmed has the original papers.",
    ),
    _refused("a pickle", ".pkl .pickle .gpickle .pt .pth", advice=_OBJECT),
    _refused("a single NumPy array", ".npy", advice=_ARRAYS),
    _refused("an HDF5 file", ".h5 .hdf5 .h5ad", advice=_ARRAYS),
    _refused("an R data file", ".rds .rda .rdata"),
    _refused("a Gephi or Cytoscape project", ".gephi .cys"),
    _refused("a spreadsheet of another kind", ".xls .ods .numbers", advice="Save it as .xlsx."),
)
