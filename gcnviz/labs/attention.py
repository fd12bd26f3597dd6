"""The checks of lab 3, in which a student writes graph attention."""

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, leaky_relu

from gcnviz.labs import comparing, modules
from gcnviz.labs.comparing import GRAPHS, INPUTS, OUTPUTS, compare, edges_of, matrix_of, result
from gcnviz.labs.modules import EXPERIMENT
from gcnviz.labs.verdict import Answer, Wrong, check
from gcnviz.nn.attention import SLOPE

HEADS = 4
_NO_LOOP = "With no self-loop, a node that has no neighbours has nothing to attend to."
_OVERFLOW = (
    "It is right for small scores, but not for scores in the hundreds. The exponential overflows, "
    "or all of a node's terms round to zero. Shifting one node's scores by the same amount leaves "
    "its softmax as it is."
)


@check
def scores(answer: Answer) -> str:
    z, a = torch.randn(12, OUTPUTS), torch.randn(2, OUTPUTS)
    unpaired = "There is one score for each node, and not for each pair. Give i and j an axis each."
    mistakes = _mistaken_scores(z, a) | {unpaired: _scores(z, a).diag()}
    compare(result(answer, z, a), _scores(z, a), "With 12 nodes", mistakes)
    comparing.require_gradient(answer, z, a)
    return "Entry [i, j] says how much node i wants to hear node j."


@check
def shares(answer: Answer) -> str:
    for case, graph in GRAPHS.items():
        A, e = matrix_of(graph), torch.randn(graph.nodes, graph.nodes)
        compare(result(answer, e, A), _shares(e, A), case, _mistaken_shares(e, A), _NO_LOOP)
    if not comparing.agree(result(answer, 300 * e, A), _shares(300 * e, A)):
        raise Wrong(f"{_OVERFLOW} Only a score of −∞ is sure to get no share.")
    comparing.require_gradient(answer, e, A)
    return "Each row sums to 1, over the node and its neighbours."


@check
def edge_softmax(answer: Answer) -> str:
    for case, graph in GRAPHS.items():
        A, e = matrix_of(graph), torch.randn(graph.nodes, graph.nodes)
        looped = A + torch.eye(graph.nodes)
        edges = looped.nonzero()[torch.randperm(int(looped.sum()))].T
        source, target = edges
        listed = e[target, source]
        mistakes = {
            "Source and target are swapped: the shares that leave a node sum to 1, and not those "
            "that arrive.": _shares(e.T, A)[source, target],
            "It is one softmax over all the edges. Each target needs its own.": listed.softmax(0),
            "The scores are divided by their sum, with no exponential.": (
                listed / (e * looped).sum(dim=1)[target]
            ),
            "The sums are made for the targets, but looked up by the sources.": (
                listed.exp() / (e.exp() * looped).sum(dim=1)[source]
            ),
        }
        right = _shares(e, A)[target, source]
        compare(result(answer, listed, edges, graph.nodes), right, case, mistakes)
    shifted = listed + torch.linspace(-300, 300, graph.nodes)[target]
    if not comparing.agree(result(answer, shifted, edges, graph.nodes), right):
        raise Wrong(_OVERFLOW)
    comparing.require_gradient(answer, listed, edges, graph.nodes)
    ring = edges_of(comparing.RING)
    comparing.require_sparse(answer, torch.randn(ring.shape[1]), ring, comparing.RING.nodes)
    return "The shares that arrive at each node sum to 1."


@check
def layer(answer: Answer) -> str:
    for case, graph in GRAPHS.items():
        module = modules.built(answer, INPUTS, OUTPUTS)
        (weight,), parts = modules.parameters(module, {"W": INPUTS * OUTPUTS, "a": 2 * OUTPUTS})
        W = modules.upright(weight, INPUTS)
        if len(parts) == 2:
            halves = torch.stack([part.detach().ravel() for part in parts])
        else:
            halves = modules.upright(parts[0], 2)
        A, x = matrix_of(graph), torch.randn(graph.nodes, INPUTS)
        found = result(module, x, edges_of(graph))
        mistakes: dict[str, Tensor] = {}
        # Both halves of a are learned, so either may be the one for the node that listens.
        for a in (halves.flip(0), halves):
            right = comparing.product_layer(graph, x, {"W0": W, "a": a[None]}, rule="gat", heads=1)
            if comparing.agree(found, right):
                break
            outputs = _mistaken_layers(x @ W, a, A).items()
            mistakes |= {
                message: wrong for message, wrong in outputs if comparing.agree(found, wrong)
            }
        compare(found, right, case, mistakes, _NO_LOOP)
        modules.require_gradients(module, found)
    return "Given the same weights, your layer and gcnviz's own give the same output."


