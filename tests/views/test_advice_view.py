"""The Depth page's advice, with made-up scores."""

from concurrent.futures import Future

from gcnviz import Experiment
from gcnviz.runs.result import Result
from gcnviz.runs.workers import POOL
from gcnviz.views.depth import VIEWS
from tests.sweeps.test_advice import far_labels
from tests.views.test_every_view import watch


def shown(experiment, **knobs):
    items = watch(VIEWS["advise"], experiment, **knobs)
    frames = [item["frame"] for item in items if "frame" in item]
    return frames[-1], items[-1]["notes"]


def test_advice_waits_for_start_and_is_the_same_on_return(monkeypatch):
    trained = []

    def submit(experiment, need, owner):
        trained.append(experiment)
        (job := Future()).set_result(Result(validation=far_labels(experiment), test=0.123))
        return job

    monkeypatch.setattr(POOL, "submit", submit)
    monkeypatch.setattr("tests.views.test_every_view.NAP", 0)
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
