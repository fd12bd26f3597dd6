"""Telling comments from rows whose first name begins with # or %."""

import re
from collections import Counter

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import is_number
from gcnviz.data.files.parts import listed
from gcnviz.data.files.text_grid import first_lines, separator_of, split_lines
from gcnviz.graph import counted

# "#python" may be a node, so a comment's # is not followed by a word, unless nodes are numbers.
_MARKED = re.compile(r"^(?:%|#(?!\w|N/A)|```|sep=.$).*", re.MULTILINE)
_ANY_MARKED = re.compile(r"^(?:[%#]|```|sep=.$).*", re.MULTILINE)


def without_comments(name: str, text: str, account: Account) -> str:
    """Comments become empty lines, so that line numbers hold.

    A marked line stays if it is the header, or if it fits the table as a row does.
    """
    if not any(mark in text for mark in "#%`="):
        return text
    sample = first_lines(text, r"(?![#%]|```|sep=.$)[^\S\n]*+\S.*") or first_lines(text, r"#\w.*")
    separator = separator_of(sample)
    rows = [row for row in split_lines(sample, separator) if row]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    is_numbered = 2 * sum(is_number(row[0]) for row in rows) > len(rows)
    known = {cell for row in rows for cell in row}
    marked = _ANY_MARKED if is_numbered else _MARKED
    unmarked = (line for line in re.finditer(r"(?m)^.+", text) if not marked.match(line[0]))
    top = next((line.start() for line in unmarked), len(text))
    last_above = text.rfind("\n", 0, len(text[:top].rstrip())) + 1
    skipped, doubted, disabled = list[str](), list[str](), list[str]()

    def judged(match: re.Match[str]) -> str:
        line, bare, is_above = match[0], match[0].lstrip("#% "), match.start() < top
        cells, bare_cells = split_lines([line, bare], separator)
        is_named = column_names.named_ends(bare_cells) or column_names.named(
            bare_cells, column_names.HEADER
        )
        if is_above and match.start() == last_above and is_named and ":" not in bare:
            if len(bare_cells) == width:
                return bare
            if len(cells) == width:  # The first column is called #.
                return line
        is_like = [cell in known or is_number(cell) for cell in cells[1:]]
        fits = len(cells) == width and cells[0].strip("#%") and not is_numbered
        if fits and (any(is_like) or not is_above):
            if not any(is_like) or bare_cells[0] in known:
                doubted.append(line)
            return line
        is_row = all(is_like) if len(bare_cells) == width > 1 else bare in known
        is_row = not is_above and (is_row or (is_numbered and is_number("".join(bare_cells[:1]))))
        (disabled if is_row else skipped).append(line)
        return ""

    text = marked.sub(judged, text)
    if skipped:
        account.note(f"Skipped {counted(len(skipped), 'comment line')} of {name}.")
    if disabled:
        account.warn(f"Skipped as comments in {name}, though like its rows: {listed(disabled, 3)}.")
    if doubted:
        account.warn(f"Read as rows of {name}, though like comments: {listed(doubted, 3)}.")
    return text
