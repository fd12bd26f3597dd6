"""The checks of lab 1, in which a student writes a GCN layer."""

import torch
from torch import Tensor

from gcnviz.graph import Graph
from gcnviz.labs import comparing, modules
from gcnviz.labs.comparing import GRAPHS, INPUTS, OUTPUTS, compare, edges_of, matrix_of, result
from gcnviz.labs.modules import EXPERIMENT
from gcnviz.labs.verdict import Answer, Wrong, check

_DIVIDED_BY_ZERO = (
    "Has a zero been divided by, or raised to a negative power? It may be a degree, or an entry "
    "off the diagonal of a matrix of degrees."
)


@check
def adjacency(answer: Answer) -> str:
    for case, graph in GRAPHS.items():
        A = matrix_of(graph)
        mistakes = {
            "The diagonal holds ones. A has no self-loops: they come later.": A + torch.eye(len(A)),
            "Each edge is there in one direction only, but A is symmetric.": A.triu(),
            "Each edge counts twice. `edge_index` already lists both directions.": 2 * A,
            "Whole rows are filled. An entry needs two indices, a row and a column.": (
                A.amax(dim=1, keepdim=True).expand_as(A)
            ),
            "A last node with no edges is lost. Take the size from `nodes`.": A[:-1, :-1],
            "Every entry is still zero. `A[rows][columns] = 1` writes to a copy, so put both "
            "indices in one pair of brackets.": 0 * A,
        }
        compare(result(answer, edges_of(graph), graph.nodes), A, case, mistakes)
    found = answer(edges_of(graph), graph.nodes)
    if found.dtype != torch.float32 or found.layout != torch.strided:
        raise Wrong("The entries are right, but the next cells need a dense matrix of float32.")
    return "Row i marks the neighbours of node i."


@check
def neighbour_mean(answer: Answer) -> str:
    for case, graph in GRAPHS.items():
        A, x = matrix_of(graph), torch.randn(graph.nodes, INPUTS)
        degrees = A.sum(dim=1, keepdim=True)
        divisor = degrees.clamp(min=1)
        mistakes = {
            "That is the neighbours' sum, and not yet their mean.": A @ x,
            "It divides by the number of all nodes, and not of the neighbours.": A @ x / len(A),
            "Each neighbour is divided by its own degree, and not by that of the node that "
            "listens. Check which axis the degrees are spread along.": A @ (x / divisor),
            "The node itself is in the mean. Here only its neighbours count.": (
                (A @ x + x) / (degrees + 1)
            ),
            "It divides by one more than the number of neighbours.": A @ x / (degrees + 1),
        }
        if_nan = "A node with no neighbours divides 0 by 0, and should get zeros."
        compare(result(answer, A, x), A @ x / divisor, case, mistakes, if_nan)
    return "That is one hop."


@check
def normalise(answer: Answer) -> str:
    for case, graph in GRAPHS.items():
        found = result(answer, matrix_of(graph))
        compare(found, _operator(graph), case, _mistaken_operators(graph), _DIVIDED_BY_ZERO)
    return "It is the operator that gcnviz trains with."


@check
def propagate(answer: Answer) -> str:
    for case, graph in GRAPHS.items():
        x, right = torch.randn(graph.nodes, INPUTS), _operator(graph)
        own = right.diag().diag()
        operators = _mistaken_operators(graph) | {
            "The degrees count the self-loops, but no node gets its own message.": right - own,
            "A node's own features are not scaled. Its loop has a weight like any other edge.": (
                right - own + torch.eye(graph.nodes)
            ),
            "Each node sends messages to itself. Read the rows at one end of the edges, and add "
            "them up at the other.": right.sum(dim=1).diag(),
            "Every entry is zero. `index_add` returns a new tensor: is that kept?": 0 * right,
            "The messages are added on top of x. Start the sums from zeros.": (
                right + torch.eye(graph.nodes)
            ),
        }
        mistakes = {message: P @ x for message, P in operators.items()}
        found = result(answer, x, edges_of(graph))
        if found.shape == x.shape and _keeps_one_message(found, right, x):
            raise Wrong(
                "Each node keeps only one of its messages. Assigning to a repeated index, even "
                "with `+=`, does not add them up."
            )
        compare(found, right @ x, case, mistakes, _DIVIDED_BY_ZERO)
    comparing.require_gradient(answer, x, edges_of(graph))
    ring = comparing.RING
    comparing.require_sparse(answer, torch.randn(ring.nodes, INPUTS), edges_of(ring))
    return "Its cost grows with the edges, and not with the square of the nodes."


