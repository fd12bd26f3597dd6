"""Examining a student's torch module, whatever names it gives to its parts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from gcnviz.api import Run, train
from gcnviz.experiment import Experiment
from gcnviz.graph import Graph
from gcnviz.labs.comparing import INPUTS, OUTPUTS, agree, edges_of, result
from gcnviz.labs.verdict import Answer, Wrong

EXPERIMENT = Experiment("communities", nodes=400, labels=20, epochs=50, device="cpu")
"""What the labs train: small enough to take about a second, and on the CPU so that an answer need
not mind devices."""
PASS_MARK = 0.75
"""The share of the score of gcnviz's own network that a student's must reach. It leaves room for
luck, and is more than the features give without the edges."""
NEAR_MISS = 0.1


def built(build: Answer, *sizes: int) -> nn.Module:
    """The student's module, ready to evaluate, once it is known that training can find it all."""
    if isinstance(build, nn.Module):
        raise Wrong("Give the check your class or function itself, and not a module made by it.")
    with _empty_as_nan():
        module = build(*sizes)
    if not isinstance(module, nn.Module):
        raise Wrong(f"It gives a value of type {type(module).__name__}, and not an `nn.Module`.")
    known = set(module.modules())
    for part in module.modules():
        for name, value in vars(part).items():
            members = value if isinstance(value, list | tuple) else ()
            if any(isinstance(each, nn.Module) and each not in known for each in members):
                raise Wrong(
                    f"`self.{name}` is a plain list, so torch does not see the layers in it, and "
                    "would never train them. Look up `nn.ModuleList`."
                )
    for name, parameter in module.named_parameters():
        if not nn.parameter.is_lazy(parameter) and parameter.isnan().any():
            raise Wrong(
                f"`{name}` is never given its first values. `torch.empty` holds whatever was in "
                "memory before. Look up `nn.init`."
            )
    return module.eval()


@contextmanager
def _empty_as_nan() -> Iterator[None]:
    """In its deterministic mode, torch fills new memory with NaN."""
    before = torch.get_deterministic_debug_mode()
    torch.set_deterministic_debug_mode("warn")
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(before)


def parameters(layer: nn.Module, sizes: Mapping[str, int]) -> list[list[nn.Parameter]]:
    """Give a layer random weights, and sort them by what they stand for, whatever their names.

    `sizes` has the number of entries of each thing. The first is the matrix W, and only the
    others may be kept in two halves.
    """
    rest, found = list(layer.parameters()), []
    for what, size in sizes.items():
        whole = [each for each in rest if each.numel() == size][:1]
        parts = whole or [each for each in rest if 2 * each.numel() == size]
        if sum(each.numel() for each in parts) != size:
            for name, value in vars(layer).items():
                if isinstance(value, Tensor) and value.numel() in (size, size / 2):
                    raise Wrong(
                        f"`self.{name}` is a plain tensor and no `nn.Parameter`, so training "
                        "would never change it."
                    )
            raise Wrong(
                f"With {INPUTS} inputs and {OUTPUTS} outputs, {what} has {size} entries. The layer "
                "has no parameter of that size."
            )
        rest = [each for each in rest if not any(each is part for part in parts)]
        found.append(parts)
    if rest:
        raise Wrong(f"It has a parameter of shape {tuple(rest[0].shape)} that the formula lacks.")
    if found[0][0].unique().numel() == 1:
        raise Wrong("All entries of W start equal, so its units would all learn the same thing.")
    randomise(layer)
    return found


@torch.no_grad()
def randomise(module: nn.Module, size: float = 0.5) -> None:
    """Move every parameter at random, so that none hides a mistake by starting at zero."""
    for parameter in module.parameters():
        parameter.add_(size * torch.randn_like(parameter))


def upright(matrix: Tensor, rows: int) -> Tensor:
    """A weight with this many rows. `nn.Linear` keeps its own transposed."""
    return matrix.detach().T if matrix.shape[1:] == (rows,) else matrix.detach().reshape(rows, -1)


def require_gradients(module: nn.Module, output: Tensor) -> None:
    if output.requires_grad:
        output.sum().backward()
    for name, parameter in module.named_parameters():
        if parameter.grad is None:
            raise Wrong(
                f"No gradient reaches `{name}`, so it would never learn. Either it is not used, or "
                "something such as `.data` or `.detach()` cuts it off."
            )


def require_stack(build: Answer) -> None:
    """Raise unless `build(features, classes, depth)` is graph layers with activations between."""
    # A path, and a last node that has no edges. There even attention is linear.
    graph, classes = Graph.from_edges("", 9, range(7), range(1, 8)), 7
    x, edges = torch.randn(graph.nodes, INPUTS), edges_of(graph)
    for depth in (2, 3, 1):
        network = built(build, INPUTS, classes, depth)
        randomise(network, 0.1)
        scores = result(network, x, edges)
        if scores.shape != (graph.nodes, classes):
            raise Wrong(
                f"At depth {depth}, with {graph.nodes} nodes and {classes} classes, the output has "
                f"the shape {tuple(scores.shape)}. It needs a score for each node and class."
            )
        if not agree(scores, network(x, edges)):
            raise Wrong(
                "The same input gives two outputs. Is dropout still on outside training, or are "
                "weights drawn anew in `forward`?"
            )
        if (scores >= 0).all() and agree(scores.sum(dim=1), torch.ones(graph.nodes)):
            raise Wrong("It ends with a softmax. The loss applies one, so return raw scores.")
        if depth > 1 and is_linear(network, x, edges, node=-1):
            raise Wrong("There is no activation between the layers.")
        require_gradients(network, scores)
        # On a path, the nodes that the first one's scores depend on are those within its reach.
        watched = x.clone().requires_grad_()
        (gradient,) = torch.autograd.grad(network(watched, edges)[0].square().sum(), watched)
        if (reach := int(gradient[1:].any(dim=1).sum())) != depth:
            raise Wrong(
                f"At depth {depth}, a node hears from those up to {reach} hops away. Each graph "
                "layer is one hop, and `depth` counts them all, the last one too."
            )
        randomise(network, 3)
        if (network(x, edges) >= -1).all():
            raise Wrong("An activation follows the last layer, and cuts off the negative scores.")


def is_linear(network: nn.Module, x: Tensor, edges: Tensor, node: int) -> bool:
    """Whether one node's output for zero features lies half way between those for x and −x."""
    low, middle, high = (network(scale * x, edges)[node] for scale in (-3, 0, 3))
    return agree(low + high, 2 * middle)


def trial(experiment: Experiment, reference: Experiment) -> tuple[Run, bool, str]:
    """A run, whether it reaches the pass mark on the validation nodes, and that in words.

    A near miss may be bad luck with the first weights, so it gets up to two more seeds.
    """
    for seed in range(3):
        run = train(experiment.change(seed=seed))
        own, other = (
            each.score("validation") for each in (run, train(reference.change(seed=seed)))
        )
        mark = PASS_MARK * other
        if not mark - NEAR_MISS < own < mark:
            break
    words = (
        f"Trained, it scores {own:.0%} on the validation nodes. Two of gcnviz's own layers score "
        f"{other:.0%}, and the pass mark is {mark:.0%}."
    )
    if not run.history:
        words = "Its numbers overflow before the first epoch, so it has no score."
    return run, own >= mark, words


def require_score(build: Answer, reference: Experiment) -> str:
    _, passes, words = trial(EXPERIMENT.change(model=build), reference)
    if not passes:
        raise Wrong(f"{words} Its form is right, so look at its width and how its weights start.")
    return words
