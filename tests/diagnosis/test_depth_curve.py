"""Which depths are tried, on made-up curves whose every score is known."""

import numpy as np
import pytest

from gcnviz.diagnosis.depth_curve import STOPS, DepthCurve
from tests.diagnosis.test_findings import trial


def explored(scores, depth):
    """The curve once no telling depth is left. `scores` has one for each of the slider's depths."""
    trials = {stop: trial(score, stop) for stop, score in zip(STOPS, scores, strict=True)}
    tried = {depth}
    while True:
        curve = DepthCurve(trials[depth], [trials[d] for d in tried - {depth}], guess=0.2)
        if not (more := [d for d in curve.telling_depths() if d not in tried]):
            return curve
        tried.add(more[0])


def test_a_curve_that_starts_high_needs_only_the_shallow_depths():
    curve = explored([0.8, 0.96, 0.95, 0.93, 0.8, 0.7, 0.4, 0.2, 0.2, 0.2, 0.2, 0.2], depth=2)
    assert [each.depth for each in curve.trials] == [1, 2, 3, 4]


@pytest.mark.parametrize("peak", STOPS[1:])
def test_a_single_depth_that_works_is_found_wherever_it_lies(peak):
    assert explored([1.0 if stop == peak else 0.2 for stop in STOPS], depth=2).best.depth == peak


def test_a_curve_with_one_hump_is_climbed_to_its_top_from_any_depth():
    random = np.random.default_rng(0)
    for _ in range(50):
        top, width, height = random.uniform([0, 1.5, 0.3], [8, 5, 0.8])
        scores = 0.2 + height * np.exp(-(((np.arange(len(STOPS)) - top) / width) ** 2))
        curve = explored(scores, depth=int(random.choice(STOPS)))
        assert curve.best.score > scores.max() - curve.best.gap


def test_a_run_in_a_dip_is_compared_with_fewer_layers_if_those_do_as_well():
    curve = DepthCurve(trial(0.5, 8), [trial(0.88, 2), trial(0.9, 32)], guess=0.2)
    assert (curve.best.depth, curve.rival.depth) == (32, 2)
