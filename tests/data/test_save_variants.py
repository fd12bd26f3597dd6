"""The sample tables, saved again as spreadsheets, Windows and people save them."""

import re
from pathlib import Path

import numpy as np
import pytest

from gcnviz.text_files import decoded
from tests.data.writers import graph_of

ASSETS = Path(__file__).parents[2] / "assets"
CLEAN = {path.name: path.read_text(encoding="utf-8") for path in ASSETS.glob("sample-*.csv")}


def in_header(change):
    return lambda text: re.sub(r".*", lambda line: change(line[0]), text, count=1)


def european(text):
    return text.replace(",", ";").replace(".", ",")


def quoted(text):
    return re.sub(r"[^,\n]+", r'"\g<0>"', text)


def with_row_numbers(text):
    header, *rows = text.splitlines()
    return "\n".join([f",{header}", *(f"{number},{row}" for number, row in enumerate(rows))])


VARIANTS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "pipes": lambda text: text.replace(",", "|"),
    "decimal commas": european,
    "quoted decimal commas": lambda text: quoted(text).replace(".", ","),
    "a sep= line": lambda text: "sep=;\n" + european(text),
    "quotes": quoted,
    "spaces round cells": lambda text: text.replace(",", " , "),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "big-endian UTF-16": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "decomposed accents": lambda text: text.replace("É", "E\u0301"),
    "CR LF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n"),
    "no last line end": str.rstrip,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "rows of separators": lambda text: text.replace("\n", "\n,,\n", 3),
    "a title": lambda text: "Weather stations, 2024\n\n" + text,
    "a title padded with separators": lambda text: "Weather stations,,\n,,\n" + text,
    "comments": lambda text: "# exported on Monday\n" + text,
    "capitals": in_header(str.upper),
    "spaced headers": in_header(lambda line: " " + line.title().replace(",", " ,  ")),
    "row numbers": with_row_numbers,
    "Excel in Europe": lambda t: european("Survey\n" + t).replace("\n", "\r\n").encode("cp1252"),
}


def test_the_samples_read_with_no_choices():
    graph = graph_of(CLEAN)
    assert (graph.nodes, graph.edges, graph.features.shape[1]) == (60, 167, 4)
    assert graph.class_names == ("coast", "mountain", "plain")
    assert graph.node_names[0] == "Éperholt"


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_saved_another_way_gives_the_same_graph(variant):
    clean = graph_of(CLEAN).digest
    for name, text in CLEAN.items():
        assert graph_of(CLEAN | {name: VARIANTS[variant](text)}).digest == clean, name


@pytest.mark.parametrize(
    "name", ["Москва", "北京", "Łódź", "Œuvre – 5 €", "=1+1", "<b>x</b>", "NA"]
)
def test_a_node_keeps_its_name(name):
    assert graph_of({"e.csv": f"source,target\n{name},b\nb,c\n"}).node_names[0] == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_few_accents_or_symbols_in_any_text_come_back(encoding):
    random = np.random.default_rng(0)
    signs = list("éüßÅñ–€°λ−×Łж京")
    texts = [*CLEAN.values(), (ASSETS.parent / "LICENSE").read_text(encoding="utf-8")]
    for text in texts * 20:
        letters = list(text[: random.integers(20, 3000)])
        for _ in range(random.integers(1, 12)):
            letters.insert(random.integers(len(letters)), f" {random.choice(signs)} ")
        assert decoded("it", "".join(letters).encode(encoding)) == "".join(letters)


def test_the_lessons_own_symbols_come_back():
    for path in (ASSETS.parent / "gcnviz" / "lessons").glob("*.toml"):
        assert decoded("it", path.read_bytes()) == path.read_text(encoding="utf-8")
