"""A run that overflows before its first epoch has no score, wherever it is reported."""

import io
import json
from math import inf, isnan

import pandas as pd
import pytest

import gcnviz
from gcnviz import Experiment, figures
from gcnviz.cli import main
from gcnviz.cli.work import diagnosis
from gcnviz.diagnosis.examination import examine
from gcnviz.drawing.heat_map import heat_map
from gcnviz.figures.measure_chart import Line, Point, measure_chart
from gcnviz.runs.result import Result, result_of
from gcnviz.runs.sweep import Sweep
from gcnviz.sweeps.finished import FinishedSweep
from gcnviz.views.playground import score

OVERFLOWS = Experiment("karate", rule="sum", depth=64, epochs=1)
FLAGS = "--graph karate --rule sum --depth 64 --epochs 1 --seeds 1"


@pytest.fixture(scope="module")
def run():
    return gcnviz.train(OVERFLOWS)


def test_the_run_has_no_accuracy(run):
    assert not run.history and isnan(run.accuracy) and isnan(run.score("validation"))
    assert score(run).text == "none"


def test_its_layers_are_drawn_even_if_the_first_one_overflows():
    ring = range(9), [*range(1, 9), 0], [1e40] * 9
    graph = gcnviz.Graph.from_edges("heavy", 9, *ring, labels=[0, 1, 1] * 3)
    run = gcnviz.train(Experiment(graph, rule="sum", epochs=1))
    assert "A layer that overflowed has no point." in figures.layers(run).to_json()


def test_a_diagnosis_gives_it_no_score(run):
    evidence = examine(run)
    depths = {each["depth"]: each["validation"] for each in diagnosis.in_json(evidence)["depths"]}
    assert isnan(depths[64]) and depths[2] > 0
    assert "scores 0%" not in " ".join(diagnosis.lines(evidence))


def test_a_mean_leaves_it_out_and_says_so(run):
    plan, none = Sweep(OVERFLOWS, {"depth": [63, 64]}, 2), result_of(run)
    sweep = FinishedSweep(plan, [Result(0.8, 0.8, 0.8, 0.8), none, none, none])
    some, other = sweep.table.to_dict("records")
    assert (some["accuracy"], some["seeds"], some["diverged"]) == (0.8, 1, 1)
    assert (
        isnan(other["accuracy"])
        and other["diverged"] == 2
        and len(plan.ranking(sweep.results)) == 1
    )
    for table in (sweep.runs, pd.read_csv(io.StringIO(sweep.to_csv()))):
        assert table["test"].count() == 1
    assert "3 runs overflowed before the first epoch" in repr(sweep)
    cells = heat_map(plan.rows(sweep.results), ["63", "64"], ["all"], "accuracy")[-1]
    assert cells["z"] == [[0.8, None]] and "no score" in cells["text"][0][1]


def test_a_sweep_of_such_runs_alone_has_its_figures():
    sweep = gcnviz.sweep(OVERFLOWS, depth=[64], seeds=1, measures=True)
    assert isnan(sweep.figure().data[0].y[0]) and len(sweep.layers) == 64
    assert figures.layers(sweep).data and sweep.figure("depth", "size", layer=1).data[0].y[0] > 0


def test_an_infinite_gradient_has_no_point():
    seeds = [{"name": "layer 1", "size": 1.0, "gradient": each} for each in (inf, 1.0)]
    assert isnan(measure_chart("gradient", [Line("", [Point(1, seeds)])], {})["data"][0]["y"][0])


@pytest.mark.parametrize("command", ["train --no-findings", "sweep"])
def test_the_command_line_gives_null_and_no_percentage(command, capsys):
    def printed(*more):
        with pytest.raises(SystemExit, match="0"):
            main([*command.split(), *FLAGS.split(), *more])
        return capsys.readouterr().out

    assert "%" not in (text := printed()) and "overflowed before the first epoch" in text
    document = json.loads(printed("--json"), parse_constant=pytest.fail)
    for each in [*document.get("cells", [document]), *document.get("runs", [])]:
        assert (each["accuracy"], each["test"], each["diverged"]) == (None, None, 1)
