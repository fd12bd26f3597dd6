"""The Depth page's advice and its grid, with made-up scores."""

from concurrent.futures import Future

import pytest

from gcnviz import Experiment
from gcnviz.runs.result import Result
from gcnviz.runs.workers import POOL
from gcnviz.views.depth import VIEWS
from tests.sweeps.test_advice import far_labels
from tests.views.test_every_view import ODD, watch


@pytest.fixture
def trained(monkeypatch):
    experiments = []

    def submit(experiment, need, owner, steps):
        experiments.append(experiment)
        (job := Future()).set_result(Result(validation=far_labels(experiment), test=0.123))
        return job

    monkeypatch.setattr(POOL, "submit", submit)
    monkeypatch.setattr("tests.views.test_every_view.NAP", 0)
    return experiments


def shown(experiment, view="advise", **knobs):
    items = watch(VIEWS[view], experiment, **knobs)
    frames = [item["frame"] for item in items if "frame" in item]
    return frames[-1], items[-1]["notes"]


def test_advice_waits_for_start_and_is_the_same_on_return(trained):
    experiment = Experiment("beacons", epochs=7)
    frame, notes = shown(experiment)
    assert frame["button"]["text"] == "Start" and not notes and not trained
    link = frame["button"]["action"]["set"]
    frame, notes = shown(experiment, **link)
    opened = notes[0]["action"]["experiment"]
    assert opened == {"graph": "beacons", "depth": "6", "epochs": "7"} and not frame["button"]
    assert str(notes).count("12.3%") == 1
    trained.clear()
    assert shown(Experiment.from_params(opened), **link) == (frame, notes) and not trained
    for other, knobs in ((experiment.change(seed=1), {}), (experiment, {"minutes": "3"})):
        assert shown(other, **link, **knobs)[0]["button"]["text"] == "Start"


def test_a_users_graph_gets_advice_or_the_reason_why_not(trained):
    assert "two classes" in watch(VIEWS["advise"], Experiment(ODD["no labels"]))
    experiment = Experiment(ODD["a lone class"], epochs=7)
    _, notes = shown(experiment, **shown(experiment)[0]["button"]["action"]["set"])
    assert notes[0]["action"]["experiment"]["graph"] == experiment.params["graph"]
    assert {each.data for each in trained} == {experiment.data}


def test_the_grid_names_its_best_cell_at_whatever_depth_it_is(trained):
    _, notes = shown(Experiment("beacons", epochs=9), "norms")
    assert [note["action"]["experiment"]["depth"] for note in notes] == ["8", "32"]
