"""Which column holds the class, and from it to numbered classes."""

import re
from collections import Counter

import numpy as np

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account, ask
from gcnviz.data.files.cells import MISSING, distinct, filled, folded, is_whole, mapped, natural
from gcnviz.data.files.masks import Masks
from gcnviz.data.files.node_names import loose
from gcnviz.data.files.parts import Table, listed
from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, counted

MAX_CLASSES = 1_000
_MOST_INTEGER_CANDIDATES = 20
_NO_CLASS = ("unknown", "unlabelled", "unlabeled", "none", "missing", "-")
_NEGATIVE = re.compile(r"-\d+(\.0)?").fullmatch


def class_candidates(table: Table, account: Account) -> list[str]:
    """Columns of a few repeated values: text, or whole numbers."""
    texts, integers = [], list[str]()
    last = next(reversed(table.columns), "")
    for name, column in table.columns.items():
        values, is_likely = table.values(name), len(table.columns) == 1 or _says_class(name, table)
        is_integer = values is not None and not is_likely
        if is_integer and len(integers) > _MOST_INTEGER_CANDIDATES and name != last:
            continue
        if values is not None and not is_whole(values):
            continue
        cells = column[filled(column)]
        if (kinds := distinct(cells)) < 2:
            continue
        if is_integer:
            most = min(2 * len(cells) ** 0.5, len(cells) / 2, 200)
            integers += [name] if kinds <= most and not column_names.is_id(name) else []
            continue
        most = min(max((0.7 if is_likely else 0.4) * len(cells), 3), len(cells) - 1, 200)
        if kinds <= most or column_names.word(name) == "class":
            texts.append(name)
    if len(integers) > _MOST_INTEGER_CANDIDATES:
        # So many are a bag of words, which a class can only follow.
        words = [table.columns[name] for name in integers[:-1]]
        integers = [last] if last in integers and not table.headed else []
        vague = column_names.named(texts, ("group", "category", "community"))
        for name in integers + vague if texts == vague and account.asked.label is None else ():
            if {*table.columns[name]} <= {*np.concatenate(words)}:
                question = f'{table.name}: is "{name}" the class? It is like the other columns.'
                ask(question, "label", {name: "Yes, it is the class", "": "No, it is a feature"})
    found = {*texts, *integers}
    return [name for name in table.columns if name in found]


def choose_label(table: Table, candidates: list[str], account: Account) -> str | None:
    """The class column, "" if there is none, and None if it is ambiguous."""
    likely = [name for name in candidates if _says_class(name, table)] or candidates
    likely = column_names.named(likely, ["class"]) or likely
    if len(likely) > 1:
        account.note(f"Left the nodes unlabelled: the class could be any of {listed(likely)}.")
        return None
    if likely:
        plain = column_names.named(candidates, ("label", "labels", "y", "target"))
        rivals = [name for name in plain if name != likely[0] and _says_class(name, table)]
        though = f", though {listed(rivals)} could be it too" if rivals else ""
        account.remark(f'Took "{likely[0]}" as the class{though}.', matters=rivals)
    # "Label" is passed over in silence, as Gephi and others keep a node's name there.
    said = column_names.named(table.columns, ("class", "y", "target"))
    said = [name for name in said if _says_class(name, table)]
    if said and not any(_says_class(name, table) for name in likely):
        account.warn(f"Did not take {listed(said)} as the class: it is not a few repeated values.")
    return likely[0] if likely else ""


def _says_class(name: str, table: Table) -> bool:
    coordinate = name in "yY" and ("x" in table.columns or "X" in table.columns)
    return column_names.word(name) in (*column_names.CLASS, "target") and not coordinate


