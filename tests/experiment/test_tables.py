"""Checking a flag needs no torch."""

import subprocess
import sys

import pytest

from gcnviz.experiment import tables
from gcnviz.experiment.settings import NETWORK_SETTINGS

TABLES = {name: table for name, table in vars(tables).items() if isinstance(table, tables.Table)}
WITHOUT_TORCH = """
import sys
from gcnviz.cli import main
for line in sys.argv[1:]:
    try:
        main(line.split())
    except SystemExit as end:
        print("exit", end.code, sorted({"torch", "numba", "sklearn"} & set(sys.modules)))
"""


@pytest.mark.parametrize("name", TABLES)
def test_the_names_read_from_the_source_are_the_tables_own(name):
    assert TABLES[name].written_names == list(TABLES[name].entries)


def test_no_built_in_rule_or_model_has_a_say_in_the_graphs_settings():
    for entry in (*tables.RULES.values(), *tables.MODELS.values()):
        assert {*entry.options, *getattr(entry, "defaults", ())} <= {*NETWORK_SETTINGS}


def test_bad_flags_help_and_info_import_no_torch(tmp_path):
    (tmp_path / "edges.csv").write_text("from,to\na,b\nb,c\n")
    bad = [
        *("train --depth deep", "train --rule unknown", "train --seeds 0", "train --unknown"),
        *("train --preset unknown", "train --graph missing.csv", "sweep --norm batch,unknown"),
        *("spectrum --model unknown", "reproduce --graph karate", "reproduce --device tpu"),
        *("publish site --app-url ftp:", "app --port 0", "fetch unknown", "info --nodes 1"),
    ]
    good = ["info --graph edges.csv", "info --nodes 50", "train --help", "sweep --help"]
    command = [sys.executable, "-c", WITHOUT_TORCH, *bad, *good]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    exits = [line for line in said.splitlines() if line.startswith("exit ")]
    assert exits == ["exit 2 []"] * len(bad) + ["exit 0 []"] * len(good)
