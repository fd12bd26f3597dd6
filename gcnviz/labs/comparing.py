"""Calling a student's function, and comparing its result with the right one and with mistakes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from gcnviz.data import synthetic
from gcnviz.experiment import Experiment
from gcnviz.graph import Graph
from gcnviz.labs.verdict import Answer, Wrong
from gcnviz.nn.layers import Slot

# Degrees differ here, as on a regular graph most ways to normalise agree. The connected graph
# comes first, since there each mistake gives finite numbers that tell it from the others.
DOZEN = synthetic.dozen()
GRAPHS = {
    "On the dozen graph": DOZEN,
    "With a 13th node that has no edges": Graph.from_edges("", 13, *DOZEN.adjacency.nonzero()),
}
RING = synthetic.ring(200)
# No two sizes are equal, so a weight's shape says what it is and which way round it is stored.
INPUTS, OUTPUTS = 5, 3


def edges_of(graph: Graph) -> Tensor:
    """`edge_index`: (2, edges), with a column (source, target) for each direction of each edge."""
    return torch.tensor(np.array(graph.adjacency.nonzero())).long()


def matrix_of(graph: Graph) -> Tensor:
    return torch.tensor(graph.adjacency.toarray()).float()


@torch.no_grad()
def product_layer(
    graph: Graph, x: Tensor, weights: Mapping[str, Tensor], **settings: Any
) -> Tensor:
    """The output of the layer that gcnviz itself trains, given these weights."""
    chosen = Experiment(**settings).settings
    rule, (inputs, outputs) = chosen.propagation, weights["W0"].shape
    layer = rule.layer(Slot(inputs, outputs, graph.nodes), chosen, torch.zeros)
    layer.load_state_dict(weights)
    return layer(rule.layer.placed(rule.operator(graph, chosen), chosen, x.device), x)


def result(answer: Answer, *arguments: Any) -> Tensor:
    """What the answer returns, as a dense tensor. It must leave its arguments as they were."""
    copies = [each.clone() if isinstance(each, Tensor) else each for each in arguments]
    found = answer(*copies)
    if found is None:
        raise Wrong("It returns nothing. Is a `return` missing?")
    if isinstance(found, int | float | np.floating):
        found = torch.tensor(found)
    if not isinstance(found, Tensor):
        raise Wrong(f"It returns a value of type {type(found).__name__}, and not a torch tensor.")
    for copy, original in zip(copies, arguments, strict=True):
        if isinstance(original, Tensor) and not torch.equal(copy, original):
            raise Wrong(
                "It changes one of its arguments in place, which spoils that tensor for whoever "
                "passed it. Make a new tensor."
            )
    return found.to_dense().float()


def agree(one: Tensor, other: Tensor) -> bool:
    return one.shape == other.shape and torch.allclose(one, other, 1e-4, 1e-4, equal_nan=True)


def compare(
    found: Tensor, right: Tensor, case: str, mistakes: Mapping[str, Tensor], if_nan: str = ""
) -> None:
    """Raise unless `found` is right. `mistakes` holds what each typical mistake would compute."""
    if agree(found, right):
        return
    for message, mistaken in mistakes.items():
        if agree(found, mistaken):
            raise Wrong(message)
    if found.shape != right.shape:
        raise Wrong(f"{case}, the shape is {tuple(found.shape)}, not {tuple(right.shape)}.")
    broken = ~found.isfinite()
    place = (broken if broken.any() else ~found.isclose(right, 1e-4, 1e-4)).nonzero()[0].tolist()
    entry = f"entry {place}" if place else "the result"
    values = f"{case}, {entry} is {found[*place].item():.5g}, not {right[*place].item():.5g}."
    raise Wrong(f"{values} {if_nan if broken.any() else 'That is the first difference.'}".strip())


def require_gradient(answer: Answer, first: Tensor, *others: Any) -> None:
    """Raise unless training could pass a gradient back through `answer`, to its first argument."""
    first = first.clone().requires_grad_()
    found = answer(first, *others)
    if found.requires_grad:
        found.sum().backward()
    if first.grad is None:
        raise Wrong(
            "The numbers are right, but no gradient passes back through them, so nothing before "
            "this step could learn. Look for `.item()`, `.detach()`, `.data` or `torch.tensor`."
        )


def require_sparse(answer: Answer, *arguments: Any) -> None:
    """Raise unless it works on all the edges at once. The arguments are those for `RING`."""
    with _Work() as work:
        answer(*arguments)
    if work.largest >= RING.nodes**2:
        raise Wrong("The numbers are right, but it makes a dense matrix of nodes × nodes.")
    if work.calls >= RING.nodes:
        raise Wrong(
            "The numbers are right, but it loops over the nodes or the edges in Python, which is "
            "too slow to train with. Index with whole tensors."
        )


class _Work(TorchFunctionMode):
    """Counts the calls of torch in a `with` block, and the entries of its largest dense tensor."""

    calls = largest = 0

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        made = func(*args, **(kwargs or {}))
        self.calls += 1
        if isinstance(made, Tensor) and made.layout is torch.strided:
            self.largest = max(self.largest, made.numel())
        return made
