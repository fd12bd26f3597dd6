"""The paper's tables: their protocol, their quoted figures, and a few seeds on the real Cora."""

import csv
import io
import json

import pytest

from gcnviz import Experiment
from gcnviz.cli import main
from gcnviz.cli.work import reproduce
from gcnviz.errors import UserError
from gcnviz.runs.batch import Batch, Result
from gcnviz.runs.workers import InProcess
from gcnviz.sweeps.paper import Reproduction
from gcnviz.views.compare.paper import PAPER
from tests.views.test_every_view import watch


def empty_cells(graph):
    paper = Reproduction([graph], 1)
    return paper.cells([None] * len(paper.experiments))


def test_the_protocol_is_the_papers():
    expected = {"depth": 2, "hidden": 16, "dropout": 0.5, "learning_rate": 0.01, "epochs": 200}
    expected |= {"weight_decay": 5e-4, "decay_on": "first", "stopping": "paper", "patience": 10}
    expected |= {"bias": False, "init": "glorot", "normalize": True, "split": "public"}
    table = [cell.experiment for cell in empty_cells("pubmed") if cell.row.table == 3]
    assert len(table) == 7
    for experiment in table:
        assert {name: experiment[name] for name in expected} == expected


def test_nell_is_in_table_2_alone_with_its_own_settings():
    cells = empty_cells("nell")
    assert [(cell.row.table, cell.published) for cell in cells] == [
        (2, 0.265),
        (2, 0.66),
        (2, 0.584),
    ]
    settings = cells[1].experiment.settings
    assert (settings.hidden, settings.dropout, settings.weight_decay) == (64, 0.1, 1e-5)


def test_the_csv_marks_what_is_quoted_and_leaves_unmeasured_cells_empty():
    paper = Reproduction(["nell"], 2)
    text = paper.to_csv([None, Result(*[0.25] * 4), None, None, Result(*[0.75] * 4), None])
    waiting, gcn, _ = csv.DictReader(io.StringIO(text))
    assert (waiting["published (quoted)"], waiting["accuracy"]) == ("0.265", "")
    assert (gcn["accuracy"], gcn["seeds"], gcn["hidden"]) == ("0.5", "2", "64")
    assert float(gcn["difference"]) == pytest.approx(-0.16)
    assert gcn["quoted from"].startswith("Kipf and Welling")


def test_what_others_get_on_nell_stands_wherever_its_66_percent_does(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(reproduce, "download", lambda _: None)
    monkeypatch.setattr(reproduce, "compute", lambda runs, _: [Result(0, 0, 0, 0)] * len(runs))

    def printed(*words):
        with pytest.raises(SystemExit, match=r"^0$"):
            main(["reproduce", "--seeds", "1", "--graph", *words])
        return capsys.readouterr().out

    remark = "45 to 58%"
    table = " ".join(printed("nell", "--csv", str(tmp_path / "a.csv")).split())
    assert "66.0%*" in table and remark in table and remark not in printed("cora")
    rows = csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text()))
    cells = json.loads(printed("nell", "--json"))["table2"]
    for each in (rows, cells):
        assert [remark in (cell["remark"] or "") for cell in each] == [False, True, False]
    (frame,) = (item for item in watch(PAPER, Experiment(), graphs="nell") if "frame" in item)
    assert [remark in panel["caption"] for panel in frame["panels"]] == [True, True]


def test_a_graph_that_the_paper_lacks_is_refused():
    with pytest.raises(UserError, match="citeseer, cora, pubmed, nell, not 'karate'"):
        Reproduction(["cora", "karate"], 1)


def test_all_four_graphs_over_100_seeds_are_within_the_limits(real_data):
    assert not Batch(Reproduction(["cora", "citeseer", "pubmed", "nell"]).experiments).done


def test_one_seed_on_cora_is_near_every_published_figure(real_data):
    paper = Reproduction(["cora"], 1, "cpu")
    cells = paper.cells(Batch(paper.experiments, InProcess()).wait())
    by_title = {cell.row.title: cell for cell in cells}
    assert by_title["GCN"].results == by_title["Renormalisation trick"].results
    assert by_title["GCN"].published == 0.815
    for cell in cells:
        assert abs(cell.difference) < 0.045, cell.row.title
