"""What the Compare page keeps: a browser's started batches, and its pins."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from gcnviz import Experiment, UserError, load_plugin, train
from gcnviz.views import depth
from gcnviz.views.batches import batch_name, finished
from gcnviz.views.compare import PAPER, SIDE_BY_SIDE, SWEEP
from gcnviz.views.compare.side_by_side import is_pinned, pin_in_words, pinned, unpinned
from gcnviz.views.compare.started import MOST, Work, difference, plan_of
from gcnviz.views.playground import score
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


def test_a_started_batch_keeps_the_axis_that_a_plugins_model_suggested(restored_tables):
    load_plugin(Path(__file__).parents[2] / "assets" / "sample-plugin.py")
    own = KARATE.change(model="mine")
    started = take_up(Work(SWEEP), own, pressed(SWEEP, own, {"seeds": "1"}))
    plan = plan_of(SWEEP, Experiment.from_params(started.settings), started.link)
    assert "mine" in plan.axes["model"] and batch_name(plan.experiments) == started.name


def test_a_record_keeps_the_settings_that_only_an_axis_wakes():
    work, own = Work(SWEEP), KARATE.change(heads=2, center=True, cut="0-1")
    take_up(work, own, pressed(SWEEP, own, KNOBS))
    (started,) = Work.from_record(SWEEP, json.loads(json.dumps(work.record))).started
    assert Experiment.from_params(started.settings) == own


@pytest.mark.parametrize("record", [None, 3, {}, {"started": [{"name": 1}], "left": {}}])
def test_a_record_of_another_shape_has_no_batches(record):
    assert not Work.from_record(SWEEP, record).started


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
        ({"graph": "ring"}, "Karate club, epochs 2", "graph"),
        ({"graph": small_graph(), "epochs": None}, "Karate club, epochs 2", "graph, epochs"),
        ({"heads": 2}, "Karate club, heads 8, epochs 2", "heads"),
        ({"cut": "0-1"}, "Karate club, epochs 2, cut: none", "cut"),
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


def test_a_pin_can_be_removed_by_itself():
    assert unpinned("rule:sum;rule:sum,depth:4;rule:gin", "rule:sum") == "rule:sum,depth:4;rule:gin"


def last_panels(items):
    return [item for item in items if "frame" in item][-1]["panels"]


def opened_score(action):
    return score(train(Experiment.from_params(action["experiment"]))).text


@pytest.mark.parametrize(
    ("typed", "rules"),
    [
        ("GCN, Mean, Sum", "renormalized random-walk sum"),
        ("symmetric, no loops,no edges (mlp)", "symmetric mlp"),
        ("gat sum", "gat sum"),
    ],
)
def test_a_sweep_takes_titles_and_names(typed, rules):
    assert plan_of(SWEEP, KARATE, {"down-values": typed}).axes["rule"] == tuple(rules.split())


def test_a_sweep_offers_titles_for_a_value_that_it_does_not_know():
    with pytest.raises(UserError, match=r"no choice 'Mena'\. It has: GCN; Mean; "):
        plan_of(SWEEP, KARATE, {"down-values": "GCN, Mena"})


def test_a_sweep_shows_titles_and_each_link_names_the_score_that_it_opens():
    link = pressed(SWEEP, KARATE, KNOBS | {"across-values": "2"})
    heat, lines, ranking = last_panels(watch(SWEEP, KARATE, **link))
    assert (
        heat["data"][1]["y"]
        == [line["name"] for line in lines["data"]]
        == ["Attention (GAT)", "Sum"]
    )
    assert {row[1] for row in ranking["rows"]} == {"Attention (GAT), depth 2", "Sum, depth 2"}
    for *words, link in ranking["rows"]:
        assert link["text"] == f"validation {opened_score(link['action'])}" and "±" not in str(
            words
        )


def test_side_by_side_gives_each_run_its_own_stamp_and_the_playgrounds_score():
    pins = "rule:sum,depth:3,epochs:1"
    items = list(SIDE_BY_SIDE.reel(KARATE, rules=(), pins=pins))
    *_, frame, notes = items
    links = [part for part in notes.notes[0].text if not isinstance(part, str)]
    stamps = [
        "depth 3, Sum, GCN-style stack, epochs 1, epoch 1",
        "depth 2, GCN, GCN-style stack, epochs 2, epoch 2",
    ]
    for name in ("nodes", "fixed", "response"):
        own = [panel["source"] for panel in frame.panels if panel.get("name") == name]
        assert own == [f"Karate club, {stamp}" for stamp in stamps]
    for panel, link in zip(frame.panels[:2], links, strict=True):
        shown = opened_score(link.action)
        assert re.findall(r"\d+%", panel["title"] + panel["caption"] + link.text) == [shown] * 2


def test_the_depth_chart_names_its_test_scores_and_each_pictures_own_score():
    view, experiment = depth.VIEWS["accuracy"], KARATE.change(rule="random-walk", norm="batch")
    chart, strip = last_panels(watch(view, experiment, seeds=1, lines=""))
    assert chart["data"][-1]["name"] == "Mean + BatchNorm" and "test accuracy" in chart["title"]
    for picture in strip["views"][:2]:
        assert picture["label"].endswith(f"validation {opened_score(picture['action'])}")
