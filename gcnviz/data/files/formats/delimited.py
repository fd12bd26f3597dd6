"""Tables as text: CSV, TSV and the space-separated lists of SNAP, KONECT and networkx."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd

from gcnviz.data.files import words
from gcnviz.data.files.header import SAMPLE, decimal_mark, to_table
from gcnviz.data.files.parts import Format, Parts, check_cells
from gcnviz.data.files.unpack import as_text
from gcnviz.errors import UserError
from gcnviz.graph import MAX_EDGES

# "#python" may be a node, so a comment's # is not followed by a word, unless nodes are numbers.
_COMMENT = re.compile(r"^(?:%|#(?!\w|N/A)|```|sep=.$).*", re.MULTILINE)
_NETWORKX_DATA = re.compile(
    r"[ \t,;]\{(?:[^{}\n]*?'weight': ([^,{}\n]+))?[^{}\n]*+\}$", re.MULTILINE
)
_SPACED_PAIR = re.compile(r"^(\d+) +(\d+)$", re.MULTILINE)
_NUMBERS = re.compile(r"(?:[-+.\deE]++(?:,\d++)?(?:\s++|$)){2,}")


def read_grid(name: str, text: str) -> tuple[np.ndarray, str]:
    """The trimmed cells, one row a line, and the separator."""
    lines = text.count("\n") + 1
    if lines > MAX_EDGES + SAMPLE:
        raise UserError(f"{name} has {lines:,} lines. The limit is {MAX_EDGES:,} edges.")
    sample = [line[0] for line in islice(re.finditer(r"(?m)^[^\S\n]*+\S.*", text), SAMPLE)]
    if not sample:
        raise UserError(f"{name} is empty.")
    separator = _separator(sample)
    if separator == "\t" and " " in text:
        text = _SPACED_PAIR.sub(r"\1\t\2", text)
    width = max(_widths(sample, separator))
    check_cells(name, lines, width)
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            converters=dict.fromkeys(range(width), str.strip),
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        if unclosed := re.search(r"EOF inside string starting at row (\d+)", cause):
            cause = f"the quote opened on line {int(unclosed[1]) + 1:,} is never closed"
        raise UserError(f"{name}: {cause}.") from error
    return frame.to_numpy(object), separator


def _widths(lines: list[str], separator: str) -> list[int]:
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    return [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]


def _separator(lines: list[str]) -> str:
    """The mark that splits most lines, and most evenly. Names hold spaces, so those come last."""
    spaced = any(" " in line for line in lines) and len({*_widths(lines, " ")}) == 1
    if spaced and all(_NUMBERS.fullmatch(line.strip()) for line in lines):
        return " "
    evenness = {}
    for mark in "\t;,|":
        split = [width for width in _widths(lines, mark) if width > 1]
        if 2 * len(split) >= len(lines):
            evenness[mark] = max(Counter(split).values())
    return max(evenness, key=evenness.__getitem__, default=" ")


def _without_comments(text: str) -> str:
    """Comments become empty lines, so that line numbers hold. One that is the header stays."""
    rest = [line[0] for line in islice(re.finditer(r"(?m)^[^#%\n].*", text), SAMPLE)]
    if rest and all(re.fullmatch(r"[-+.,;\deE\s]+", line) for line in rest):
        text = text.replace("\n#", "\n# ").replace("#", "# ", text.startswith("#"))
    start = 0
    for line in re.finditer(r"(?m)^.+", text):
        if not _COMMENT.match(line[0]):
            break
        start = line.start()
    else:
        return ""
    above, below = text[start : line.start()].lstrip("#% "), line[0]
    mark = _separator([below])
    cells = above.split(None if mark == " " else mark)
    familiar = words.named_ends(cells) or words.named(cells, words.HEADER)
    if familiar and ":" not in above and _widths([below], mark) == [len(cells)]:
        text = text[:start] + above + text[line.start() :]
    return _COMMENT.sub("", text) if any(mark in text for mark in "#%`=") else text


def read(name: str, content: bytes) -> Parts:
    notes: list[str] = []
    text = as_text(name, content)
    bipartite = text.startswith("% bip")
    text = _without_comments(text)
    if re.search(r"[\s,;]\{('|\})", text[:10_000]):
        text = _NETWORKX_DATA.sub(lambda data: f"{data[0][0]}{data[1] or ''}", text)
        notes.append(f"Kept only the weights from the edge attributes in {name}.")
    grid, separator = read_grid(name, text)
    table = to_table(name, grid, np.arange(len(grid)) + 1, "line", notes)
    table.decimal = decimal_mark(table, separator == ";", notes)
    if bipartite:
        for side, column in zip(("left ", "right "), table.columns, strict=False):
            table.columns[column] = side + table.columns[column]
        notes.append(f"{name} numbers its two sides apart, so nodes are named left and right.")
    return Parts(tables=[table], notes=notes)


FORMAT = Format(
    "delimited text",
    (".csv", ".tsv", ".tab", ".txt", ".dat", ".edges", ".edgelist", ".ncol", ".nodes", ".labels",
     ".node_labels"),
    read,
    prefixes=("out.",),
)  # fmt: skip
