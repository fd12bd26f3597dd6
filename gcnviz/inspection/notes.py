"""What a reader of a table of layers must know about the pass that it was measured on."""

from collections.abc import Iterable, Sequence

from gcnviz.analysis.nodes import Nodes
from gcnviz.tracing.layer_finder import Trace


def is_batch(nodes: Iterable[Nodes]) -> bool:
    return any(each.is_batch for each in nodes)


def of_pass(found: Trace, nodes: Sequence[Nodes]) -> list[str]:
    holding = {
        "The model goes on to sum or average its layers. Each row is a layer's own output, "
        "before that.": found.combines_layers,
        "The edges' weights are not used: the model's output does not depend on them.": (
            found.ignores_weights
        ),
        "Collapse is measured within each graph of a batch.": is_batch(nodes),
        "Some layers have no Dirichlet energy and no mean average distance, because their edges "
        "are unknown or come from other nodes, as in a sampled neighbourhood.": any(
            each.adjacency is None for each in nodes
        ),
    }
    return [note for note, holds in holding.items() if holds]


def of_no_pass(saw_no_layer: bool) -> str:
    if saw_no_layer:
        return "Nothing was measured, because no layer of the model was seen to use the edges."
    return (
        "Nothing was measured, because this model was never called in training mode with "
        "gradients. A copy of it, or a compiled one, is not seen."
    )
