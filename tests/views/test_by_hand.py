"""The working on screen, checked as a student would: from the printed numbers alone."""

import re
from functools import cache
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from gcnviz import Experiment
from gcnviz.views.depth import VIEWS
from gcnviz.views.depth.by_hand import BY_HAND, DOZEN, MIXES, written


@cache
def frames(mix="mean", follow=2):
    return list(BY_HAND.reel(Experiment(), mix=mix, follow=follow, hops=0))[1:]


def worked_out(text):
    python = text.replace("−", "-").replace("÷", "/").replace("×", "*")
    return eval(re.sub(r"√(\d+|\(.*?\))", r"\1**0.5", python))


def test_the_first_hop_of_c_is_written_out():
    picture, working = frames()[0].panels
    assert picture["values"][:3] == ["−6", "−3", "3"]
    assert working["title"] == "C's next number:\n(3 − 6 − 3 − 6 − 9) ÷ 5 = −4.2"


@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("node", [0, 2, 9])  # These have two, four and three neighbours.
def test_every_working_adds_up_as_printed_to_the_next_pictures_number(mix, node):
    shown = frames(mix, node)
    for now, after in pairwise(shown):
        left, sign, right = re.split(" ([=≈]) ", now.panels[1]["title"].split("\n")[1])
        assert right == after.panels[0]["values"][node]
        assert abs(worked_out(left) - worked_out(right)) < 1e-9 + (0.005 if sign == "≈" else 0)


@pytest.mark.parametrize("mix", MIXES)
def test_the_numbers_are_those_of_the_textbook_formula(mix):
    graph = DOZEN.load_graph()
    loops = nx.to_numpy_array(nx.Graph(graph.adjacency)) + np.eye(12)
    counts, x = loops.sum(axis=1), graph.features[:, 0]
    divisors = {"mean": counts[:, None], "gcn": np.sqrt(np.outer(counts, counts)), "sum": 1}
    for frame in frames(mix):
        assert list(map(worked_out, frame.panels[0]["values"])) == pytest.approx(x, abs=0.00501)
        assert frame.panels[0]["limit"] == 9
        x = loops / divisors[mix] @ x


@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("node", [0, 2, 9])
def test_the_messages_of_a_hop_add_up_to_the_next_pictures_number(mix, node):
    shown = frames(mix, node)[:4]
    for now, after in pairwise(shown):
        (moving,) = now.panels[1]["mixes"]
        for sender in moving.senders:
            assert worked_out(f"1 {sender.written}") == pytest.approx(sender.coefficient)
        total = sum(sender.coefficient * sender.strip.values for sender in moving.senders)
        assert written(*total) == moving.total.text == after.panels[0]["values"][node]
    assert len({frame.panels[1]["story"] for frame in shown}) == len(shown)  # Each hop plays.


def test_the_caption_follows_the_numbers():
    first, second, *_, last = (frame.panels[0]["caption"] for frame in frames())
    assert "from −9 to 9" in first and first.endswith("except C and J.")
    assert second.endswith("the right six positive.")
    assert "from 0.27 to 0.38. All have one sign" in last


def test_the_button_steps_one_hop_until_the_last():
    assert [frame.at for frame in frames("sum")] == list(range(6))
    assert frames("sum")[0].button["action"] == {"step": 1}
    assert frames("sum")[-1].button is None


def test_numbers_are_rounded_as_at_school():
    assert list(map(written, (3.125, -3.125, -0.001, 120.0))) == ["3.13", "−3.13", "0", "120"]


def test_it_comes_last_and_ignores_the_sidebar():
    assert list(VIEWS)[-1] == "by-hand"
    assert not BY_HAND.uses({})
