"""The picture on the filter bench, the Laplacian that carries over, and the menus' words."""

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import expm
from scipy.ndimage import maximum_filter, minimum_filter

from gcnviz import Experiment, UserError, load, train
from gcnviz.drawing import Frame, Notes
from gcnviz.spectral import eigen
from gcnviz.views import depth
from gcnviz.views.spectrum import VIEWS, signals
from gcnviz.views.spectrum.transform import LowestParts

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


def test_the_cut_off_reaches_the_end_of_the_chosen_laplacians_spectrum():
    for name in ("filters", "chebyshev"):
        knobs = (VIEWS[name].knobs_for(KARATE, {"laplacian": each}) for each in signals.LAPLACIANS)
        assert [each["cutoff"].high for each in knobs] == [18.15, 2, 2, 2]
    given = {"filter": "band-pass", "laplacian": "combinatorial", "cutoff": 18.1}
    response = played("filters", KARATE, **given)[1].panels[2]["data"][0]
    assert response["y"].max() == pytest.approx(1, abs=1e-3)
    with pytest.raises(UserError, match="from 0 to 2,"):
        played("filters", KARATE, cutoff=18.1)


@pytest.mark.parametrize("laplacian", signals.LAPLACIANS)
@pytest.mark.parametrize(
    "pieces",
    [
        [
            *map(nx.complete_graph, range(20, 24)),
            nx.path_graph(12),
            nx.path_graph(2),
            nx.empty_graph(2),
        ],
        [nx.path_graph(40), *[nx.path_graph(3)] * 6],
        [nx.cycle_graph(60)],
    ],
    ids=["a small component is smoothest", "many zeros", "the last eigenvalue repeats"],
)
def test_a_large_graph_keeps_just_what_its_full_basis_would(pieces, laplacian, monkeypatch):
    L = signals.laplacian_of(load(nx.disjoint_union_all(pieces)), laplacian)
    x = np.random.default_rng(0).standard_normal(L.graph.nodes)
    exact = LowestParts(L, x)
    monkeypatch.setattr(eigen, "MAX_EXACT_NODES", 10)
    large = LowestParts(L, x)
    assert large.counts[0] == (exact.values == 0).sum()
    assert (len(large.counts) > 2) == (len(pieces[0]) == max(map(len, pieces)))
    for count in large.counts:
        assert large.rebuilt(count) == pytest.approx(exact.rebuilt(count), abs=1e-6)


def test_a_large_graph_counts_every_eigenvector_of_zero(monkeypatch):
    monkeypatch.setattr(eigen, "MAX_EXACT_NODES", 10)
    experiment = Experiment(load(nx.disjoint_union_all([nx.path_graph(5)] * 9)))
    first = played("fourier", experiment, signal="noise")[1]
    assert first.at == 9 and "keeps the 9 eigenvectors of λ = 0." in first.panels[1]["caption"]
    assert "occurs 9 times" in played("eigenvectors", experiment)[1].panels[0]["caption"]


def test_the_two_bases_are_compared_by_their_own_runs_and_charts():
    experiment, scores, tilts = Experiment(nodes=200), [], []
    for stage in ("polynomial", "chebyshev"):
        items = played("derivation", experiment, stage=stage)
        frame, notes = (next(i for i in items if isinstance(i, kind)) for kind in (Frame, Notes))
        gain = frame.panels[0]["data"][2]["y"]
        tilts.append(gain[-1] / gain[0])
        scores.append(train(experiment.change(rule=stage)).score("validation"))
    _, powers, _, chebyshev, why = notes.notes[1].text
    assert [powers.text, chebyshev.text] == [f"{score:.0%}" for score in scores]
    assert all(f" {tilt:.3g} times" in why for tilt in tilts)
    assert scores[0] < scores[1] and tilts[0] > 1 > tilts[1] and "disadvantage" in why


def test_every_choice_in_a_menu_has_plain_words():
    for view in (VIEWS | depth.VIEWS).values():
        for knob in view.knobs.values():
            assert all(knob.words(choice) != choice for choice in knob.offered()), knob.label
