"""The picture on the filter bench, the Laplacian that carries over, and the menus' words."""

import numpy as np
import pytest
from scipy.linalg import expm
from scipy.ndimage import maximum_filter, minimum_filter

from gcnviz import Experiment, UserError
from gcnviz.views import depth
from gcnviz.views.spectrum import VIEWS, signals

KARATE = Experiment("karate")


def played(name, experiment, **given):
    view = VIEWS[name]
    return [item for item in view.reel(experiment, **view.values(experiment, given)) if item]


def lead(name, **given):
    return VIEWS[name].lead_for(KARATE, VIEWS[name].values(KARATE, given))


def images(filter):
    """Before and after, from the scene that the button on the default bench leads to."""
    changes = played("filters", KARATE)[-1].notes[-1].action["set"]
    frame = played("filters", Experiment(changes["graph"]), **changes, filter=filter)[1]
    return [(panel["paint"] * panel["limit"]).reshape(32, 32) for panel in frame.panels[:2]]


def flat(image, width):
    """The pixels in the middle of a square of one sign."""
    return maximum_filter(image > 0, width) == minimum_filter(image > 0, width)


def test_low_pass_removes_the_pictures_noise_and_keeps_its_shapes():
    before, after = images("low-pass")
    inside = flat(before, 5)
    noise, left = ((image - np.sign(before))[inside].std() for image in (before, after))
    assert left < 0.75 * noise
    assert (np.sign(after) == np.sign(before)).mean() > 0.95


def test_high_pass_finds_the_pictures_outlines():
    before, after = images("high-pass")
    inside = flat(before, 3)
    assert np.abs(after[~inside]).mean() > 2 * np.abs(after[inside]).mean()


def test_a_sampled_graph_says_why_it_has_no_picture():
    with pytest.raises(UserError, match="drawn as a sample"):
        signals.picture(Experiment(nodes=5001).load_graph())


@pytest.mark.parametrize("name", VIEWS)
def test_every_view_keeps_every_laplacian_in_the_link(name):
    assert VIEWS[name].knobs["laplacian"].sticky
    for choice in signals.LAPLACIANS:
        assert VIEWS[name].values(KARATE, {"laplacian": choice})["laplacian"] == choice


def test_a_link_without_a_laplacian_has_each_views_own():
    defaults = [view.values(KARATE, {})["laplacian"] for view in VIEWS.values()]
    assert defaults == ["combinatorial", *["normalized"] * 4, None, None, None]
    assert not any("This view uses" in lead(name) for name in VIEWS)


@pytest.mark.parametrize(
    ("name", "given", "used"),
    [
        ("labels", {}, "I − S"),
        ("renormalization", {}, "I − S and I − Â"),
        ("derivation", {}, "D − A"),
        ("derivation", {"stage": "chebyshev"}, "I − S"),
        ("derivation", {"stage": "renormalized"}, "I − Â"),
        ("filters", {"filter": "rule"}, "I − Â"),
    ],
)
def test_a_view_says_so_exactly_when_it_uses_another_laplacian(name, given, used):
    for choice in signals.LAPLACIANS:
        symbol = signals.laplacian_of(KARATE.load_graph(), choice).symbol
        says = f"view uses **{used}**, not" in lead(name, **given, laplacian=choice)
        assert says == (symbol not in used)


def test_the_bench_filters_by_the_plain_laplacian_if_it_is_chosen():
    frame = played("filters", KARATE, filter="heat", laplacian="combinatorial")[1]
    before, after = (panel["paint"] * panel["limit"] for panel in frame.panels[:2])
    adjacency = KARATE.load_graph().adjacency.toarray()
    heat = expm(-3 * (np.diag(adjacency.sum(axis=1)) - adjacency))
    assert after == pytest.approx(heat @ before, abs=1e-5)


def test_every_choice_in_a_menu_has_plain_words():
    for view in (VIEWS | depth.VIEWS).values():
        for knob in view.knobs.values():
            assert all(knob.words(choice) != choice for choice in knob.offered()), knob.label
