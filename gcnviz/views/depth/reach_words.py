"""The sentences of the Reach view. Each is read off the run's own numbers."""

import numpy as np

from gcnviz.analysis import smoothness
from gcnviz.analysis.resistance import Resistance
from gcnviz.drawing import Note
from gcnviz.graph import counted, joined
from gcnviz.nn.parts import NORMS
from gcnviz.runs.influence import Influence
from gcnviz.runs.run import LiveRun

FAINT = 1e-3
"""A change of a class score that moves no probability by a visible amount."""
EVEN = 0.1
"""How much of the influence may lie elsewhere than the nodes do, for the two to be called alike."""


def percent(share: float) -> str:
    """It never rounds a part to nothing, or to the whole."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.995 <= share < 1:
        return "over 99%"
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"


def reach_limit(run: LiveRun, *measured: Influence) -> int | None:
    """The hops that the network reaches, if it is known and no influence lies beyond them."""
    hops = run.network.reach()
    if hops is None or run.network.rule.layer.per_eigenvector:
        return None
    return None if any(each.outside or each.by_hop[hops + 1 :].any() for each in measured) else hops


def of_the_network(run: LiveRun, whole: Influence) -> Note:
    words = _by_distance(run, whole)
    if unmoved := int((whole.totals == 0).sum()):
        of = "" if len(whole.nodes) == run.graph.nodes else " sampled"
        nodes = f"{unmoved:,} of the {len(whole.nodes):,}{of} nodes"
        words.append(f"For {nodes}, the gradient of the class scores is zero.")
    if whole.totals.max() * abs(run.network.input).max() < FAINT:
        words.append(
            f"These are shares of a tiny total, {whole.totals.mean():.1g} for an average node: the "
            "class scores hardly depend on the input at all."
        )
    return Note(" ".join(words), "The network")


def _by_distance(run: LiveRun, whole: Influence) -> list[str]:
    shares, limit = whole.shares(run.graph), reach_limit(run, whole)
    if limit == 0:
        return ["It ignores the edges, so only a node's own features can influence it."]
    most = int(np.searchsorted(shares.cumsum(), 0.9))
    within = f", and {percent(1 - shares[most + 1 :].sum())} from within {counted(most, 'hop')}"
    itself = f"Overall, {percent(shares[0])} of the influence comes from the node itself"
    words = [f"{itself}{within if most else ''}."]
    if limit is not None and limit < len(shares) - 1:
        words.append(f"Nodes more than {counted(limit, 'hop')} away are out of reach.")
    if len(shares) > 3 and np.abs(shares - whole.counts / whole.counts.sum()).sum() / 2 < EVEN:
        words.append("The bars follow the dotted line, so a node's distance matters little.")
    return words


def of_the_node(run: LiveRun, own: Influence, resistance: Resistance | None) -> Note:
    node, label = int(own.nodes[0]), "The chosen node"
    name, limit = run.graph.node_title(node), reach_limit(run, own)
    hops = smoothness.reach(run.graph, node)
    reached = hops <= (run.graph.nodes if limit is None else limit)
    is_blank = abs(run.network.input[np.flatnonzero(reached)]).sum(axis=1) == 0
    if not own.by_hop.any():
        blank = f"No node within reach of {name} has any features. " * bool(is_blank.all())
        return Note(blank + own.why_none(run.graph), label)
    shares, size = own.sources[reached] / own.by_hop.sum(), int(reached.sum())
    if size == 1:
        return Note(f"No other node is within reach of {name}.", label)
    count = np.count_nonzero(shares)
    where = f"connected to {name}" if limit is None else f"within reach of {name}"
    if count == size:
        words = [f"All {size:,} nodes {where} have influence on it."]
    else:
        verb = "has" if count == 1 else "have"
        words = [f"Of the {size:,} nodes {where}, {count:,} {verb} influence on it."]
    if resistance and count > 1:
        values = resistance.values[reached]
        # Equal resistances must not be told apart by their rounding errors.
        if (far := values > np.median(values) * (1 + 1e-9)).any():
            kind = "resistance" if resistance.is_exact else "estimated resistance"
            those = f"the {int(far.sum()):,} of those {size:,} with the highest {kind}"
            words.append(f"Of that influence, {percent(shares[far].sum())} comes from {those}.")
    if count < size and limit is not None and run.network.model.trains:
        words.append("A node has no influence if its signal vanishes or meets only inactive units.")
        if is_blank.mean() > 0.5 and run.experiment["activation"] == "relu":
            words.append("A ReLU is inactive wherever all the features nearby are zero.")
    return Note(" ".join(words), label)


def of_the_method(run: LiveRun, whole: Influence) -> list[Note]:
    """What was held fixed or left out."""
    model, words = run.network.model, []
    norm = NORMS[model.parts_in_force(run.settings).get("norm", "none")]
    held = [norm.title] * norm.joins_nodes + ["the centring"] * run.settings.center
    if held and reach_limit(run, whole) is not None:
        words.append(
            f"The statistics of {joined(held)} are held fixed here. They are taken over all nodes, "
            "so through them every node has a further effect that is not counted."
        )
    if model.is_opaque:
        words.append("Your module is differentiated as it runs in evaluation mode.")
    if not model.trains:
        words.append("This model reads no features, so the influence is that of the known labels.")
    if whole.outside:
        share = percent(whole.outside / whole.totals.sum())
        words.append(f"Other components have {share} of the influence, and are left out.")
    return [Note(" ".join(words))] if words else []
