"""What the page does before it lets a run begin."""

import pytest
import torch

from gcnviz.nn import device

LONG = "nodes=4000&depth=64&hidden=64&epochs=2000"


def jobs():
    from scheduling import SCHEDULER

    return [job for job in SCHEDULER._jobs.values() if job.leases]


@pytest.mark.parametrize("page", ["/?", "/depth?view=layers&", "/compare?"])
def test_long_training_waits_for_start(visit, page):
    tab = visit(page + LONG)
    assert "would train for roughly" in tab.says("info")[0]
    assert not tab.is_playing and not jobs()
    tab.press("Start")
    assert tab.is_playing and len(jobs()) == 1 and not tab.says("info")


def test_a_start_counts_for_that_run_and_that_viewer_alone(visit):
    tab = visit(f"/?{LONG}")
    tab.press("Start")
    assert not visit(f"/?{LONG}").is_playing
    tab.set("Layer type", "random-walk")
    assert not tab.is_playing and not jobs()
    tab.set("Depth", 2)
    assert tab.is_playing


def test_a_comparison_counts_all_its_runs_though_one_was_started_before(visit):
    tab = visit(f"/?{LONG}")
    tab.press("Start")
    tab.go(f"/compare?{LONG}")
    assert "These 3 runs" in tab.says("info")[0]


def test_a_faulty_choice_of_runs_keeps_the_knob_that_mends_it(visit):
    assert visit("/compare?graph=karate&rules=sum").app.multiselect[0].value == ["sum"]


def test_a_view_that_trains_nothing_needs_no_start(visit):
    assert visit(f"/depth?{LONG}").is_playing


def test_a_gpu_that_does_not_work_is_owned_up_to(visit, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(device, "_gpu_fault", lambda: "It has no kernels.")
    tab = visit("/?graph=karate")
    assert "It has no kernels. The CPU is used instead." in tab.says("caption") and tab.is_playing


def test_start_and_pin_count_for_a_value_that_comes_with_the_click(visit):
    tab = visit(f"/?{LONG}")
    tab.widget("Layer type").set_value("random-walk")
    tab.press("Start")
    assert tab.is_playing
    tab.go("/?graph=karate")
    tab.widget("Layer type").set_value("sum")
    tab.press("Pin for Compare")
    assert tab.query.endswith("pins=rule%3Asum")
