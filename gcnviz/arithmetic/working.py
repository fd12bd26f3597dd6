"""One node under the microscope: where its answer comes from, and one layer's arithmetic."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from gcnviz.graph import Matrix, dense
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import Factor, dot
from gcnviz.nn.layers import Layer
from gcnviz.nn.network import Network
from gcnviz.nn.parts import Norm
from gcnviz.nn.step_sums import Step, Sum
from gcnviz.runs.run import LiveRun

SCORES, OWN_STEP = "class scores", "after the model's own step"


class Product(NamedTuple):
    """Σ_k rows[k] W_k + bias, for `rows` (terms, in) and `weights` (terms, in, out)."""

    rows: np.ndarray
    weights: np.ndarray
    bias: np.ndarray | float

    @property
    def value(self) -> np.ndarray:
        return np.einsum("ki,kio->o", self.rows, self.weights) + self.bias


class Normed(NamedTuple):
    """A norm's work on one row: scale × (z − mean) / deviation + shift. Each array is a row."""

    title: str
    about: str
    mean: np.ndarray
    deviation: np.ndarray
    scale: np.ndarray | None
    shift: np.ndarray | None


class Working(NamedTuple):
    """One node's row of one layer. Under attention it is one head's part of that row.

    neighbours     (m,) the nodes with a coefficient
    coefficients   (terms, m). A root's term comes last.
    inputs         (m, units in), the neighbours' rows
    products       the sums times the weights, and after σ a second product if the layer has one.
                   A step with no weights has none.
    steps          what then becomes of the row, as lines to print
    output         the model's own row at the end
    skip           what the skip adds to the last of `steps`, if there is a skip
    scores         (m,) the attention scores whose softmax is the first row of `coefficients`
    first_unit     the number, in the whole layer, of the first output that is worked out
    z              the layer's own result, which is the last product but for rounding errors
    reads_features whether `inputs` are the graph's features
    normed         the first of `steps` taken apart, if that is a norm which can say how it works
    formula        in a step with no layer, the model's own sums from the mix to its row
    """

    neighbours: np.ndarray
    coefficients: np.ndarray
    inputs: Matrix
    products: list[Product]
    steps: list[tuple[str, np.ndarray]]
    output: np.ndarray
    skip: np.ndarray | None = None
    scores: np.ndarray | None = None
    first_unit: int = 0
    z: np.ndarray | None = None
    reads_features: bool = False
    normed: Normed | None = None
    formula: Sequence[Sum] = ()

    @property
    def sums(self) -> np.ndarray:
        return np.asarray(self.coefficients @ self.inputs)


def contributions(run: LiveRun, epoch: int, node: int) -> tuple[np.ndarray, np.ndarray]:
    """The node's class scores, and each node's share of the winning one: gradient × input.

    With ReLU and no bias, the shares add up to that score exactly.
    """
    with run.rewound(epoch) as network:
        gate = torch.ones(run.graph.nodes, 1, device=network.device, requires_grad=True)
        x = network.x
        x = gate * x if isinstance(x, Tensor) else x.with_values(gate[x.ends()[0], 0] * x.values)
        *_, scores = network.stages(x=x)
        (shares,) = torch.autograd.grad(scores[node].max(), gate, materialize_grads=True)
    return scores[node].numpy(force=True), shares[:, 0].numpy(force=True)


def remainder_causes(run: LiveRun) -> list[str]:
    """The parts of this network that keep contributions from adding up to the score.

    They add up if doubling all features doubles the score, and each of these parts can break that.
    """
    model, causes = run.network.model, []
    if any(layer.bias is not None for layer in model.layers):
        causes.append("biases")
    causes += {block.norm.title for block in model.blocks} - {""}
    probe = torch.tensor([-1.0, 1.0])
    is_curved = not torch.allclose(model.activation(2 * probe), 2 * model.activation(probe.clone()))
    if is_curved and (len(model.layers) > 1 or any(layer.after_sum() for layer in model.layers)):
        causes.append(f"{run.settings.activation}'s curve")
    if any(layer.attends for layer in model.graph_layers):
        causes.append("attention")
    return causes


