"""The form in which a user's function takes the graph: a list of edges, or which matrix.

A name alone cannot tell. OGB's examples call their argument `adj_t` and normalise it themselves,
and GCNII calls it `adj` and does not. So the function is called with each form in turn, and what
it does with the first that it accepts decides. No such call leaves a mark on its module.
"""

import inspect
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from gcnviz.spectral.laplacians import reciprocal
from gcnviz.tracing.isolation import seeded, untouched
from gcnviz.tracing.recorder import tensors_in
from gcnviz.users_code import CodeError, explained_errors

MAX_DENSE_NODES = 20_000


class Edges(NamedTuple):
    """As in PyTorch Geometric: `ends` is (2, edges), with the sources above the targets."""

    ends: Tensor
    weights: Tensor | None
    nodes: int


class Scaling(NamedTuple):
    """D^-left M D^-right, where M is A, or A + I if it `has_loops`, and D has M's row sums."""

    words: str
    has_loops: bool = False
    left: float = 0
    right: float = 0


# By the names that a module's `graph_form` can have.
FORMS = {
    "edge_index": Scaling("adjacency matrix A"),
    "adjacency": Scaling("adjacency matrix A"),
    "self-loops": Scaling("adjacency matrix with self-loops, A + I", True),
    "normalised": Scaling("normalised adjacency matrix Â = D̃^-1/2 (A + I) D̃^-1/2", True, 0.5, 0.5),
    "row-normalised": Scaling("row-normalised adjacency matrix D̃^-1 (A + I)", True, 1),
}
_CHOICES = ", ".join(f'"{name}"' for name in FORMS)
_HOW_TO_ASK = f"set graph_form on the module to one of {_CHOICES}."
_NAMES_EDGES = re.compile(r"edge|index|^ei?$", re.IGNORECASE)
_NAMES_MATRIX = re.compile(r"adj|support|matrix|lap|^a(_?(t|hat|norm|tilde))?$", re.IGNORECASE)
_NAMES_NORMALISED = re.compile(r"(?<!un)norm|hat$|support", re.IGNORECASE)


class GraphArguments(NamedTuple):
    """For `function(x, graph, **named)`."""

    graph: Tensor
    named: dict[str, Tensor]

    @property
    def tensors(self) -> list[Tensor]:
        return [self.graph, *self.named.values()]


@dataclass(frozen=True)
class GraphForm:
    """How one function takes the graph.

    scaling         a key of FORMS
    layout          the matrix's, or None for a list of edges
    argument        the name of the function's second argument
    is_transposed   the matrix has a row for each target, as PyG's `adj_t` has
    weights         `edge_weight` among its arguments, if it is there
    is_declared     the module named the form, so nothing was guessed
    lacks_norm      layers with normalize=False get a plain list of edges
    """

    scaling: str = "edge_index"
    layout: torch.layout | None = None
    argument: str = "edge_index"
    is_transposed: bool = False
    weights: inspect.Parameter | None = None
    is_declared: bool = False
    lacks_norm: bool = False

    def arguments(self, edges: Edges, dtype: torch.dtype = torch.float32) -> GraphArguments:
        """The graph in this form, on the device that the edges are on."""
        ends, weights, device = edges.ends, edges.weights, edges.ends.device
        if self.layout is not None:
            ends, weights = _scaled(edges, FORMS[self.scaling], self.is_transposed, dtype)
            return GraphArguments(_matrix(ends, weights, edges.nodes, self.layout).to(device), {})
        if self.scaling != "edge_index":
            ends, weights = _scaled(edges, FORMS[self.scaling], True, dtype)
            ends, weights = ends.flip(0).to(device), weights.to(device)
        if weights is None and self.needs_weights:
            weights = torch.ones(ends.shape[1], dtype=dtype, device=device)
        is_wanted = self.weights is not None and weights is not None
        return GraphArguments(ends, {"edge_weight": weights} if is_wanted else {})  # type: ignore[dict-item]

    @property
    def needs_weights(self) -> bool:
        return self.weights is not None and self.weights.default is inspect.Parameter.empty

    @property
    def words(self) -> str:
        """As in 'it was given ...'."""
        matrix = FORMS[self.scaling].words
        if self.layout is not None:
            return f"the {'dense' if self.layout == torch.strided else 'sparse'} {matrix}"
        if self.scaling == "edge_index":
            return "a list of edges"
        return f"the entries of the {matrix}, with their values in edge_weight"

    @property
    def note(self) -> str:
        """What the function was given, unless that is what it asked for."""
        if self.is_declared:
            return ""
        if self.lacks_norm:
            return (
                f"Its layers have normalize=False, and {self.argument} was given a list of edges, "
                "so they add up neighbours without normalising. Set graph_form on the module to "
                '"normalised" to give them Â, or to "edge_index" if you mean this.'
            )
        if self.scaling == "edge_index":
            return ""
        return (
            f"The model's {self.argument} was given {self.words}. To confirm that, set "
            f'graph_form = "{self.scaling}" on the module. The other forms are '
            f"{', '.join(name for name in FORMS if name != self.scaling)}."
        )


