"""Any text survives the one CSV writer, and none of it becomes a formula."""

import csv
import io
import random
import re
from itertools import product
from pathlib import Path

import pandas as pd

from gcnviz.spreadsheets import csv_text

ROOT = Path(__file__).parents[1]
LETTERS = "\r\n\t \xa0,;\"'=+-@＝1.eé"


def is_number(text):
    return re.fullmatch(r"[-+](1+\.?1*|\.1+)(e[-+]?1+)?", text)


def test_every_text_comes_back_in_its_own_cell_and_is_no_formula():
    draw = random.Random(0)
    texts = ["".join(each) for n in range(4) for each in product(LETTERS, repeat=n)]
    texts += ["".join(draw.choices(LETTERS, k=draw.randint(4, 12))) for _ in range(2000)]
    rows = [[text, text] for text in dict.fromkeys(texts)]
    written = csv_text(rows)
    read = list(csv.reader(io.StringIO(written, newline=""), skipinitialspace=True))
    by_pandas = pd.read_csv(io.StringIO(written), header=None, dtype=str, na_filter=False)
    assert by_pandas.to_numpy().tolist() == read
    assert len({first for first, _ in read}) == len(rows)
    for (text, _), (first, second) in zip(rows, read, strict=True):
        assert first == second and first in (text, f"'{text}")
        assert is_number(first) or not re.match(r"\s*[-+=@＝]|[\t\r\n]", first)
        assert first == text or not is_number(text)


def test_a_row_of_one_empty_cell_is_kept():
    assert list(csv.reader(csv_text([["a"], [None]]).splitlines())) == [["a"], [""]]


def test_there_is_no_other_writer():
    """Streamlit's tables have a button that saves CSV."""
    other = re.compile(r"csv\.(Dict)?[wW]riter|savetxt|to_csv\((index|\))|st\.data(frame|_editor)")
    sources = [path for top in ("gcnviz", "app") for path in (ROOT / top).rglob("*.py")]
    assert not [path for path in sources if other.search(path.read_text(encoding="utf-8"))]
