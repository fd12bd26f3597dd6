"""XML that is safe to parse, without namespaces."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from gcnviz.errors import UserError
from gcnviz.graph import check_size

PROLOGUE = r"(?:<[?!][^>]*>\s*)*+"
"""What may stand before the root, as a pattern."""


def refuse_declarations(name: str, content: bytes) -> None:
    """Entities and default attributes let a small file grow without bound."""
    plain = content.replace(b"\0", b"")
    if b"<!ENTITY" in plain or b"<!ATTLIST" in plain:
        raise UserError(f"{name} declares XML entities or attributes, which are not read.")


def the_graph(name: str, text: str, kind: str) -> tuple[Element, Element]:
    """The root, which must be a <`kind`>, and its one <graph>."""
    refuse_declarations(name, text.encode())
    check_size(name, max(text.count("<node "), 1), text.count("<edge "))
    root = ElementTree.fromstring(text)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != kind:
        raise UserError(f"{name} holds <{root.tag[:40]}> in place of <{kind}>. Check its suffix.")
    if len(graphs := root.findall("graph")) != 1:
        raise UserError(f"{name} must hold one <graph>, and holds {len(graphs)}.")
    return root, graphs[0]
