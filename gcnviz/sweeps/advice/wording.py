"""A search's answer in words. Its reasons cite only validation scores that were measured."""

from typing import NamedTuple

from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.graph import capitalised, counted, joined
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.runs.limits import duration, price
from gcnviz.runs.statistics import Cell, interval
from gcnviz.sweeps.advice.designs import MLP, TWO_LAYERS, Design
from gcnviz.sweeps.advice.rounds import controls
from gcnviz.sweeps.advice.standings import SEEDS, Decision, Standings

FEW_NODES = 100
_MOST_NAMED = 3
_MEANINGS = {
    "root": "Root weights give a node's own features a separate weight matrix.",
    "dense_ends": "Dense ends are a layer without edges before the graph layers, and one after.",
    "shortcuts": "Short cuts are extra edges, drawn at random.",
}


class Advice(NamedTuple):
    """`cell` is the chosen network's runs, whose test score is the only one that is reported.

    `reasons` has a short paragraph under each heading.
    """

    decision: Decision
    cell: Cell
    scores: str
    reasons: dict[str, str]
    caveats: list[str]

    @property
    def headline(self) -> str:
        chosen = self.decision.chosen
        absent = [name for name in ("norm", "skip") if chosen.parts and name not in chosen.parts]
        return f"Use {chosen.words}" + (f", and no {' or '.join(absent)}." if absent else ".")


def advice(s: Standings) -> Advice:
    """Raises UserError if the search found nothing to advise."""
    if (decision := s.decision()) is None:
        raise UserError(no_advice(s))
    cell, metric = s.cell(decision.chosen, decision.seeds), s.base["metric"]
    over = f"Over {decision.seeds} seeds, its mean" if decision.seeds > 1 else "With one seed, its"
    scores = (
        f"{over} validation {METRIC_NAMES[metric]} is "
        f"{_shown(s, s.mean(decision.chosen, decision.seeds))}. Its test score, which played "
        f"no part in the choice, is {interval(cell.test, metric)}"
        f"{' (a 95% interval over the seeds)' if cell.test and cell.test.has_interval else ''}."
    )
    return Advice(decision, cell, scores, _Reasons(s, decision).by_heading(), _caveats(s, decision))


def held_fixed(base: Experiment) -> str:
    return (
        f"Every network has {counted(base['hidden'], 'unit')} in each hidden layer, and trains "
        f"for {counted(base['epochs'], 'epoch')}."
    )


def standing(s: Standings, decision: Decision, design: Design) -> str:
    """How one of the decision's rivals fares in it."""
    if design == decision.chosen:
        return "recommended"
    lead = s.lead(decision.best, design, decision.seeds)
    return "about as good" if lead <= decision.margin else "behind"