@check
def layer(answer: Answer) -> str:
    for case, graph in GRAPHS.items():
        module = modules.built(answer, INPUTS, OUTPUTS)
        (weight,), (bias,) = modules.parameters(module, {"W": INPUTS * OUTPUTS, "b": OUTPUTS})
        W, b = modules.upright(weight, INPUTS), bias.detach().ravel()
        x = torch.randn(graph.nodes, INPUTS)
        right = comparing.product_layer(graph, x, {"W0": W, "bias": b}, bias=True)
        mistakes = {message: P @ x @ W + b for message, P in _mistaken_operators(graph).items()}
        mistakes |= {
            "It never uses the edges.": x @ W + b,
            "The bias is never added.": right - b,
            "The bias is added before the hop, which then scales it differently at each node.": (
                _operator(graph) @ (x @ W + b)
            ),
            "It applies a ReLU. Leave that to the network, whose last layer has none.": (
                right.relu()
            ),
        }
        found = result(module, x, edges_of(graph))
        compare(found, right, case, mistakes, _DIVIDED_BY_ZERO)
        modules.require_gradients(module, found)
    return "Given the same weights, your layer and gcnviz's own give the same output."


@check
def network(answer: Answer) -> str:
    modules.require_stack(answer)
    return modules.require_score(answer, EXPERIMENT)


def _operator(graph: Graph) -> Tensor:
    """Â, as what the product's layer makes of the identity."""
    identity = torch.eye(graph.nodes)
    return comparing.product_layer(graph, identity, {"W0": identity})


def _mistaken_operators(graph: Graph) -> dict[str, Tensor]:
    A, identity = matrix_of(graph), torch.eye(graph.nodes)
    looped = A + identity

    def scaled(matrix: Tensor, degrees_of: Tensor, left: float, right: float) -> Tensor:
        degrees = degrees_of.sum(dim=1)
        return degrees[:, None] ** left * matrix * degrees**right

    one_sided = "It is normalised on one side only, so that its {} sum to 1. Â is symmetric."
    return {
        "It uses A as it is, with no self-loops and no scaling.": A,
        "The self-loops are there, but nothing is scaled by the degrees.": looped,
        "There are no self-loops, so a node forgets its own features.": scaled(A, A, -0.5, -0.5),
        "The degrees are taken before the self-loops are added.": scaled(looped, A, -0.5, -0.5),
        "The self-loops are added after the scaling.": scaled(A, A, -0.5, -0.5) + identity,
        "The degrees count the self-loops, but the matrix that they scale has none.": (
            scaled(A, looped, -0.5, -0.5)
        ),
        "It adds 1 to every entry, which joins all pairs of nodes. Loops lie on the diagonal.": (
            scaled(A + 1, A + 1, -0.5, -0.5)
        ),
        one_sided.format("rows"): scaled(looped, looped, -1, 0),
        one_sided.format("columns") + " A vector is always spread along the last axis.": (
            scaled(looped, looped, 0, -1)
        ),
        "Only the rows are scaled. Both ends of an edge count.": scaled(looped, looped, -0.5, 0),
        "Only the columns are scaled. Both ends of an edge count.": scaled(looped, looped, 0, -0.5),
        "It divides by both degrees, and not by their square roots.": scaled(
            looped, looped, -1, -1
        ),
        "It multiplies by the degrees' roots. The power is negative.": (
            scaled(looped, looped, 0.5, 0.5)
        ),
        "Only the diagonal is left. `*` multiplies entry by entry, and is no matrix product.": (
            identity / looped.sum(dim=1)
        ),
    }


def _keeps_one_message(found: Tensor, operator: Tensor, x: Tensor) -> bool:
    """Whether each row is a single message, perhaps on top of the node's own."""
    messages = operator[:, :, None] * x
    own = operator.diag()[:, None] * x
    return any(
        ((messages - rows[:, None]).abs().amax(dim=2) < 1e-4)[operator > 0].sum() >= len(x)
        for rows in (found, found - own)
    )
