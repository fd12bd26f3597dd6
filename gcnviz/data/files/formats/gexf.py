"""Gephi's GEXF, read as plain XML: networkx knows only some of its versions."""

from typing import Any

from gcnviz.data.files.account import Account
from gcnviz.data.files.parts import Format, Parts
from gcnviz.data.files.records import from_records
from gcnviz.data.files.safe_xml import PROLOGUE, declared, the_graph


def read(name: str, content: bytes, account: Account) -> Parts:
    _, graph = the_graph(name, content, "gexf")

    def records(kind: str, plain: str, *own: str) -> list[Any]:
        keys = graph.findall(f"attributes[@class='{kind}']/attribute")
        (titles, defaults), found = declared(keys, "title"), []
        for element in graph.iter(kind):
            values = defaults | ({plain: element.get(plain)} if plain in element.attrib else {})
            for value in element.findall("attvalues/attvalue"):
                key = value.get("for") or value.get("id", "")
                values[titles.get(key, key)] = value.get("value")
            found.append((*map(element.get, own), values))
        return found

    usual = graph.get("defaultedgetype", "undirected")
    undirected = [edge.get("type", usual) == "undirected" for edge in graph.iter("edge")]
    edges = records("edge", "weight", "source", "target")
    parts = from_records(name, records("node", "label", "id"), edges, account, undirected)
    if graph.get("mode") == "dynamic":
        account.warn("Merged all times into one graph, with each attribute's last value.")
    return parts


FORMAT = Format("GEXF", (".gexf",), read, binary=True, opening=f"{PROLOGUE}<gexf")