def read_classes(
    table: Table, column: str, splits: list[Masks], account: Account
) -> tuple[np.ndarray, list[str]]:
    """Each node's class, and the classes' names in natural order."""
    cells = table.columns[column]
    known = filled(cells) & ~np.isin(cells, _marks(table, column, splits, account))
    if not known.all():
        marks = sorted({*cells[~known]} - {""})
        marked = f" ({listed(marks)} counts as none)" if marks else ""
        left = f"Left {counted((~known).sum(), 'node')} with no class unlabelled{marked}."
        # Beside EU and AS, NA is North America.
        are_codes = all(re.fullmatch("[A-Z]{2,4}", cell) for cell in cells[known][:100])
        account.remark(left, matters="NA" in marks and are_codes)
    counts, values = Counter(cells[known]), table.values(column)
    found = f'"{column}" has {len(counts):,} different values'
    is_continuous = values is not None and not is_whole(values) and len(counts) > 2
    if is_continuous or len(counts) > max(known.sum() / 2, 10):
        kind = "a continuous measurement" if is_continuous else "an id or a measurement"
        found += f", as {kind} has"
        account.warn(f"{found}. Each became a class, since gcnviz does no regression.")
    if len(counts) > MAX_CLASSES:
        raise UserError(f"{table.name}: {found}. The limit is {MAX_CLASSES:,} classes.")
    spelling = _spellings(counts, account)
    names = sorted({*spelling.values()}, key=natural)
    pieces = {name: re.split(r"\s*[;|,]\s*", name) for name in names}
    if several := [name for name, each in pieces.items() if len(each) > 1 and {*each} & {*names}]:
        account.warn(f"Made one class of {listed(several, 3)}, as a node cannot have several.")
    number = {cell: names.index(name) for cell, name in spelling.items()}
    return mapped(lambda cell: number.get(cell, UNLABELLED), cells, np.int64), names


def _marks(table: Table, column: str, splits: list[Masks], account: Account) -> list[str]:
    """The values, such as -1 or "unknown", that mean no class. Masks settle it where they can."""
    cells, asked = table.columns[column], account.asked.unlabelled
    values = {*cells} - MISSING
    is_continuous = any(re.fullmatch(r"-?\d*\.\d*[1-9].*", value) for value in values)
    likely = [v for v in values if folded(v) in _NO_CLASS or (_NEGATIVE(v) and not is_continuous)]
    wanted = {loose(each.strip()) for each in [asked or "", *(asked or "").split(",")]}
    marks = [value for value in values if loose(value) in wanted]
    likely, marks = sorted(likely, key=natural), sorted(marks, key=natural)
    options = ["", ",".join(likely), ",".join(marks)]
    if likely and not marks and asked != "":
        has_one = np.isin(cells, likely)
        held = [has_one[nodes].sum() for masks in splits for nodes in masks.values()]
        taught = has_one[splits[0].get("train", [])] if splits else has_one[:0]
        if splits and not any(held):
            marks = likely
        elif 4 * len(values) * taught.sum() > len(taught):
            account.note(f"Read {listed(likely)} as a class, since training nodes have it.")
        elif len(values) < len(likely) + 2:
            account.note(f"Read {listed(likely)} as a class, since training needs two.")
        else:
            question = f'{table.name}: does {listed(likely)} in "{column}" mean "no class"?'
            share = f"It is the value of {counted(has_one.sum(), 'node')} out of {len(cells):,}."
            answers = {options[1]: "Yes, leave them unlabelled", "": "No, it is a class"}
            ask(f"{question} {share}", "unlabelled", answers)
    if any(options):
        account.menu("unlabelled", ",".join(marks), options)
    return marks


def _spellings(counts: Counter[str], account: Account) -> dict[str, str]:
    """The class that each value means: 3.0 is 3, and a rare "Coast." is a slip for "coast"."""
    usual: dict[str, str] = {}
    spelling = {}
    for cell, count in counts.most_common():
        common = usual.setdefault(folded(cell), cell)
        spelling[cell] = cell
        if 5 * count <= counts[common]:
            spelling[cell] = common
            account.warn(f'Merged the class "{cell}" into "{common}".')
        elif cell != common:
            account.warn(f'Kept "{common}" and "{cell}" apart, as two classes.')
    return {cell: re.sub(r"^(-?\d+)\.0$", r"\1", name) for cell, name in spelling.items()}
