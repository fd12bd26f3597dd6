"""Well-known experiments by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlencode

from gcnviz.errors import UserError
from gcnviz.experiment.experiment import Experiment

PAPER_GRAPHS = ("citeseer", "cora", "pubmed", "nell")
PAPER_SEEDS = 100
# The rest of Kipf and Welling's protocol is the general defaults, and for NELL that graph's own.
PROTOCOL: Mapping[str, Any] = {"stopping": "paper"}


def paper_graphs(names: Sequence[str]) -> tuple[str, ...]:
    """The checked names, each once."""
    graphs = tuple(dict.fromkeys([names] if isinstance(names, str) else names))
    if wrong := [name for name in graphs or [""] if name not in PAPER_GRAPHS]:
        raise UserError(f"The paper's graphs are {', '.join(PAPER_GRAPHS)}, not {wrong[0][:40]!r}.")
    return graphs


@dataclass(frozen=True)
class Preset:
    title: str
    about: str
    link: str

    @property
    def experiment(self) -> Experiment:
        return Experiment.from_params(dict(parse_qsl(self.link)))


PRESETS: dict[str, Preset] = {
    "paper": Preset(
        "The paper's GCN",
        "Kipf and Welling's two layers of 16 units on Cora's public split. Training stops early "
        "as in their paper, and the last epoch is reported.",
        f"graph=cora&{urlencode(PROTOCOL)}",
    ),
    "pygcn": Preset(
        "pygcn's variant",
        "It has the Mean layer, a bias, uniform starting weights and weight decay on all "
        "parameters. pygcn itself differs in three ways. It has its own split (nodes 0-139, "
        "200-499 and 500-1499 of cora.content), it has no dropout on the input, and it reports the "
        "last epoch in place of the best one.",
        "graph=cora&rule=random-walk&bias=true&init=uniform&decay-on=all",
    ),
    "karate": Preset(
        "The paper's karate club demo",
        "Three tanh layers of 4, 4 and 2 units, then a classifier that ignores the graph. It "
        "learns four detected communities from one label each, and the two-unit layer is drawn "
        "directly.",
        "graph=karate&classes=detected&split=per-class&labels=1&depth=4&propagating=3&hidden=4&"
        "bottleneck=true&activation=tanh&dropout=0&weight-decay=0&epochs=300",
    ),
    "gat": Preset(
        "Graph attention on Cora",
        "Veličković et al.'s eight heads of 8 units and one output head, with ELU, and dropout on "
        "the attention too. It stops once the validation loss has not fallen for 100 epochs.",
        "graph=cora&rule=gat&hidden=8&activation=elu&bias=true&dropout=0.6&dropout-on=all&"
        "learning-rate=0.005&decay-on=all&epochs=1000&stopping=patience&patience=100",
    ),
    "deep-minesweeper": Preset(
        "Depth that helps, on Minesweeper",
        "Twelve layers of 64 units with BatchNorm and root weights, after Luo et al. (2024). "
        "Lower the depth, and the score falls. It takes a few minutes on a CPU.",
        "graph=minesweeper&depth=12&hidden=64&norm=batch&root=true&dense-ends=true&bias=true&"
        "dropout=0.2&dropout-on=all&weight-decay=0&epochs=400",
    ),
    "over-smoothing": Preset(
        "Over-smoothing alone",
        "32 layers with identity weights and ELU, so no signal vanishes and no unit dies. It still "
        "fails, even with a lower learning rate and more epochs. Set Layers that propagate to 2 "
        "and it recovers, so the cause is too much averaging.",
        "depth=32&init=identity&activation=elu",
    ),
}
