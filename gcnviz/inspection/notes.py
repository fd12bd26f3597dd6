"""What a reader of a table of layers must know about the pass that it was measured on."""

from collections.abc import Sequence

from gcnviz.inspection.batches import Nodes, several
from gcnviz.tracing.layer_finder import Trace


def of_pass(found: Trace, nodes: Sequence[Nodes]) -> list[str]:
    holding = {
        "The model goes on to sum or average its layers. Each row is a layer's own output, "
        "before that.": found.combines_layers,
        "The edges' weights are not used: the model's output does not depend on them.": (
            found.ignores_weights
        ),
        "Collapse is measured within each graph of a batch.": any(
            several(each.graph_of) for each in nodes
        ),
        "Some layers have no Dirichlet energy and no mean average distance, because their edges "
        "are unknown or come from other nodes, as in a sampled neighbourhood.": any(
            each.graph is None for each in nodes
        ),
    }
    return [note for note, holds in holding.items() if holds]
