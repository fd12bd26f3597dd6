"""From the user's masks to splits. Their test nodes stay the test nodes, whatever else is wrong."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import filled, mapped
from gcnviz.data.files.parts import Parts, Table, listed
from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, Split, counted

Masks = Mapping[str, np.ndarray]

_AFFIX = "(?:masks?|idx|index|indices|ids|nodes|set)?"
_MASK = re.compile(rf"(?:is|{_AFFIX})(?:(train(?:ing)?)|(val(?:id(?:ation)?)?|dev)|(test)){_AFFIX}")
_TRUTH = {"1": True, "true": True, "0": False, "false": False, "": False}
_SHARES = {"train": 3, "validation": 1, "test": 1}


def part_named(name: str) -> str | None:
    """The part of a split that a name such as valid_mask or idx_train means."""
    found = _MASK.fullmatch(column_names.word(name))
    return Split._fields[found.lastindex - 1] if found and found.lastindex else None


def take_columns(table: Table, account: Account) -> Masks:
    """Remove the columns that give a split, unless the user wants them as a class or features."""
    wanted = {*map(column_names.word, (account.asked.label or "", *(account.asked.features or ())))}
    names = [name for name in table.columns if column_names.word(name) not in wanted]
    masks: dict[str, np.ndarray] = {}
    columns = []
    for name in column_names.named(names, ("split", "set", "subset", "part", "partition", "mask")):
        parts = mapped(part_named, table.columns[name])
        if not masks and 2 * parts.astype(bool).sum() > filled(table.columns[name]).sum():
            masks, columns = {part: parts == part for part in Split._fields}, [name]
    # Among a bag of words, "train" and "test" are only words.
    marks = [n for n in names if part_named(n) and (len(names) < 20 or "mask" in n.lower())]
    if not masks and "train" in map(part_named, marks):
        truths = {n: mapped(lambda cell: _TRUTH.get(cell.lower()), table.columns[n]) for n in marks}
        masks = {name: truth.astype(bool) for name, truth in truths.items() if None not in truth}
        columns = list(masks)
    coded = column_names.named(names, ("split", "fold")) if not masks and len(names) < 20 else []
    for name in columns + coded:
        del table.columns[name]
    if coded:
        account.warn(f"Left out {listed(coded)}. A split is read only from train, val and test.")
    if columns:
        account.note(f"Took the split from {listed(columns)}.")
    return masks


def read_splits(
    parts: Parts, in_columns: Masks, ids: np.ndarray, labels: np.ndarray, account: Account
) -> list[Split]:
    order = np.arange(len(ids if parts.nodes is None else parts.nodes))
    if parts.masks and parts.nodes is None:
        if {*ids} != {*map(str, order)}:
            raise UserError("Masks in a file of their own need nodes that are numbered from 0.")
        order = np.argsort(ids.astype(int))
    given = [each for masks in parts.masks for each in _node_sets(masks, order)]
    given += _node_sets(in_columns, np.arange(len(ids)))
    if given and (labels == UNLABELLED).all():
        account.note("Left out the split, as no node has a class.")
        return []
    return [split for sets in given if (split := _completed(sets, labels, account))]


def _node_sets(masks: Masks, order: np.ndarray) -> Iterator[dict[str, np.ndarray]]:
    """Each split's nodes by part. A mask of two dimensions holds several splits."""
    rows = {part_named(name) or "": _rows(name, mask, len(order)) for name, mask in masks.items()}
    most = max(map(len, rows.values()), default=0)
    if any(len(each) not in (1, most) for each in rows.values()):
        raise UserError(f"{listed(masks)} hold different numbers of splits.")
    for number in range(most):
        yield {part: np.sort(order[each[number % len(each)]]) for part, each in rows.items()}


def _rows(name: str, mask: np.ndarray, nodes: int) -> list[np.ndarray]:
    """A mask has a truth value for each node, or lists the nodes' numbers."""
    mask = np.atleast_1d(mask)
    if mask.dtype.kind in "biuf" and mask.ndim <= 2:
        if nodes in mask.shape and ((mask == 0) | (mask == 1)).all():
            upright = mask if len(mask) == nodes else mask.T
            return [np.flatnonzero(column) for column in upright.reshape(nodes, -1).T]
        if mask.dtype != bool and ((mask >= 0) & (mask < nodes) & (mask == np.rint(mask))).all():
            lists = np.atleast_2d(mask.T if mask.shape[1:] == (1,) else mask)
            return [np.unique(row).astype(np.int64) for row in lists]
    raise UserError(
        f'"{name}", of shape {mask.shape}, is no mask. It must have a truth value for each of the '
        f"{nodes:,} nodes, or list some of the numbers 0 to {nodes - 1:,}."
    )


def _completed(sets: dict[str, np.ndarray], labels: np.ndarray, account: Account) -> Split | None:
    """Three parts that share no node. One that is missing is drawn, always in the same way."""
    free = labels != UNLABELLED
    if any(not free[nodes].all() for nodes in sets.values()):
        account.note("Took unlabelled nodes out of the split.")
    parts = {}
    for part in reversed(Split._fields):
        nodes = sets.get(part, np.zeros(0, np.int64))
        parts[part] = nodes[free[nodes]]
        if shared := (labels[nodes] != UNLABELLED).sum() - len(parts[part]):
            scored = "test" if part == "validation" else "validation or test"
            account.warn(
                f"The masks overlap. Took {counted(shared, 'node')} out of the {part} mask, for "
                f"being in the {scored} mask too."
            )
        free[nodes] = False
    if missing := [part for part in Split._fields if not len(parts[part])]:
        random, origin = np.random.default_rng(0), "that are in no mask"
        pool = random.permutation(np.flatnonzero(free))
        if len(pool) < len(missing):
            pool = random.permutation(parts["train"])[: len(parts["train"]) * len(missing) // 4]
            parts["train"], origin = np.setdiff1d(parts["train"], pool), "of the train mask"
        if len(pool) < len(missing) or len(missing) == len(parts):
            account.warn(f"Left out a split, as it has no {' and no '.join(missing)} nodes.")
            return None
        shares = np.cumsum([_SHARES[part] for part in missing])
        drawn = np.split(pool, len(pool) * shares[:-1] // shares[-1])
        for part, nodes in zip(missing, drawn, strict=True):
            parts[part] = np.sort(nodes)
            took = f"{counted(len(nodes), 'node')} {origin}"
            account.warn(f"The split has no {part} mask of its own, so it is made of {took}.")
    return Split(**parts)
