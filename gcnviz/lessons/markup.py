"""A lesson's Markdown and LaTeX as HTML and MathML, which a browser draws with no library.

Any HTML in the text stays text.
"""

import re
from collections.abc import Iterator
from functools import cache
from html import escape, unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from gcnviz.errors import UserError

_ESCAPES = {"\b": "b", "\t": "t", "\f": "f", "\r": "r", "\n": "n"}
_NOT_FOR_DRAWING = ("href", "style", "class", "id")


def _formula(latex: str, options: dict) -> str:
    """One that cannot be read is shown as it was written. `mistakes` says why."""
    try:
        return tostring(_mathml(latex, options["display_mode"]), encoding="unicode")
    except UserError:
        return f"<code>{escape(latex)}</code>"


_MARKDOWN = MarkdownIt("js-default").use(
    dollarmath_plugin, renderer=_formula, allow_labels=False, double_inline=True
)


@cache
def as_html(text: str) -> str:
    return str(_MARKDOWN.render(text))


def _mathml(latex: str, is_display: bool = False) -> Element:
    try:
        math = convert_to_element(latex, display="block" if is_display else "inline")
    except Exception as error:  # The converter's errors share no class.
        raise UserError("is not complete. Check its braces.") from error
    for element in math.iter():
        element.text = unescape(element.text or "")
        kept = {key: text for key, text in element.items() if key not in _NOT_FOR_DRAWING}
        element.attrib = {key: unescape(text) for key, text in kept.items()}
    return math


def _unknown_commands(latex: str) -> list[str]:
    """The converter passes them through as words."""
    texts = (element.text or "" for element in _mathml(latex).iter())
    return [text for text in texts if re.fullmatch(r"\\[a-zA-Z]+", text)]


def mistakes(text: str) -> Iterator[str]:
    """What would not be shown as its writer meant."""
    for control, rest in re.findall(r"([\x08\t\f\r\n])([a-zA-Z]+)", text):
        command = f"\\{_ESCAPES[control]}{rest}"
        in_formulas = "".join(text.split("$")[1::2])
        # A line may really break inside a formula, so there only a known command counts.
        if control + rest in in_formulas and (control != "\n" or _is_command(command)):
            yield (
                f"{command} has one backslash, so TOML read \\{command[1]} as a control "
                f"character. Write \\{command}, or put the text in 'single quotes'."
            )
    for block in _MARKDOWN.parse(text):
        for token in block.children or [block]:
            if token.type == "image":
                yield "an image is left out of a published site, which makes no outside request."
            if token.type.startswith("math"):
                yield from _formula_mistakes(token.content)


def _is_command(command: str) -> bool:
    try:
        return not _unknown_commands(command)
    except UserError:  # It is known, and lacks its argument.
        return True


def _formula_mistakes(latex: str) -> Iterator[str]:
    try:
        if len(re.findall(r"(?<!\\){", latex)) != len(re.findall(r"(?<!\\)}", latex)):
            raise UserError("is not complete. Check its braces.")
        for command in _unknown_commands(latex):
            yield f"{command} is not a LaTeX command that can be drawn."
    except UserError as error:
        yield f"the formula ${latex.strip()[:40]}$ {error}"