def heads(run: LiveRun, layer: int) -> int:
    """How many heads of attention a layer has. One with no attention counts as one head."""
    layers: Any = run.network.model.graph_layers[layer - 1 : layer]
    return layers[0].count if layers and layers[0].attends else 1


def working(run: LiveRun, epoch: int, layer: int, node: int, head: int = 0) -> Working:
    """`layer` runs from 1 to the output. A layer with fewer heads than `head` gives its last."""
    with run.rewound(epoch) as network, torch.no_grad():
        if network.model.is_opaque:
            return _result_alone(next(islice(network.stages(), layer - 1, None))[node])
        if network.model.graph_layers or (network.model.head and layer == run.output):
            return _of_layer(network, layer, node, head)
        return _of_step(network, layer, node)


def _of_step(network: Network, number: int, node: int) -> Working:
    """A step of a model that multiplies by the operator itself."""
    model, tapped, before = network.model, _Tapped(network.operator), None
    stages = model(tapped, network.x, Dropout())
    for stage in islice(stages, number - 1):
        before, tapped.operand = stage[node].clone(), None
    output = next(stages)[node]
    if tapped.operand is None:  # This step did not use the graph, so there is nothing to mix.
        return _result_alone(output)
    row = dense(network.rule.operator(network.graph, network.settings)[[node]])
    neighbours = np.flatnonzero(row)
    inputs, new = _array(tapped.operand[neighbours]), _array(output)
    work = Working(neighbours, row[:, neighbours], inputs, [], [(OWN_STEP, new)], new)
    mix = torch.tensor(work.sums[0]).to(output)
    formula = model.step_sums(network.x, Step(number, node, mix, before))
    if not formula:
        return work
    last = formula[-1]
    worked = model.activation(last.value) if last.activated else last.value
    if not _agrees(worked, output, max(float(term.value.abs().max()) for term in last.terms)):
        return work  # A subclass has changed `forward`, and kept its parent's sums.
    steps = [(f"{network.settings.activation}({last.name})", work.output)] * last.activated
    return work._replace(steps=steps, formula=[*map(_copied, formula)])


def _result_alone(row: Tensor) -> Working:
    nothing = np.zeros((0, 0))
    return Working(np.zeros(0, int), nothing, nothing, [], [(OWN_STEP, _array(row))], _array(row))


def _copied(total: Sum) -> Sum:
    """With rows and weights of its own, since the network's change when it is rewound again."""
    terms = [
        term._replace(
            row=term.row.to("cpu", copy=True),
            weights=None if term.weights is None else term.weights.to("cpu", copy=True),
        )
        for term in total.terms
    ]
    return total._replace(terms=terms)


def _agrees(worked: Tensor, real: Tensor, size: float) -> bool:
    """Whether they differ only by the rounding errors of terms of this size."""
    return worked.shape == real.shape and bool((worked - real).abs().max() <= 1e-3 * size + 1e-37)


