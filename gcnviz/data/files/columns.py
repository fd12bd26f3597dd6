"""Which columns are the ends, the weight and the class."""

import re
from collections.abc import Collection
from itertools import combinations

import numpy as np

from gcnviz.data.files import words
from gcnviz.data.files.cells import distinct, filled, measured, numbers
from gcnviz.data.files.choices import Choices
from gcnviz.data.files.parts import Table, listed
from gcnviz.errors import UserError
from gcnviz.graph import counted

_NO_WEIGHT = re.compile("time|date|year|type|kind|label|class|dist|length|cost")
_UNIX_TIME = 1e8


def find(wanted: str, names: Collection[str], where: str) -> str:
    """The column that the user means, whatever its case and spacing."""
    if wanted in names:
        return wanted
    if len(alike := words.named(names, [words.word(wanted)])) == 1:
        return alike[0]
    there = f"Its columns are {listed(names, 30)}." if names else "It has no such columns."
    raise UserError(f'{where} has no column "{wanted}". {there}')


def choose_ends(table: Table, choices: Choices, notes: list[str]) -> tuple[str, str]:
    names = list(table.columns)
    if len(names) < 2:
        raise UserError(f"{table.place(0)} has one column, and an edge needs two.")
    given = [
        find(end, names, table.name) if end else "" for end in (choices.source, choices.target)
    ]
    by_name = words.named_ends(names)
    spare = [name for name in by_name or _likely_ends(table) if name not in given]
    source = given[0] or spare.pop(0)
    target = given[1] or spare.pop()
    if source == target:
        raise UserError(f'{table.name}: "{source}" cannot be both ends of an edge.')
    if not by_name and not all(given):
        _check_is_edge_list(table, source, target)
        notes.append(f'Took "{source}" and "{target}" as the ends of each edge.')
    return source, target


def _likely_ends(table: Table) -> list[str]:
    """The first two columns, unless they share no nodes and two others do, as in (time, i, j)."""
    names = list(table.columns)
    counter = np.diff(numbers(table.columns[names[0]][:1000])) == 1
    unnamed = names[0] == "column 1" or words.is_id(names[0])
    if table.headed and len(names) > 2 and unnamed and counter.all():
        names = names[1:]
    if len(names) == 2:
        return names
    values = {name: {*table.columns[name][:100_000]} - {""} for name in names[:6]}
    shared = {(a, b): len(values[a] & values[b]) for a, b in combinations(values, 2)}
    share = {(a, b): n / max(len(values[a] | values[b]), 1) for (a, b), n in shared.items()}
    best = max(shared, key=shared.__getitem__)
    return list(best) if share[best] > 0.3 and share[names[0], names[1]] < 0.05 else names[:2]


def _check_is_edge_list(table: Table, source: str, target: str) -> None:
    advice = "If it is an edge list, choose its ends (--source and --target)."
    one, other = table.columns[source], table.columns[target]
    lone = words.named(table.columns, ("source", "target"))
    if lone and words.named([source, target], words.WEIGHT):
        raise UserError(f'{table.name} has the column "{lone[0]}", but no other end. {advice}')
    if len(table.columns) > 4 and len(table) > 2 and distinct(other) <= 2:
        size = f"{len(table):,} rows and {len(table.columns):,} columns"
        raise UserError(f"{table.name} looks like a matrix, but has {size}. {advice}")
    about_nodes = words.named(table.columns, (*words.CLASS, *words.ID))
    if about_nodes and distinct(one) == len(one) and {*one}.isdisjoint(other):
        raise UserError(f"{table.name} looks like a node table: add the file of edges. {advice}")


def choose_weight(table: Table, ends: tuple[str, str], wanted: str | None, notes: list[str]) -> str:
    if wanted is not None:
        return wanted and find(wanted, table.columns, table.name)
    others = [name for name in table.columns if name not in ends]
    if plain := words.named(others, ["weight"]):
        return plain[0]
    others = [name for name in others if not words.is_id(name)]
    numeric = {n: v for n in others if (v := measured(table.columns[n], table.decimal)) is not None}
    guesses = words.named(numeric, words.WEIGHT) or [n for n in numeric if "weight" in n.lower()]
    if not guesses and others and (len(others) == 1 or not table.headed):
        name = others[0]
        if name in numeric and name != "column 1" and not _NO_WEIGHT.search(name.lower()):
            guesses = [name] if (numeric[name] < _UNIX_TIME).any() else []
    if guesses:
        notes.append(f'Took "{guesses[0]}" as the weight: the larger, the stronger the tie.')
    elif numeric:
        notes.append(f"Gave every edge weight 1, and did not use {listed(numeric)}.")
    return guesses[0] if guesses else ""


def read_weights(table: Table, column: str, notes: list[str]) -> np.ndarray:
    cells = table.columns[column]
    if cells.dtype == object and (empty := cells == "").any():
        notes.append(f"Gave weight 1 to {counted(empty.sum(), 'edge')} with none.")
        cells = np.where(empty, "1", cells)
    weights = numbers(cells, table.decimal)
    if (wrong := ~np.isfinite(weights) | (weights < 0)).any():
        row = wrong.argmax()
        fault = "negative" if weights[row] < 0 else "not a finite number"
        raise UserError(
            f'{table.place(row)}, column "{column}": the weight {listed([cells[row]])} is {fault}. '
            'Mend it, or read the graph without weights (--weight "").'
        )
    return weights


def class_candidates(table: Table) -> list[str]:
    """Columns of a few repeated values: text, or whole numbers."""
    texts, integers = [], []
    for name, column in table.columns.items():
        cells = column[filled(column)]
        values, kinds = measured(cells, table.decimal), distinct(cells)
        if kinds < 2 or (values is not None and (values % 1 > 0).any()):
            continue
        if words.word(name) == "class":
            texts.append(name)
        elif values is None or len(table.columns) == 1 or _says_class(name, table):
            share = 0.7 if len(table.columns) == 1 or _says_class(name, table) else 0.4
            if kinds <= min(max(share * len(cells), 3), len(cells) - 1, 200):
                texts.append(name)
        elif kinds <= min(2 * len(cells) ** 0.5, len(cells) / 2, 200) and not words.is_id(name):
            integers.append(name)
    if len(integers) > 20:
        # So many are a bag of words, which a class can only follow.
        integers = [n for n in list(table.columns)[-1:] if n in integers and not table.headed]
    return [name for name in table.columns if name in {*texts, *integers}]


def choose_label(table: Table, candidates: list[str], notes: list[str]) -> str | None:
    """The class column, "" if there is none, and None if it is ambiguous."""
    likely = [name for name in candidates if _says_class(name, table)] or candidates
    likely = words.named(likely, ["class"]) or likely
    if len(likely) > 1:
        notes.append(f"Left the nodes unlabelled: the class could be any of {listed(likely)}.")
        return None
    if likely:
        notes.append(f'Took "{likely[0]}" as the class.')
    return likely[0] if likely else ""


def _says_class(name: str, table: Table) -> bool:
    coordinate = name in "yY" and not {"x", "X"}.isdisjoint(table.columns)
    return words.word(name) in (*words.CLASS, "target") and not coordinate