def choose_form(
    function: Callable, x: Any, edges: Edges, failure: str = "The model failed", advice: str = ""
) -> GraphForm:
    """The form that `function(x, graph)` takes. It is a module, or a method of one.

    It is tried in the mode that the module is in. If it accepts no form, the CodeError has
    `failure`, the place in the user's code, and `advice`.
    """
    errors: dict[GraphForm, CodeError] = {}
    for form in _candidates(function, edges.nodes):
        try:
            with explained_errors(failure, advice):
                use = _tried(function, x, edges, form)
        except CodeError as error:
            errors[form] = error
        else:
            return form if form.is_declared else _suited(function, x, edges, form, use)
    raise _likeliest(errors, edges.nodes)


def weights_change_output(function: Callable, x: Any, edges: Edges, form: GraphForm) -> bool:
    """Whether other weights on the same edges give another result, in evaluation mode."""
    ends, device = edges.ends, edges.ends.device
    # Both directions of an edge get the same weight, for code that expects a symmetric matrix.
    uneven = (1 + (ends.cpu().sum(dim=0) + ends.cpu().prod(dim=0)) % 7).float().to(device)
    dtype = _dtype(function) if edges.weights is None else edges.weights.dtype
    results = []
    for weights in (uneven, uneven, torch.ones_like(uneven)):
        with _isolated(function, device) as (called, module), torch.no_grad():
            module.eval()
            for W in module.parameters():  # A last layer that starts at zero would hide any use.
                if W.ndim != 1 and not nn.parameter.is_lazy(W) and not W.any():
                    W.copy_(torch.randn(W.shape))
            given = form.arguments(edges._replace(weights=weights.to(dtype)), _dtype(function))
            outputs = tensors_in(called(_copied(x), given.graph, **given.named))
            rows = [each.cpu().to_dense().double().ravel() for each in outputs]
        results.append(torch.cat([torch.zeros(1), *rows]).nan_to_num(1e300))
    first, again, even = results
    # A GPU adds in any order, so the same weights need not give the same bits.
    rounding = 0 if device.type == "cpu" else 1e-6 * first.abs().max()
    return bool((first - even).abs().max() > 10 * (first - again).abs().max() + rounding)


def weights_note(function: Callable, x: Any, edges: Edges, form: GraphForm) -> str:
    """That the edges have weights which the function does not use, if so."""
    if edges.weights is None or bool((edges.weights == 1).all()):
        return ""
    if form.layout is None and form.weights is None:
        name = getattr(function, "__name__", "forward")
        return f"The edges' weights are not used, as its {name} takes no edge_weight."
    with explained_errors("The model failed with other edge weights"):
        if weights_change_output(function, x, edges, form):
            return ""
    where = form.argument if form.layout is not None else "edge_weight"
    return (
        f"The edges' weights are not used. The model was given them in {where}, "
        "but its output is the same without them."
    )


class _Use(NamedTuple):
    """`layers` are those of PyTorch Geometric that were given the graph just as it came."""

    layers: list[nn.Module]
    is_finite: bool


def _candidates(function: Callable, nodes: int) -> list[GraphForm]:
    """The forms to try, in order."""
    signature = inspect.signature(getattr(function, "forward", function))
    names = [each.name for each in signature.parameters.values() if each.kind < each.VAR_POSITIONAL]
    name = names[1] if len(names) > 1 else "second argument"
    declared = _declared(function)
    plain = GraphForm(
        argument=name, weights=signature.parameters.get("edge_weight"), is_declared=bool(declared)
    )
    if declared == "edge_index":
        return [plain]
    matrix = replace(plain, scaling=declared or "normalised", is_transposed=name.endswith("_t"))
    layouts = [torch.sparse_coo, torch.sparse_csr]
    if any(map(_passes_messages, _owner(function).modules())):
        matrix, layouts = replace(matrix, is_transposed=True), layouts[::-1]
    is_list = bool(_NAMES_EDGES.search(name))
    if nodes <= MAX_DENSE_NODES and (declared or not is_list):
        layouts.append(torch.strided)
    matrices = [replace(matrix, layout=layout) for layout in layouts]
    if declared:
        return [matrix, *matrices] if is_list and plain.weights else matrices
    return [*matrices, plain] if _NAMES_NORMALISED.search(name) else [plain, *matrices]