def _of_layer(network: Network, number: int, node: int, head: int) -> Working:
    # After the graph layers, a model may end with a dense one.
    layer: Any = [*network.model.graph_layers[number - 1 :], network.model.layers[-1]][0]
    seen: list[Any] = []
    with layer.register_forward_hook(lambda _, given, z: seen.extend([given[1], z.clone()])):
        output = next(islice(network.stages(), number - 1, None))
    h, z = seen
    scores, units = None, slice(0, None)
    if layer.attends:
        head = min(head, layer.count - 1)
        units = slice(head * layer.width, (head + 1) * layer.width)
        neighbours, scores, shares = _attention(layer, network.operator, h, node, head)
        coefficients = np.array([shares, neighbours == node][: len(layer.matrices)], float)
    else:
        rows = layer.coefficients(network.rule.operator(network.graph, network.settings), node)
        sizes = np.abs(rows).max(axis=0)
        neighbours = np.flatnonzero(sizes > 1e-12 * sizes.max())
        coefficients = rows[:, neighbours]
    inputs = (network.input if h is network.x else _array(h))[neighbours]
    products = [_product(layer, np.asarray(coefficients @ inputs), units)]
    if second := layer.after_sum():
        activated = network.model.activation(torch.tensor(products[0].value))
        products.append(_product(second, activated.numpy()[None], units))
    size = max(np.abs(each.rows).max(initial=0) * np.abs(each.weights).max() for each in products)
    worked, size = torch.tensor(products[-1].value), size + float(z[node].abs().max())
    after = _steps(network, number, h, z, output, node)
    if after is None or not _agrees(worked, z[node, units].cpu(), size):
        return _result_alone(output[node])  # The code was edited, and these are not its sums.
    steps = [(name, _array(rows[node, units])) for name, rows in after]
    row, blocks = _array(output[node, units]), network.model.blocks[number - 1 : number]
    skip = row - steps[-1][1] if blocks and blocks[0].skip.source else None
    work = Working(
        neighbours, coefficients, inputs, products, steps, row, skip, scores, units.start
    )
    normed = _normed(blocks[0].norm, z, node, units) if blocks else None
    return work._replace(z=_array(z[node, units]), reads_features=h is network.x, normed=normed)


def _normed(norm: Norm, z: Tensor, node: int, units: slice) -> Normed | None:
    how = norm.standardising(z, node)
    if how is None:
        return None
    scale, shift = 1 if how.scale is None else how.scale, 0 if how.shift is None else how.shift
    worked = scale * (z[node] - how.mean) / how.deviation + shift
    size = float((z[node] / how.deviation).abs().max() + worked.abs().max())
    if not _agrees(worked, norm(z)[node], size):
        return None

    def row(values: Tensor | None) -> Any:
        return None if values is None else _array(values.expand(z.shape[1])[units])

    rows = map(row, (how.mean, how.deviation, how.scale, how.shift))
    return Normed(norm.title, how.about, *rows)


def _attention(layer: Any, graphs: Any, h: Factor, node: int, head: int) -> list[np.ndarray]:
    """The node's neighbours and itself, with one head's score and share for each."""
    edges = graphs[layer.count]
    scores = layer.scores(edges, dot(h, layer.W[0]))
    row, column = edges.ends()
    own = row == node * layer.count + head
    return [_array(x[own]) for x in (column // layer.count, scores, edges.softmax(scores).values)]


def _product(layer: Layer, rows: np.ndarray, units: slice) -> Product:
    weights = np.stack([_array(W)[:, units] for W in layer.matrices])
    return Product(rows, weights, 0.0 if layer.bias is None else _array(layer.bias)[units])


def _steps(
    network: Network, number: int, h: Any, z: Tensor, output: Tensor, node: int
) -> list[tuple[str, Tensor]] | None:
    """From a layer's z to its stage's output, or to where a skip is added. None if they miss it."""
    model, settings = network.model, network.settings
    if number > len(model.blocks):
        is_last = number == model.stages(settings) and torch.equal(z, output)
        return [(SCORES if is_last else OWN_STEP, output)]
    _, norm, skip = model.blocks[number - 1]
    steps = [(f"{norm.title}(z)", z := norm(z))] if norm.title else []
    whole = activated = model.activation(z.clone())
    if skip.source:
        first = next(network.stages())
        if settings.dense_ends:
            first = model.activation(model.layers[0](None, network.x))
        whole = activated + skip.source(h, first)
    if not _agrees(whole[node], output[node], float(whole[node].abs().max())):
        return None
    subject = "z" if not steps else steps[0][0] if skip.source else "that"
    return [*steps, (f"{settings.activation}({subject})", activated)]


def _array(x: Tensor) -> np.ndarray:
    """A copy, since the network's weights change when it is rewound again."""
    return x.numpy(force=True).copy()


class _Tapped:
    """An operator that remembers what it last multiplied."""

    def __init__(self, operator: Any) -> None:
        self.operator = operator
        self.operand: Tensor | None = None

    def __matmul__(self, x: Tensor) -> Tensor:
        self.operand = x.clone()
        return self.operator @ x
