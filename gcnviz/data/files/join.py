"""Matching the ends of edges to the rows of node tables."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gcnviz.data.files import words
from gcnviz.data.files.cells import distinct, folded, mapped, text
from gcnviz.data.files.columns import find
from gcnviz.data.files.parts import Parts, Table, listed
from gcnviz.errors import UserError
from gcnviz.graph import check_size, counted

_WHOLE = re.compile(r"\d+([.,]0*)?|\d(\.\d+)?e\+\d\d")


@dataclass
class Joined:
    """Numbered nodes. Those of the first node table come first, in its order.

    ends         (edges, 2) node numbers
    attributes   the node tables' other columns, one row a node
    id_column    the id column of the last table, which is the one the user may choose
    """

    ids: np.ndarray
    ends: np.ndarray
    attributes: Table
    id_column: str


def join(parts: Parts, edges: Table, ends: tuple[str, str], wanted: str | None) -> Joined:
    notes = parts.notes
    codes, names = _ends(edges, ends, notes)
    ids, number_of = names, np.arange(len(names))
    described: list[tuple[Table, str, np.ndarray]] = []
    for table in parts.tables if parts.nodes is None else [parts.nodes, *parts.tables]:
        if table is parts.nodes:
            column = parts.known.node
        elif wanted and (len(parts.tables) == 1 or wanted in table.columns):
            column = find(wanted, table.columns, table.name)
        else:
            column = _id_column(table, ids, notes)
        if column is None:
            fault = f"has no column that holds the nodes of {edges.name}, such as {listed(ids[:3])}"
            if len(parts.tables) == 1 and table.unit != "row":
                raise UserError(f"{table.name} {fault}.")
            notes.append(f"Skipped {table.name}, which {fault}.")
            continue
        if table is not parts.nodes or parts.features is None:
            table = _without_repeats(table, column, notes)
        own = _checked_ids(table, column)
        if described:
            ids, rows = _extended(ids, own, notes)
        else:
            (ids, number_of), rows = _extended(own, names, notes), np.arange(len(own))
        described.append((table, column, rows))
    check_size(edges.name, len(ids))
    columns: dict[str, np.ndarray] = {}
    for table, column, rows in described:
        if bare := len(ids) - len(rows):
            example = listed(np.delete(ids, rows)[:3])
            notes.append(f"Kept {counted(bare, 'node')} with no row in {table.name}: {example}.")
        for name in [name for name in table.columns if name != column]:
            cells = np.full(len(ids), "", object)
            cells[rows] = table.columns[name]
            columns[f"{name} ({table.name})" if name in columns else name] = cells
    last, id_column = described[-1][:2] if described else (edges, "")
    decimal = "," if any(table.decimal == "," for table, *_ in described) else "."
    attributes = Table(last.name, columns, ids, "node", last.headed, decimal)
    return Joined(ids, number_of[codes], attributes, id_column)


def _ends(edges: Table, ends: tuple[str, str], notes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Codes for the ends, and the names that they stand for: in order if they are numbers."""
    check_size(edges.name, 1, len(edges))
    pairs = np.stack([edges.columns[end] for end in ends], axis=1)
    codes, names = pd.factorize(pairs.ravel())
    if "" in names:
        row, side = np.argwhere(pairs == "")[0]
        raise UserError(f'{edges.place(row)}: the edge has no node in the column "{ends[side]}".')
    check_size(edges.name, max(len(names), 1))
    if all(map(_WHOLE.fullmatch, names)) and not all(map(str.isdecimal, names)):
        merged, plain = pd.factorize(mapped(_loose, names))
        if len(plain) < len(names) or "e" in names[0]:
            notes.append("Read ids such as 1.0 and 1e+00 as whole numbers.")
            codes, names = merged[codes], plain
    if all(name.isdecimal() and len(name) < 19 for name in names):
        order = np.argsort(names.astype(np.int64), kind="stable")
        codes, names = np.argsort(order)[codes], names[order]
    return codes.reshape(-1, 2), names


def _loose(name: str) -> str:
    """The same for 0012, 12, 12.0 and 1.2e+01, and for Oslo and oslo."""
    if not _WHOLE.fullmatch(name):
        return folded(name)
    return text(float(name)) if "e" in name else re.split("[.,]", name)[0].lstrip("0") or "0"


def _id_column(table: Table, nodes: np.ndarray, notes: list[str]) -> str | None:
    """The column that holds most of the graph's nodes."""
    known = {*map(_loose, nodes)}
    found: dict[str, int] = {}
    for name in sorted(table.columns, key=lambda name: not words.is_id(name)):
        cells = pd.unique(table.columns[name])
        first = not found and len(table.columns) > 1
        if len(cells) >= len(table) * (0.6 if first else 0.9):
            found[name] = len(known.intersection(map(_loose, cells)))
            if found[name] == min(len(known), len(cells)):
                break
    best = max(found, key=found.__getitem__, default="")
    enough = 1 if words.is_id(best) else max(min(len(known), len(table)) / 2, 1)
    if found.get(best, 0) >= enough:
        return best
    if len(table) == len(nodes) and all(map(str.isdecimal, nodes)):
        notes.append(f"{table.name} has no ids, so its rows were taken as the nodes in order.")
        table.columns["row order"] = nodes
        return "row order"
    return None


def _without_repeats(table: Table, column: str, notes: list[str]) -> Table:
    if distinct(table.columns[column]) == len(table):
        return table
    keep = ~pd.DataFrame(table.columns, dtype=object).duplicated().to_numpy()
    if not keep.all():
        notes.append(f"Merged {counted((~keep).sum(), 'repeated row')} of {table.name}.")
    columns = {name: cells[keep] for name, cells in table.columns.items()}
    return replace(table, columns=columns, rows=table.rows[keep])


def _checked_ids(table: Table, column: str) -> np.ndarray:
    check_size(table.name, len(table))
    ids = table.columns[column]
    if "" in ids:
        raise UserError(f'{table.place((ids == "").argmax())}: the node has no "{column}".')
    if (repeated := pd.Index(ids, object).duplicated()).any():
        row = repeated.argmax()
        first = f"{table.unit} {table.rows[(ids == ids[row]).argmax()]:,}"
        raise UserError(f"{table.place(row)}: the id {listed([ids[row]])} is on {first} too.")
    return ids


def _extended(
    ids: np.ndarray, names: np.ndarray, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """`ids` followed by the `names` that it lacks, and the position of each name."""
    positions = pd.Index(ids, object).get_indexer(pd.Index(names, object))
    if len(unmatched := np.flatnonzero(positions < 0)):
        spelt = pd.Series(np.arange(len(ids)), pd.Index(mapped(_loose, ids), object))
        spelt = spelt[~spelt.index.duplicated(keep=False)]
        positions[unmatched] = spelt.reindex(mapped(_loose, names[unmatched]), fill_value=-1)
        if len(mended := unmatched[positions[unmatched] >= 0]):
            example = f'"{names[mended[0]]}" and "{ids[positions[mended[0]]]}"'
            notes.append(f"Matched {counted(len(mended), 'id')} written two ways, as {example}.")
    new = positions < 0
    positions[new] = len(ids) + np.arange(new.sum())
    return np.concatenate([ids, names[new]]), positions
