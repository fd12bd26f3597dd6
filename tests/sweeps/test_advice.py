"""The search for advice, with a trainer that makes up its scores and a clock that it moves."""

from concurrent.futures import Future

import pytest

from gcnviz import Experiment, UserError
from gcnviz.runs.limits import price
from gcnviz.runs.result import Result
from gcnviz.sweeps.advice.designs import MLP, TWO_LAYERS, Design, starting_point
from gcnviz.sweeps.advice.search import Search
from gcnviz.sweeps.advice.wording import advice

BASE = Experiment("beacons")


class Trainer:
    """Each run takes `slowness` times its price, one after another."""

    count = 1

    def __init__(self, score, slowness=0.0, test=lambda _: 0.5):
        self.score, self.slowness, self.test = score, slowness, test
        self.now, self.queue = 0.0, []

    def submit(self, experiment, need, owner, steps):
        start = max([self.now, *(end for end, _, job in self.queue if not job.done())])
        end = start + self.slowness * price(experiment).seconds
        self.queue.append((end, experiment, job := Future()))
        return job

    def search(self, seconds=120, base=BASE):
        search = Search(base, seconds, self, recall=lambda _: None, clock=lambda: self.now)
        while not search.done:
            search.advance()
            self.now += 0.1
            for end, experiment, job in self.queue:
                if end <= self.now and not job.done():
                    job.set_result(self.result(experiment))
        return search.standings

    def result(self, experiment):
        score = self.score(experiment)
        if isinstance(score, str):
            return Result(error=score)
        return Result(validation=score, test=self.test(experiment))


def far_labels(e):
    """Six layers reach the labels. Past that only BatchNorm holds, and it gains a trifle."""
    if e.rule == "mlp" or e["depth"] < 6:
        return 0.25 + 0.05 * e["depth"] * (e.rule != "mlp")
    return 0.955 if e["norm"] == "batch" else 0.95 if e["depth"] <= 8 else 0.4


def test_the_simplest_of_equals_is_advised_whatever_the_test_scores_are():
    trainer = Trainer(far_labels, test=lambda e: 1 - far_labels(e))
    found = advice(trainer.search())
    assert (found.decision.chosen, found.decision.seeds) == (Design(6), 5)
    assert found.decision.best.norm == "batch" and found.cell.test.mean == pytest.approx(0.05)
    assert "with 2 layers it scores 35.0%" in found.reasons["Depth"]
    assert "with 12 layers it scores 40.0%" in found.reasons["Depth"]
    assert "no skip: with a residual skip added it scores 95.0%" in found.reasons["Parts"]
    assert "95.5%" in found.reasons["Choice"] and not found.caveats
    assert trainer.now < 30  # It stopped when it was done.


def test_a_lucky_first_seed_does_not_win_and_harmful_edges_are_ignored():
    def score(e):
        is_lucky = (e["depth"], e["norm"], e.seed) == (4, "batch", 0)
        return 0.99 if is_lucky else 0.97 if e.rule == "mlp" else 0.6

    found = advice(Trainer(score).search())
    assert found.decision.chosen == MLP and found.cell.experiment.rule == "mlp"
    assert "the two-layer GCN scores 60.0%" in found.reasons["Edges"]


@pytest.mark.parametrize(
    ("helps", "chosen"),
    [
        (lambda e: e["depth"] >= 24 and e["norm"] == "batch", Design(24, "batch")),
        (lambda e: e["depth"] >= 4 and e["shortcuts"], Design(4, shortcuts=True)),
    ],
)
def test_a_flat_curve_leads_to_more_layers_and_to_short_cuts(helps, chosen):
    assert Trainer(lambda e: 0.9 if helps(e) else 0.25).search().decision().chosen == chosen


@pytest.mark.parametrize("slowness", [6, 25])
def test_a_slow_machine_keeps_the_deadline_and_still_repeats_the_leaders(slowness):
    trainer = Trainer(far_labels, slowness)
    standings = trainer.search()
    found = advice(standings)
    assert trainer.now < 121 and found.decision.seeds >= 3
    assert found.decision.chosen.depth >= 4
    assert standings.left_out and any("no time" in each for each in found.caveats)


def test_a_slow_start_does_not_cost_the_networks_that_there_is_time_for_afterwards():
    class SlowAtFirst(Trainer):
        def submit(self, *run):
            self.slowness = 60 if len(self.queue) < 5 else 0
            return super().submit(*run)

    standings = SlowAtFirst(far_labels).search()
    assert not standings.left_out and standings.decision().chosen == Design(6)


def test_a_good_score_that_no_longer_rises_is_not_followed_to_32_layers():
    standings = Trainer(lambda e: 0.9 if e["depth"] >= 4 else 0.5).search()
    assert max(each.depth for each in standings.tried) == 8


def test_with_no_time_for_a_gcn_there_is_no_advice():
    trainer = Trainer(far_labels, slowness=5000)
    with pytest.raises(UserError, match="Allow more minutes"):
        advice(trainer.search(10))
    assert trainer.now < 11


def test_failed_runs_few_nodes_and_a_score_near_chance_are_owned_up_to():
    trainer = Trainer(lambda e: "No memory." if e["depth"] > 2 else 0.3 + 0.2 * (e.rule != "mlp"))
    caveats = " ".join(advice(trainer.search(base=Experiment("karate"))).caveats)
    assert all(words in caveats for words in ("No memory.", "uncertain", "guessing"))


def test_the_search_keeps_the_graph_and_the_width_but_not_the_network():
    given = Experiment(noise=2, hidden=8, seed=4, model="gcnii", depth=9, dropout=0.1)
    assert TWO_LAYERS.on(starting_point(given)).params == {"hidden": "8", "seed": "4", "noise": "2"}