class _Reasons:
    def __init__(self, s: Standings, decision: Decision) -> None:
        self.s, self.decision, self.chosen = s, decision, decision.chosen

    def by_heading(self) -> dict[str, str]:
        groups = controls(self.chosen)
        sentences = {
            "Depth": self._depths(groups.get("depth", [])),
            "Parts": [self._part(each) for each in groups.get("parts", ())],
            "Edges": self._edges(),
            "Choice": [self._choice()],
        }
        texts = {heading: " ".join(filter(None, each)) for heading, each in sentences.items()}
        return {heading: text for heading, text in texts.items() if text}

    def _depths(self, others: list[Design]) -> list[str]:
        """If there was no time for the chosen network at two layers, another stands in."""
        sentences = list(map(self._depth, others))
        if others and others[0].depth == 2 and not sentences[0]:
            shallow = [each for each in self.s.ranked() if each.depth == 2 and each.edges]
            subject = "the best two-layer network that was tried"
            sentences[:1] = (self._versus(each, subject) for each in shallow[:1])
        return sentences

    def _depth(self, other: Design) -> str:
        subject = f"with {counted(other.depth, 'layer')}{self._lost(other, 'depth')} it"
        if other.depth > self.chosen.depth:
            return self._versus(other, subject, "More layers harm it", "It needs no more layers")
        return self._versus(other, subject, "Two layers are too few")

    def _part(self, other: Design) -> str:
        if added := other.parts.keys() - self.chosen.parts.keys():
            (part,) = added
            subject = f"with {other.part_in_words(part)} added it"
            return self._versus(other, subject, otherwise=f"It needs no {part}")
        part = next(name for name in self.chosen.parts if self.chosen.without(name) == other)
        words = self.chosen.part_in_words(part)
        without = self._versus(other, f"without {words}{self._lost(other, part)} it")
        return f"{_MEANINGS.get(part, '')} {without}".strip()

    def _lost(self, other: Design, changed: str) -> str:
        """Fewer layers can leave no place for a norm or a skip."""
        lost = [name for name in self.chosen.parts if name not in (*other.parts, changed)]
        return f", and so no place for a {' or a '.join(lost)}," if lost else ""

    def _edges(self) -> list[str]:
        if self.chosen.edges:
            return [self._versus(MLP, "an MLP, which ignores the edges,", "The graph helps")]
        sentences = [self._versus(TWO_LAYERS, "the two-layer GCN", "The edges harm a plain GCN")]
        best = next((each for each in self.decision.rivals if each.edges), TWO_LAYERS)
        if best not in (TWO_LAYERS, self.decision.best):
            subject = f"the best network that uses the edges, {best.words},"
            sentences.append(self._versus(best, subject))
        return sentences

    def _choice(self) -> str:
        d = self.decision
        among = counted(len(d.rivals), "network")
        among = f"the {among} that ran with {d.seeds} seeds" if d.seeds > 1 else f"the {among}"
        if len(d.rivals) == 1:
            return ""
        if d.best == d.chosen:
            return f"Of {among}, none scores higher."
        is_auc = self.s.base["metric"] == "roc-auc"
        margin = f"{d.margin:.3f}" if is_auc else f"{100 * d.margin:.1f} points"
        return (
            f"The highest score of {among} is {_shown(self.s, self.s.mean(d.best, d.seeds))}, for "
            f"{d.best.words}. The recommended one is the simplest within one standard error of "
            f"that, which is {margin}."
        )

    def _versus(self, other: Design, subject: str, verdict: str = "", otherwise: str = "") -> str:
        """`subject` scores so much. The `verdict` opens the sentence if that is clearly less.

        Failing that, `otherwise` opens it, if `other` ran with all the seeds and was not chosen.
        """
        s, d = self.s, self.decision
        if not (seeds := min(s.seeds(other), d.seeds)):
            return ""
        text = f"{subject} scores {_shown(s, s.mean(other, seeds))}"
        if seeds < d.seeds:
            which = f"{seeds} seeds" if seeds > 1 else "seed"
            own = _shown(s, s.mean(self.chosen, seeds))
            text += f" on the first {which}, on which the recommended network scores {own}"
        if verdict and seeds > 1 and s.lead(self.chosen, other, seeds) > 2 * self._noise(other):
            return f"{verdict}: {text}."
        if otherwise and seeds == d.seeds > 1:
            return f"{otherwise}: {text}."
        return f"{capitalised(text)}."

    def _noise(self, other: Design) -> float:
        seeds = min(self.s.seeds(other), self.decision.seeds)
        return max(self.s.standard_error(each, seeds) for each in (self.chosen, other))


def _caveats(s: Standings, d: Decision) -> list[str]:
    sentences, guess = [], s.guess(d.seeds)
    # The best epoch of the best network beats guessing a little even on random labels.
    if s.mean(d.chosen, d.seeds) - guess <= 3 * s.standard_error(d.chosen, d.seeds):
        sentences.append(
            f"The validation score is not clearly above the {_shown(s, guess)} that comes from "
            "always guessing the commonest class."
        )
    if s.validation_nodes < FEW_NODES:
        nodes = counted(s.validation_nodes, "validation node")
        sentences.append(f"With only {nodes} in a run, the choice is uncertain.")
    if d.seeds < SEEDS:
        seeds = f"{d.seeds} of the {SEEDS} seeds" if d.seeds > 1 else "one seed"
        sentences.append(f"The best networks could only be compared over {seeds}.")
    if s.untried:
        sentences.append(f"There was no time to try {_named(s.untried)}.")
    elif s.left_out and d.seeds == SEEDS:
        sentences.append("There was no time to repeat every comparison with all the seeds.")
    if errors := s.errors:
        sentences.append(f"Runs failed for {_named(list(errors))}. {next(iter(errors.values()))}")
    return sentences


def _named(designs: list[Design]) -> str:
    if len(designs) == 1:
        return designs[0].words
    if len(designs) > _MOST_NAMED:
        depths = joined([str(depth) for depth in sorted({each.depth for each in designs})])
        return f"{len(designs)} networks, with {depths} layers"
    return f"{len(designs)} networks: {'; '.join(each.words for each in designs)}"


def no_advice(s: Standings) -> str:
    """Why a search has no decision."""
    return s.errors.get(TWO_LAYERS) or (
        "The time was too short to train even a two-layer GCN, so there is no advice. By its "
        f"size, that run takes about {duration(price(s.base).seconds)} on an idle core, and a "
        "search needs dozens of runs after its start-up. Allow more minutes, or use fewer epochs."
    )


def _shown(s: Standings, score: float) -> str:
    return show_score(score, s.base["metric"], 1)
