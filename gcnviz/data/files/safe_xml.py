"""What GraphML and GEXF share: XML that is safe to parse, and attributes under declared keys."""

from collections.abc import Iterable
from typing import Any

from lxml import etree

from gcnviz.errors import UserError
from gcnviz.graph import check_size

PROLOGUE = r"(?:<[?!][^>]*>\s*)*+"
"""What may stand before the root, as a pattern."""


def refuse_declarations(name: str, content: bytes) -> None:
    """Entities and default attributes let a small file grow without bound."""
    plain = content.replace(b"\0", b"")
    if b"<!ENTITY" in plain or b"<!ATTLIST" in plain:
        raise UserError(f"{name} declares XML entities or attributes, which are not read.")


def the_graph(name: str, content: bytes, kind: str) -> tuple[Any, Any]:
    """The root, which must be a <`kind`>, and its one <graph>, both without namespaces."""
    refuse_declarations(name, content)
    check_size(name, max(content.count(b"<node "), 1), content.count(b"<edge "))
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(content, parser)
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != kind:
        raise UserError(f"{name} holds <{root.tag[:40]}> in place of <{kind}>. Check its suffix.")
    if len(graphs := root.findall("graph")) != 1:
        raise UserError(f"{name} must hold one <graph>, and holds {len(graphs)}.")
    return root, graphs[0]


def declared(keys: Iterable[Any], title: str) -> tuple[dict[str, str], dict[str, Any]]:
    """The attributes' titles by their ids, and their default values by their titles."""
    titles = {key: key.get(title) or key.get("id", "") for key in keys}
    defaults = {titles[key]: default.text for key in titles for default in key.findall("default")}
    return {key.get("id"): name for key, name in titles.items()}, defaults
