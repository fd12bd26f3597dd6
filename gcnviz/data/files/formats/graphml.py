"""GraphML, read as plain XML: networkx refuses a file over one wrongly typed value."""

from typing import Any

from gcnviz.data.files.account import Account
from gcnviz.data.files.parts import Format, Parts
from gcnviz.data.files.records import from_records
from gcnviz.data.files.safe_xml import PROLOGUE, declared, the_graph


def read(name: str, content: bytes, account: Account) -> Parts:
    root, graph = the_graph(name, content, "graphml")

    def records(kind: str, *own: str) -> list[Any]:
        keys = [key for key in root.iter("key") if key.get("for", "all") in (kind, "all")]
        (titles, defaults), found = declared(keys, "attr.name"), []
        for element in graph.iter(kind):
            found.append((*map(element.get, own), values := dict(defaults)))
            for data in element.findall("data"):
                if not len(data):
                    values[titles.get(data.get("key"), data.get("key", ""))] = data.text
                elif (drawn := data.find(".//NodeLabel")) is not None:
                    values["label"] = drawn.text
        return found

    usual = "false" if graph.get("edgedefault") == "undirected" else "true"
    undirected = [edge.get("directed", usual) == "false" for edge in graph.iter("edge")]
    edges = records("edge", "source", "target")
    parts = from_records(name, records("node", "id"), edges, account, undirected)
    if graph.find(".//hyperedge") is not None:
        account.warn("Left out the hyperedges.")
    return parts


FORMAT = Format("GraphML", (".graphml", ".xml"), read, binary=True, opening=f"{PROLOGUE}<graphml")
