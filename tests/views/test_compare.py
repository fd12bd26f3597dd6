"""What the Compare page keeps: a browser's started batches, and its pins."""

import csv
import io
import json

import pytest

from gcnviz import Experiment
from gcnviz.views.batches import finished
from gcnviz.views.compare import PAPER, SWEEP
from gcnviz.views.compare.side_by_side import is_pinned, pin_in_words, pinned
from gcnviz.views.compare.started import MOST, Work, difference, plan_of
from tests.nn.small import small_graph
from tests.views.test_every_view import watch

KARATE = Experiment("karate", epochs=2)
KNOBS = {"across-values": "1,2", "down-values": "gat,sum", "seeds": "2"}


def pressed(view, experiment, knobs):
    """The link after a press on Start."""
    (frame,) = (item["frame"] for item in watch(view, experiment, **knobs) if "frame" in item)
    return knobs | frame["button"]["action"]["set"]


def take_up(work, experiment, link):
    return work.take_up(experiment, link, pytest.fail)


@pytest.mark.parametrize(("view", "knobs"), [(SWEEP, KNOBS), (PAPER, {"graphs": "pubmed"})])
def test_a_link_names_a_started_batch_whatever_the_sidebar_has(view, knobs):
    work, link = Work(view), pressed(view, KARATE, knobs)
    other = Experiment("ring", device="cpu")
    assert take_up(work, KARATE, knobs) is None and take_up(work, other, link) is None
    started = take_up(work, KARATE, link)
    assert started.link == link
    assert take_up(work, other, link) is take_up(work, KARATE, knobs) is started
    assert take_up(work, other, knobs) is take_up(work, KARATE, link | {"seeds": "3"}) is None


def test_an_old_link_does_not_undo_cancel_and_a_cancelled_link_starts_nothing():
    work, link = Work(SWEEP), pressed(SWEEP, KARATE, KNOBS)
    started = take_up(work, KARATE, link)
    started.is_cancelled = True
    assert take_up(work, KARATE, link).is_cancelled
    assert take_up(Work(SWEEP), KARATE, started.link) is None


def test_a_cancelled_batch_is_the_first_to_make_room():
    work, stopped, watchers = Work(SWEEP), [], []
    for seed in range(MOST + 1):
        experiment = KARATE.change(seed=seed)
        started = work.take_up(experiment, pressed(SWEEP, experiment, KNOBS), stopped.append)
        started.is_cancelled = seed == 3
        watchers.append(started.watcher)
    assert stopped == [watchers[3]] and len(work.started) == MOST


@pytest.mark.parametrize(
    ("changes", "held", "differing"),
    [
        ({"rule": "mlp", "depth": 9, "order": 5, "hidden": 16}, "", ""),
        ({"graph": "ring"}, "graph karate, epochs 2", "graph"),
        ({"graph": small_graph(), "epochs": None}, "graph karate, epochs 2", "graph, epochs"),
        ({"heads": 2}, "graph karate, heads 8, epochs 2", "heads"),
        ({"cut": "0-1"}, "graph karate, epochs 2, cut none", "cut"),
    ],
)
def test_only_settings_that_would_change_the_runs_count_as_different(changes, held, differing):
    words = f"These runs were started with {held}. The present settings differ in {differing}."
    assert difference(SWEEP, KNOBS, KARATE, KARATE.change(**changes)) == (held and words)


def test_the_pages_csv_has_the_runs_that_failed():
    experiment = KARATE.change(model="sgc")
    link = pressed(SWEEP, experiment, KNOBS | {"down-values": "gat"})
    assert "4 of 4 runs" in json.dumps(watch(SWEEP, experiment, **link))
    plan = plan_of(SWEEP, experiment, link)
    rows = csv.DictReader(io.StringIO(plan.to_csv(finished(plan.experiments))))
    assert ["cannot be combined" in row["error"] for row in rows] == [True] * 4


def test_a_pin_takes_the_place_of_the_chosen_one_alone():
    pins = "rule:sum;rule:mlp;rule:gin;rule:gat"
    assert pinned(pins, KARATE, "rule:mlp") == pins.replace("mlp", "renormalized,epochs:2")


def test_a_pin_is_known_however_it_is_spelled_and_a_faulty_one_does_no_harm():
    experiment = Experiment("ring", depth=4, skip="residual")
    assert is_pinned("colour:red;model:residual,depth:4", experiment)
    assert not is_pinned("colour:red;depth:4", experiment)
    assert pin_in_words("colour:red", experiment) == "colour:red"
    assert pin_in_words("rule:sum,dropout:0.2", experiment) == "Sum, depth 2, dropout 0.2"
