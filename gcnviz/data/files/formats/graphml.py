"""GraphML, read as plain XML: networkx refuses a file over one wrongly typed value."""

from xml.etree.ElementTree import Element

from gcnviz.data.files.account import Account
from gcnviz.data.files.parts import Format, Parts
from gcnviz.data.files.records import from_records
from gcnviz.data.files.safe_xml import PROLOGUE, the_graph


def read(name: str, text: str, account: Account) -> Parts:
    root, graph = the_graph(name, text, "graphml")

    def elements(kind: str) -> list[tuple[Element, dict[str, str | None]]]:
        keys = [key for key in root.iter("key") if key.get("for", "all") in (kind, "all")]
        titles = {key.get("id"): key.get("attr.name") or key.get("id", "") for key in keys}
        defaults = {titles[k.get("id")]: d.text for k in keys for d in k.findall("default")}
        found = []
        for element in graph.iter(kind):
            values = dict(defaults)
            for data in element.findall("data"):
                if not len(data):
                    values[titles.get(data.get("key"), data.get("key", ""))] = data.text
                elif (drawn := data.find(".//NodeLabel")) is not None:
                    values["label"] = drawn.text
            found.append((element, values))
        return found

    parts = from_records(
        name,
        [(node.get("id"), values) for node, values in elements("node")],
        [(edge.get("source"), edge.get("target"), values) for edge, values in elements("edge")],
        account,
    )
    if graph.find(".//hyperedge") is not None:
        account.warn("Left out the hyperedges.")
    return parts


FORMAT = Format("GraphML", (".graphml", ".xml"), read, opening=f"{PROLOGUE}<graphml")