def _declared(function: Callable) -> str:
    name = getattr(_owner(function), "graph_form", "")
    if name != "" and (name := str(name).replace("normalized", "normalised")) not in FORMS:
        raise CodeError(f"The module's graph_form is {name[:40]!r}. It must be one of {_CHOICES}.")
    return name


def _suited(function: Callable, x: Any, edges: Edges, form: GraphForm, use: _Use) -> GraphForm:
    """The form that suits what the function did with `form`, of those that it accepts."""
    skips_norm = any(map(_skips_norm, use.layers))
    if form.layout is None:
        if not skips_norm:
            return form
        if form.needs_weights:  # As after PyG's transform GCNNorm.
            better = [replace(form, scaling="normalised")]
        elif _NAMES_EDGES.search(form.argument):
            better = []
        else:
            better = [each for each in _candidates(function, edges.nodes) if each.layout]
        form = replace(form, lacks_norm=True)
    elif not skips_norm and (use.layers or _finds_degrees(function, x, edges, form)):
        # Without loops, code that divides by the degrees fails at a node with no neighbours.
        better = [replace(form, scaling=each) for each in ("adjacency", "self-loops")]
    else:
        return form
    accepted: dict[GraphForm, bool] = {}
    for each in better:
        with suppress(CodeError), explained_errors(""):
            accepted[each] = _tried(function, x, edges, each).is_finite
        if accepted.get(each):
            return each
    return next(iter(accepted), form)


def _likeliest(errors: dict[GraphForm, CodeError], nodes: int) -> CodeError:
    """Of the errors that the forms led to, the one for the form that its author most likely meant."""
    form, error = next(iter(errors.items()))
    if len({*map(str, errors.values())}) == 1 or (
        _NAMES_EDGES.search(form.argument) and not form.is_declared
    ):
        return error
    if form.is_declared or _NAMES_MATRIX.search(form.argument):
        form, error = next((f, e) for f, e in reversed(errors.items()) if f.layout)
    told = f"Its {form.argument} was given {form.words}, and the other forms failed too."
    if nodes > MAX_DENSE_NODES:
        told += f" A dense matrix is only made for up to {MAX_DENSE_NODES:,} nodes."
    if not form.is_declared:
        told += f" To say whether it wants a list of edges or which matrix, {_HOW_TO_ASK}"
    likeliest = CodeError(f"{error} {told}")
    likeliest.__cause__ = error.__cause__
    return likeliest


def _tried(function: Callable, x: Any, edges: Edges, form: GraphForm) -> _Use:
    given, layers = form.arguments(edges, _dtype(function)), []
    given = given._replace(graph=given.graph.clone())

    def note(layer: nn.Module, args: tuple, kwargs: dict) -> None:
        others = [each for each in tensors_in((args[1:], kwargs)) if each is not given.graph]
        own = {*map(id, given.named.values())}
        has_other_weights = any(each.ndim == 1 and id(each) not in own for each in others)
        is_given = any(each is given.graph for each in tensors_in((args, kwargs)))
        if is_given and not has_other_weights:
            layers.append(layer)

    with _isolated(function, edges.ends.device) as (called, module), ExitStack() as hooks:
        for layer in filter(_is_library_layer, module.modules()):
            hooks.enter_context(layer.register_forward_pre_hook(note, with_kwargs=True))
        with torch.no_grad():
            outputs = list(tensors_in(called(_copied(x), given.graph, **given.named)))
    return _Use(layers, all(bool(each.to_dense().isfinite().all()) for each in outputs))


def _finds_degrees(function: Callable, x: Any, edges: Edges, form: GraphForm) -> bool:
    """Whether it computes a number for each node from the matrix alone, and so normalises it."""
    matrix = form.arguments(edges, _dtype(function)).graph
    with _isolated(function, matrix.device) as (called, _), torch.enable_grad():
        if isinstance(x, Tensor) and x.is_floating_point():
            x = x.detach().clone().requires_grad_().clone()
        with suppress(CodeError), explained_errors(""), _DegreeSpy(matrix) as spy:
            called(x, matrix)
    return spy.has_seen_degrees