@check
def heads(answer: Answer) -> str:
    for case, graph in GRAPHS.items():
        module = modules.built(answer, INPUTS, OUTPUTS, HEADS)
        size = (INPUTS + 2) * OUTPUTS
        if _size(module) == size:
            raise Wrong("All heads are one and the same layer. Each needs weights of its own.")
        parts = [part for part in module.modules() if _size(part) == size]
        if _size(module) != HEADS * size or len(parts) < HEADS:
            raise Wrong(f"Asked for {HEADS} heads, it should hold {HEADS} layers of exercise 4.")
        x, edges = torch.randn(graph.nodes, INPUTS), edges_of(graph)
        modules.randomise(module)
        each = torch.stack([result(part, x, edges) for part in parts]).detach()
        mistakes = {
            "The heads are averaged. Here they stand side by side.": each.mean(dim=0),
            "The heads are added up. Here they stand side by side.": each.sum(dim=0),
            "The heads are joined along the nodes' axis, and not the units'.": each.flatten(0, 1),
            "The heads have an axis of their own. A node should have one long row.": each,
            "Reshaping has mixed the rows of different nodes.": each.reshape(graph.nodes, -1),
        }
        found = result(module, x, edges)
        compare(found, torch.cat([*each], dim=1), case, mistakes)
        modules.require_gradients(module, found)
    return "Each head has its own weights, and its own columns of the output."


@check
def network(answer: Answer) -> str:
    modules.require_stack(answer)
    single = modules.built(answer, INPUTS, OUTPUTS, 1)
    modules.randomise(single)
    # One layer has no activation, so only attention can bend its output.
    if modules.is_linear(single, torch.randn(12, INPUTS), edges_of(comparing.DOZEN), node=2):
        raise Wrong("Its last layer mixes by fixed shares. It should attend too.")
    reference = EXPERIMENT.change(rule="gat", heads=HEADS, hidden=8, activation="elu")
    return modules.require_score(answer, reference)


def _size(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


def _scores(z: Tensor, a: Tensor, slope: float = SLOPE) -> Tensor:
    own, other = a @ z.T
    return leaky_relu(own[:, None] + other, slope)


def _mistaken_scores(z: Tensor, a: Tensor) -> dict[str, Tensor]:
    own, other = a @ z.T
    return {
        "Source and target are swapped: a's first row is for the node that listens, i, and its "
        "second for the node that is heard, j.": _scores(z, a).T,
        "The LeakyReLU is missing.": _scores(z, a, 1),
        f"The LeakyReLU has torch's default slope of 0.01, and not {SLOPE}.": _scores(z, a, 0.01),
        "Negative scores are cut to zero. That is a ReLU, and not a leaky one.": _scores(z, a, 0),
        "The LeakyReLU acts on each part alone, and not on their sum.": (
            leaky_relu(own, SLOPE)[:, None] + leaky_relu(other, SLOPE)
        ),
        "The two parts are multiplied, and not added.": leaky_relu(own[:, None] * other, SLOPE),
    }


def _shares(e: Tensor, A: Tensor, loops: bool = True) -> Tensor:
    return e.masked_fill(A + loops * torch.eye(len(A)) == 0, -torch.inf).softmax(dim=1)


def _mistaken_shares(e: Tensor, A: Tensor) -> dict[str, Tensor]:
    looped = A + torch.eye(len(A))
    zeroed = "Strangers get a score of 0, but exp(0) is 1, so they still get a share."
    return {
        "The shares that leave a node sum to 1, and not those that it hears. The softmax runs over "
        "the wrong axis, or the wrong end of the edges.": _shares(e.T, A).T,
        zeroed: (e * looped).softmax(dim=1),
        f"{zeroed} A node also needs a self-loop.": (e * A).softmax(dim=1),
        "The mask comes after the softmax, so a node's shares no longer sum to 1.": (
            e.softmax(dim=1) * looped
        ),
        "There are no self-loops, so no node attends to itself.": _shares(e, A, loops=False),
        "There is no mask, so every node attends to the whole graph.": e.softmax(dim=1),
        "The scores are ignored, so all of a node's shares are equal.": _shares(0 * e, A),
    }


def _mistaken_layers(z: Tensor, a: Tensor, A: Tensor) -> dict[str, Tensor]:
    e = _scores(z, a)
    alpha = _shares(e, A)
    alphas = {message: _shares(wrong, A) for message, wrong in _mistaken_scores(z, a).items()}
    alphas |= _mistaken_shares(e, A)
    activated = "It applies {}. Leave that to the network, whose last layer has none."
    return {message: wrong @ z for message, wrong in alphas.items()} | {
        "Each node gets its own features back. A message holds its source's features.": z,
        activated.format("an ELU"): elu(alpha @ z),
        activated.format("a ReLU"): (alpha @ z).relu(),
    }
