"""Calling a user's function, with no mark left on its module, to see how it uses the graph."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from copy import deepcopy
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from gcnviz.tracing.adjacency import Edges, GraphArguments, GraphForm
from gcnviz.tracing.arguments import moved, tensors_in
from gcnviz.tracing.isolation import seeded, untouched
from gcnviz.tracing.recorder import passes_messages, sources_of

_PYG_LAYERS = ("torch_geometric.nn.conv.", "torch_geometric.nn.dense.dense_")


class Use(NamedTuple):
    """What a function did with the graph, in evaluation mode.

    reaches_pyg     it went unchanged to a layer of PyG's, which takes A and does the rest itself
    skips_norm      it went unchanged to a layer with normalize=False, which expects Â
    finds_degrees   it is a matrix, from which alone a number for each node was computed
    """

    reaches_pyg: bool
    skips_norm: bool
    finds_degrees: bool
    is_finite: bool


def use_of(function: Callable, x: Any, edges: Edges, form: GraphForm) -> Use:
    """Raises whatever the function raises with this form."""
    if form.layout is not None and module_of(function).training:
        # Dropout on the edges may need a dense matrix in training alone.
        with _trial(function, x, edges, form, is_training=True) as trial:
            trial.outputs()
    layers: list[nn.Module] = []

    def note(layer: nn.Module, args: tuple, kwargs: dict) -> None:
        given, ours = list(tensors_in((args, kwargs))), {*map(id, trial.given.tensors)}
        has_own_weights = any(each.ndim == 1 and id(each) not in ours for each in given)
        if any(each is trial.given.graph for each in given) and not has_own_weights:
            layers.append(layer)

    with _trial(function, x, edges, form) as trial, ExitStack() as hooks:
        for layer in trial.module.modules():
            if passes_messages(layer) or _is_from_pyg(layer):
                hooks.enter_context(layer.register_forward_pre_hook(note, with_kwargs=True))
        degrees = _DegreeFinder(trial.x, trial.given.graph)
        with nullcontext() if form.layout is None else degrees:
            outputs = trial.outputs()
    is_finite = all(each.cpu().to_dense().isfinite().all() for each in outputs)
    reaches_pyg, skips_norm = any(map(_is_from_pyg, layers)), any(map(_skips_norm, layers))
    return Use(reaches_pyg, skips_norm, degrees.has_found, is_finite)


def weights_change_output(function: Callable, x: Any, edges: Edges, form: GraphForm) -> bool:
    """Whether other weights on the same edges change its output, or that of one of its modules.

    The modules count, since a deep network may lose all trace of its first layers.
    """
    ends = edges.ends.cpu()
    # Both directions of an edge get the same weight, for code that expects a symmetric matrix.
    uneven = 1.0 + (ends.sum(dim=0) + ends.prod(dim=0)) % 7
    first, again, even = (
        _output_sums(function, x, edges._replace(weights=weights), form)
        for weights in (uneven, uneven, torch.ones_like(uneven))
    )
    if [h.shape for h in first] != [h.shape for h in even]:
        return True
    # A GPU adds in any order, so the same weights need not give the same bits.
    rounding = 0 if edges.ends.is_cpu else 1e-5
    return any(
        (h - other).norm() > 10 * (h - same).norm() + rounding * h.norm()
        for h, same, other in zip(first, again, even, strict=True)
    )


def module_of(function: Callable) -> nn.Module:
    """The module that it is, or is a method of. Any other function has an empty one."""
    owner = getattr(function, "__self__", function)
    return owner if isinstance(owner, nn.Module) else nn.Module().eval()


class _Trial(NamedTuple):
    function: Callable
    module: nn.Module
    x: Any
    given: GraphArguments

    def outputs(self) -> list[Tensor]:
        return list(tensors_in(self.function(self.x, self.given.graph, **self.given.named)))


@contextmanager
def _trial(
    function: Callable, x: Any, edges: Edges, form: GraphForm, is_training: bool = False
) -> Iterator[_Trial]:
    """A call on copies, with no gradients and no warnings."""
    device = edges.ends.device
    is_lazy = any(map(nn.parameter.is_lazy, module_of(function).parameters()))
    function = deepcopy(function) if is_lazy else function
    module = module_of(function)
    dtype = next((W.dtype for W in module.parameters() if W.is_floating_point()), torch.float32)
    with (
        seeded(0, device),
        warnings.catch_warnings(action="ignore"),
        torch.inference_mode(False),
        torch.no_grad(),
        nullcontext() if is_lazy else untouched(module),
    ):
        module.train(is_training)
        yield _Trial(
            function, module, moved(x, device), form.arguments(moved(edges, device), dtype)
        )


def _output_sums(function: Callable, x: Any, edges: Edges, form: GraphForm) -> list[Tensor]:
    """For the output of each module and of the whole, a weighted sum of each row."""
    sums: list[Tensor] = []

    def keep(outputs: Any) -> None:
        for h in tensors_in(outputs):
            rows = torch.atleast_2d(h.cpu().to_dense()).double().nan_to_num(1e40, 1e40, -1e40)
            sums.append(rows @ torch.arange(1, rows.shape[-1] + 1).double().sqrt())

    def keep_rows(module: nn.Module, args: tuple, result: Any) -> None:
        """A module may also return the edges, or weights that nothing goes on to read."""
        matrices = (h for h in tensors_in(result) if h.ndim == 2 and h.layout == torch.strided)
        keep([h for h in matrices if h.is_floating_point() and len(h) == edges.nodes])

    with _trial(function, x, edges, form) as trial, ExitStack() as hooks:
        for part in trial.module.modules():
            hooks.enter_context(part.register_forward_hook(keep_rows))
        keep(trial.outputs())
    return sums


class _DegreeFinder(TorchFunctionMode):
    """Follows the tensors that come from the matrix, and from no features."""

    # Inside these, the degrees would be taken out of sight.
    HIDING = ("normalize", "numpy", "__array__")

    def __init__(self, x: Any, matrix: Tensor) -> None:
        super().__init__()
        self.nodes, self.has_found = len(matrix), False
        self.from_matrix = WeakIdKeyDictionary({matrix: True})
        self.from_features = WeakIdKeyDictionary(dict.fromkeys(tensors_in(x), True))

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: dict | None = None
    ) -> Any:
        result, name = function(*args, **kwargs or {}), getattr(function, "__name__", "")
        sources = list(sources_of(name, args, kwargs or {}))
        made = list(tensors_in(result))
        if any(each in self.from_features or _is_learned_matrix(each) for each in sources):
            self.from_features.update(dict.fromkeys(made, True))
        elif any(each in self.from_matrix for each in sources):
            self.from_matrix.update(dict.fromkeys(made, True))
            self.has_found |= name in self.HIDING or any(map(self._is_per_node, made))
        return result

    def _is_per_node(self, tensor: Tensor) -> bool:
        is_vector = tensor.numel() == self.nodes == max(tensor.shape, default=0)
        return is_vector and tensor.dtype != torch.bool


def _is_learned_matrix(tensor: Tensor) -> bool:
    """A table of embeddings stands for features. A learned weight for the self-loops does not."""
    return isinstance(tensor, nn.Parameter) and tensor.ndim > 1


def _is_from_pyg(module: nn.Module) -> bool:
    kinds = (kind for kind in type(module).__mro__ if kind.__name__ != "MessagePassing")
    return any(kind.__module__.startswith(_PYG_LAYERS) for kind in kinds)


def _skips_norm(layer: nn.Module) -> bool:
    """SAGEConv has a `normalize` too, but of its output. Only those that call gcn_norm count."""
    forwards = (vars(kind).get("forward") for kind in type(layer).__mro__)
    names = (getattr(getattr(each, "__code__", None), "co_names", ()) for each in forwards)
    return not getattr(layer, "normalize", True) and any("gcn_norm" in each for each in names)
