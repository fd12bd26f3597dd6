"""A Design: the few settings that the search chooses, with their words and their complexity."""

from typing import Any, NamedTuple

from gcnviz.diagnosis.controls import SHORTCUTS
from gcnviz.experiment import Experiment
from gcnviz.graph import counted, joined
from gcnviz.nn.parts import PART_WORDS
from gcnviz.sweeps.advice.request import HELD

_WORDS = {**PART_WORDS, ("shortcuts", True): f"{SHORTCUTS:.0%} short cuts"}
_PARTS = ("norm", "skip", "root", "dense_ends", "shortcuts")


class Design(NamedTuple):
    """A stack of GCN layers with some parts, or without `edges` an MLP.

    >>> Design(8, norm="batch", skip="residual").words
    '8 layers with BatchNorm and a residual skip'
    """

    depth: int
    norm: str = "none"
    skip: str = "none"
    root: bool = False
    dense_ends: bool = False
    shortcuts: bool = False
    edges: bool = True

    @property
    def parts(self) -> dict[str, str]:
        """The words for each part that it has, by the part's setting."""
        pairs = ((name, getattr(self, name)) for name in _PARTS)
        return {name: _WORDS[name, value] for name, value in pairs if (name, value) in _WORDS}

    @property
    def complexity(self) -> int:
        """Each layer counts one, and so does each part. Ignoring the edges is simplest of all."""
        return self.depth + len(self.parts) if self.edges else 0

    @property
    def family(self) -> str:
        """What it is called at any depth."""
        return " + ".join(self.parts.values()) or ("plain GCN" if self.edges else "MLP, no edges")

    @property
    def words(self) -> str:
        layers = counted(self.depth, "layer")
        if not self.edges:
            return f"{layers} that ignore the edges (an MLP)"
        parts = list(map(self.part_in_words, self.parts)) or ["no norm", "no skip"]
        return f"{layers} with {joined(parts)}"

    def part_in_words(self, name: str) -> str:
        """As it stands in a sentence."""
        words = self.parts[name]
        return f"{'an' if words[0] in 'aeiou' else 'a'} {words}" if name == "skip" else words

    def change(self, **values: Any) -> "Design":
        """A copy, without a norm or a skip that none of its layers could take.

        >>> Design(8, "batch", "residual").change(depth=2).words
        '2 layers with BatchNorm'
        """
        changed = self._replace(**values)
        experiment = Experiment(depth=changed.depth, dense_ends=changed.dense_ends)
        return changed._replace(**_absent(*experiment.architecture.idle_parts(experiment.settings)))

    def without(self, part: str) -> "Design":
        return self.change(**_absent(part))

    def on(self, base: Experiment) -> Experiment:
        """The first seed's experiment."""
        values: dict[str, Any] = {name: getattr(self, name) for name in ("depth", *self.parts)}
        values |= {"shortcuts": SHORTCUTS} if self.shortcuts else {}
        return base.change(**values, rule=base.rule if self.edges else "mlp")


TWO_LAYERS, MLP = Design(2), Design(2, edges=False)


def starting_point(experiment: Experiment) -> Experiment:
    """The default GCN, with the experiment's graph and the other settings that are held."""
    return Experiment(**{name: getattr(experiment, name) for name in HELD}, data=experiment.data)


def _absent(*parts: str) -> dict[str, Any]:
    return {name: Design._field_defaults[name] for name in parts}
