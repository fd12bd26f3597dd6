"""Gephi's GEXF, read as plain XML: networkx knows only some of its versions."""

from xml.etree.ElementTree import Element

from gcnviz.data.files.account import Account
from gcnviz.data.files.parts import Format, Parts
from gcnviz.data.files.records import from_records
from gcnviz.data.files.safe_xml import PROLOGUE, the_graph


def read(name: str, text: str, account: Account) -> Parts:
    _, graph = the_graph(name, text, "gexf")

    def elements(kind: str, own: str) -> list[tuple[Element, dict[str, str | None]]]:
        keys = graph.findall(f"attributes[@class='{kind}']/attribute")
        titles = {key.get("id"): key.get("title") or key.get("id", "") for key in keys}
        defaults = {titles[k.get("id")]: d.text for k in keys for d in k.findall("default")}
        found = []
        for element in graph.iter(kind):
            values = defaults | ({own: element.get(own)} if own in element.attrib else {})
            for value in element.findall("attvalues/attvalue"):
                key = value.get("for") or value.get("id", "")
                values[titles.get(key, key)] = value.get("value")
            found.append((element, values))
        return found

    parts = from_records(
        name,
        [(node.get("id"), values) for node, values in elements("node", "label")],
        [(e.get("source"), e.get("target"), values) for e, values in elements("edge", "weight")],
        account,
    )
    if graph.get("mode") == "dynamic":
        account.warn("Merged all times into one graph, with each attribute's last value.")
    return parts


FORMAT = Format("GEXF", (".gexf",), read, opening=f"{PROLOGUE}<gexf")