class _DegreeSpy(TorchFunctionMode):
    """Whatever comes from the features or the parameters is known by its needing a gradient."""

    def __init__(self, matrix: Tensor) -> None:
        super().__init__()
        self.nodes, self.has_seen_degrees = len(matrix), False
        self.from_matrix = WeakIdKeyDictionary({matrix: True})

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: dict | None = None
    ) -> Any:
        result = function(*args, **kwargs or {})
        given = list(tensors_in((args, kwargs)))
        name = getattr(function, "__name__", "")
        if name.startswith("new_") or name.endswith("_like"):
            return result
        sources = given[:1] if name == "to" or name.endswith("_as") else given
        if any(each in self.from_matrix for each in sources) and not any(
            each.requires_grad for each in sources
        ):
            for made in tensors_in(result):
                self.from_matrix[made] = True
                is_per_node = made.numel() == self.nodes == max(made.shape, default=0)
                self.has_seen_degrees |= is_per_node and made.dtype != torch.bool
        return result


def _passes_messages(module: nn.Module) -> bool:
    return hasattr(module, "propagate") and hasattr(module, "message")


def _is_library_layer(module: nn.Module) -> bool:
    homes = ("torch_geometric.nn.conv.", "torch_geometric.nn.dense.dense_")
    kinds = (kind for kind in type(module).__mro__ if kind.__name__ != "MessagePassing")
    return any(kind.__module__.startswith(homes) for kind in kinds)


def _skips_norm(layer: nn.Module) -> bool:
    """SAGEConv has a `normalize` too, but of its output. Only those that call gcn_norm count."""
    forwards = (vars(kind).get("forward") for kind in type(layer).__mro__)
    names = (getattr(getattr(each, "__code__", None), "co_names", ()) for each in forwards)
    return not getattr(layer, "normalize", True) and any("gcn_norm" in each for each in names)


def _owner(function: Callable) -> nn.Module:
    owner = getattr(function, "__self__", function)
    return owner if isinstance(owner, nn.Module) else nn.Module()


def _dtype(function: Callable) -> torch.dtype:
    dtypes = (W.dtype for W in _owner(function).parameters() if W.is_floating_point())
    return next(dtypes, torch.float32)


def _copied(x: Any) -> Any:
    return x.clone() if isinstance(x, Tensor) else x


@contextmanager
def _isolated(function: Callable, device: torch.device) -> Iterator[tuple[Callable, nn.Module]]:
    """The function and its module, for one call that changes neither and warns of nothing."""
    is_lazy = any(map(nn.parameter.is_lazy, _owner(function).parameters()))
    function = deepcopy(function) if is_lazy else function
    module = _owner(function)
    with torch.inference_mode(False), seeded(0, device), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with nullcontext() if is_lazy else untouched(module):
            yield function, module


def _scaled(
    edges: Edges, scaling: Scaling, is_transposed: bool, dtype: torch.dtype
) -> tuple[Tensor, Tensor]:
    """The places and values of the entries, on the CPU. As in PyG, a node's own loop is kept."""
    ends = edges.ends.numpy(force=True)
    weights = np.ones(ends.shape[1]) if edges.weights is None else edges.weights.cpu().double()
    values = np.asarray(weights.detach() if isinstance(weights, Tensor) else weights).ravel()
    M = sp.csr_array((values, tuple(ends[::-1] if is_transposed else ends)), (edges.nodes,) * 2)
    if scaling.has_loops:
        M = M + sp.diags_array((M.diagonal() == 0).astype(float))
    M = sp.coo_array(M)
    inverse = reciprocal(np.abs(M.sum(axis=1)))
    values = inverse[M.row] ** scaling.left * M.data * inverse[M.col] ** scaling.right
    return torch.tensor(np.stack(M.coords)).long(), torch.tensor(values).to(dtype)


def _matrix(places: Tensor, values: Tensor, nodes: int, layout: torch.layout) -> Tensor:
    matrix = torch.sparse_coo_tensor(places, values, (nodes, nodes), check_invariants=True)
    if layout == torch.strided:
        return matrix.to_dense()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        return matrix.coalesce().to_sparse(layout=layout)
