"""A file with a row, a column or its ids disturbed comes back equal, warned of or refused."""

import re

import numpy as np
import pytest

from gcnviz.data.files.node_names import loose
from gcnviz.errors import UserError
from gcnviz.graph import dense
from tests.data.writers import WRITERS, graph_of, random_graph

SEEDS = 2
TABLES = [
    "csv", "tsv", "csv with decimal commas", "linqs", "ogb", "tu", "musae lists", "musae triples",
    "geom-gcn", "networkx edge list", "spaced edge list", "savetxt edge list", "named matrix",
    "matrix with column names", "matrix with row names", "savetxt matrix", "mutual adjacency list",
    "adjacency list as text", "pajek", "matrix market",
]  # fmt: skip


def content(graph):
    """What a result depends on, by the nodes' ids, so that their order does not count."""
    ids = [loose(name) for name in graph.node_ids or graph.node_names]
    edges = {(ids[a], ids[b]): weight for (a, b), weight in graph.adjacency.todok().items()}
    classes = [graph.class_names[label] if label >= 0 else None for label in graph.labels]
    rows = [()] * len(ids) if graph.has_identity_features else dense(graph.features).round(4)
    return edges, {i: (c, sorted(row)) for i, c, row in zip(ids, classes, rows, strict=True)}


def somewhere(rows, random):
    return int(random.integers(1, len(rows)))


def inserted(make):
    def change(rows, random):
        at = somewhere(rows, random)
        return [*rows[:at], make(rows, at), *rows[at:]]

    return change


def in_a_row(edit):
    def change(rows, random):
        at = somewhere(rows, random)
        return [*rows[:at], edit(rows[at]), *rows[at + 1 :]]

    return change


def has_header(rows):
    return any(cell[:1].isalpha() for cell in rows[0][:2])


def in_the_body(edit):
    def change(rows, random):
        return [*rows[: has_header(rows)], *edit(rows[has_header(rows) :], random)]

    return change


def with_first_column(title, cell):
    def change(rows, random):
        top = has_header(rows)
        return [[title if n < top else cell(n - top), *row] for n, row in enumerate(rows)]

    return change


def with_ids(rename):
    return in_the_body(lambda rows, _: [[rename(row[0]), *row[1:]] for row in rows])


def shuffled(rows, random):
    return [rows[n] for n in random.permutation(len(rows))]


def without_a_row(rows, random):
    at = somewhere(rows, random)
    return rows[:at] + rows[at + 1 :]


ANY_TABLE = {
    "an empty row": inserted(lambda rows, at: [""]),
    "a comment": inserted(lambda rows, at: ["# checked by Ann"]),
    "a row twice": inserted(lambda rows, at: rows[at]),
    "the first row again": inserted(lambda rows, at: rows[0]),
    "a row of words": inserted(lambda rows, at: ["continued"] * len(rows[at])),
    "a row commented out": in_a_row(lambda row: [f"#{row[0]}", *row[1:]]),
    "a word for a name": in_a_row(lambda row: ["oops", *row[1:]]),
    "a stray quote": in_a_row(lambda row: [f'"{row[0]}', *row[1:]]),
    "a title": lambda rows, random: [["Survey"], *rows],
    "a footer": lambda rows, random: [*rows, ["Source: Ann"]],
}
EVEN_TABLE = {
    "a cell lost": in_a_row(lambda row: row[:1] + row[2:]),
    "a last cell lost": in_a_row(lambda row: row[:-1]),
    "a cell too many": in_a_row(lambda row: [row[0], "7", *row[1:]]),
    "a missing value": in_a_row(lambda row: [row[0], "NA", *row[2:]]),
    "rows numbered from 0": with_first_column("", str),
    "rows numbered from 1": with_first_column("no", lambda n: str(n + 1)),
    "rows numbered by sevens": with_first_column("ref", lambda n: str(500 + 7 * n)),
    "rows named": with_first_column("ref", lambda n: f"r{n}"),
}
NODE_TABLE = {
    "a row lost": without_a_row,
    "ids one higher": with_ids(lambda name: str(int(name) + 1)),
    "ids far higher": with_ids(lambda name: str(int(name) + 1000)),
    "ids with a prefix": lambda *given: in_the_body(shuffled)(
        with_ids(lambda name: f"S-{name}")(*given), given[1]
    ),
    "ids with zeros": with_ids(lambda name: name.zfill(4)),
    "rows shuffled": in_the_body(shuffled),
    "ids lost": lambda *given: [row[1:] for row in in_the_body(shuffled)(*given)],
}
MATRIX = {"a row lost": without_a_row, "a column lost": lambda rows, _: [r[:-1] for r in rows]}


def disturbances(format, name):
    """Those that leave a trace. Nothing shows that an edge list has lost a row, for one."""
    is_ragged = "adjacency" in format or format in ("pajek", "matrix market")
    changes = ANY_TABLE | ({} if is_ragged else EVEN_TABLE)
    if re.search(r"^nodes\.|target|feature_label|content", name):
        changes |= NODE_TABLE
        changes.pop("a missing value")  # A node may well have no class.
    elif re.search("node[-_]|indicator", name):
        changes |= {"a row lost": without_a_row}
    if re.search(r"nodes\.|target|feat|attrib|content", name):
        changes.pop("rows numbered by sevens")  # It is a feature like any other.
    if "node-label" in name:
        changes.pop("a last cell lost")  # That leaves a node with no class.
    if "matrix" in format and not is_ragged:  # A first column only gives the nodes other names.
        return {k: change for k, change in changes.items() if not k.startswith("rows ")} | MATRIX
    return changes


@pytest.mark.parametrize("format", TABLES)
def test_a_disturbed_file_is_never_silently_misread(format):
    misread, outcomes = [], set()
    for seed in range(SEEDS):
        files, random = WRITERS[format](random_graph(seed)), np.random.default_rng(seed)
        clean = content(graph_of(files))
        for name, text in files.items():
            text = re.sub(r"(?m)^#.*\n", "", text.decode())
            mark = next((mark for mark in ("\t", ";", ", ", ",") if mark in text), " ")
            rows = [line.split(mark) for line in text.splitlines()]
            for kind, change in disturbances(format, name).items() if len(rows) > 2 else ():
                changed = "".join(mark.join(row) + "\n" for row in change(rows, random))
                try:
                    graph = graph_of(files | {name: changed})
                except UserError:
                    outcomes.add("refused")
                    continue
                outcomes.add("warned" if graph.warnings else "read")
                if not graph.warnings and content(graph) != clean:
                    misread.append((seed, name, kind))
    assert misread == []
    assert "read" in outcomes and len(outcomes) > 1
