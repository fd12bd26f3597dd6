"""Choosing the form in which a user's function takes the graph, and telling its user.

A name alone cannot tell. OGB's examples call their argument `adj_t` and normalise it themselves,
and GCNII calls it `adj` and does not. So the function is called with each form in turn, and what
it does with the first that it accepts decides. A module's `graph_form` overrules that.
"""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import torch

from gcnviz.tracing.adjacency import FORM_NAMES, FORMS, HOW_TO_CHOOSE, Edges, GraphForm
from gcnviz.tracing.recorder import passes_messages
from gcnviz.tracing.trial_calls import (
    Use,
    module_of,
    use_of,
    weights_change_output,
)
from gcnviz.users_code import CodeError, MixedDevicesError, explained_errors

MAX_DENSE_NODES = 10_000
_NAMES_EDGES = re.compile(r"edge|index|^ei?$", re.IGNORECASE)
_NAMES_MATRIX = re.compile(r"adj|support|matrix|lap|^a(_?(t|hat|norm|tilde))?$", re.IGNORECASE)
_NAMES_NORMALISED = re.compile(r"(?<!un)norm|hat$|support", re.IGNORECASE)


def choose_form(
    function: Callable, x: Any, edges: Edges, failure: str = "The model failed", advice: str = ""
) -> GraphForm:
    """The form that `function(x, graph)` takes. It is a module, or a method of one.

    If it accepts no form, the CodeError has `failure`, the place in the user's code, and `advice`.
    """

    def tried(form: GraphForm) -> Use:
        with explained_errors(failure, advice):
            return use_of(function, x, edges, form)

    declared, errors = _declared(function), {}
    candidates = _candidates(function, declared, edges.nodes)
    for form in candidates:
        try:
            use = tried(form)
        except MixedDevicesError:
            raise
        except CodeError as error:
            errors[form] = error
            continue
        if declared:
            return form
        form = _first_accepted(_better(form, use, candidates), tried) or form
        return replace(form, note=_note(form, use))
    raise _likeliest(errors, declared, edges.nodes)


def weights_note(function: Callable, x: Any, edges: Edges, form: GraphForm) -> str:
    """That the edges have weights which the function does not use, if so."""
    if edges.weights is None or bool((edges.weights == 1).all()):
        return ""
    if form.layout is None and not form.takes_weights:
        name = getattr(function, "__name__", "forward")
        return f"The edges' weights are not used, as its {name} takes no edge_weight."
    with explained_errors("The model failed with other edge weights"):
        if weights_change_output(function, x, edges, form):
            return ""
    where = "edge_weight" if form.layout is None else form.argument
    return (
        f"The edges' weights are not used. The model was given them in {where}, "
        "but its output is the same without them."
    )


def _declared(function: Callable) -> str:
    name = str(getattr(module_of(function), "graph_form", "")).replace("normalized", "normalised")
    if name and name not in FORMS:
        raise CodeError(
            f"The module's graph_form is {name[:40]!r}. It must be one of {FORM_NAMES}."
        )
    return name


def _candidates(function: Callable, declared: str, nodes: int) -> list[GraphForm]:
    """The forms to try, in order."""
    parameters = inspect.signature(getattr(function, "forward", function)).parameters
    names = [name for name, each in parameters.items() if each.kind < each.VAR_POSITIONAL]
    name, weights = names[1] if len(names) > 1 else "second argument", parameters.get("edge_weight")
    needs_weights = weights is not None and weights.default is weights.empty
    plain = GraphForm(argument=name, takes_weights=weights is not None, needs_weights=needs_weights)
    if declared == "edge_index":
        return [plain]
    is_pyg = any(map(passes_messages, module_of(function).modules()))
    is_list = _NAMES_EDGES.search(name)
    dense = [torch.strided] if nodes <= MAX_DENSE_NODES and (declared or not is_list) else []
    coo, csr = torch.sparse_coo, torch.sparse_csr
    scaled = replace(
        plain, scaling=declared or "normalised", is_transposed=is_pyg or name.endswith("_t")
    )
    layouts = [csr, coo, *dense] if is_pyg else [coo, *dense, csr]
    matrices = [replace(scaled, layout=layout) for layout in layouts]
    if declared:
        return [scaled, *matrices] if needs_weights or (is_list and weights) else matrices
    return [*matrices, plain] if _NAMES_NORMALISED.search(name) else [plain, *matrices]


def _better(form: GraphForm, use: Use, candidates: list[GraphForm]) -> list[GraphForm]:
    """The forms that would normalise the graph exactly once, if this one does not."""
    if form.layout is not None:
        normalises = not use.skips_norm and (use.reaches_pyg or use.finds_degrees)
        # Without loops, code that divides by the degrees fails at a node with no neighbours.
        return [replace(form, scaling=each) for each in ("adjacency", "self-loops") if normalises]
    if use.skips_norm and form.needs_weights:  # As after PyG's transform GCNNorm.
        return [replace(form, scaling="normalised")]
    if use.skips_norm and not _NAMES_EDGES.search(form.argument):
        return [each for each in candidates if each.layout is not None]
    return []


def _first_accepted(forms: list[GraphForm], tried: Callable[[GraphForm], Use]) -> GraphForm | None:
    """The first that gives finite numbers, or else the first that raises no error."""
    accepted = []
    for form in forms:
        with suppress(CodeError):
            if tried(form).is_finite:
                return form
            accepted.append(form)
    return next(iter(accepted), None)


def _note(form: GraphForm, use: Use) -> str:
    """Nothing is said of a list of edges, where that is clearly what the function expects."""
    given = f"The model's {form.argument} was given {form.words}"
    if form.scaling != "edge_index":
        return f"{given}. {HOW_TO_CHOOSE}"
    if use.skips_norm:
        return f"{given}, and its layers with normalize=False do not normalise it. {HOW_TO_CHOOSE}"
    if _NAMES_MATRIX.search(form.argument) and not use.reaches_pyg:
        return f"{given}, which is not normalised. {HOW_TO_CHOOSE}"
    return ""


def _likeliest(errors: dict[GraphForm, CodeError], declared: str, nodes: int) -> CodeError:
    """The error of the form that the function's author most likely meant."""
    form, error = next(iter(errors.items()))
    is_unrelated = len({*map(str, errors.values())}) == 1
    if is_unrelated or (_NAMES_EDGES.search(form.argument) and not declared):
        return error
    if _NAMES_MATRIX.search(form.argument):  # torch can do the most with a dense one.
        form = max(errors, key=lambda each: (each.layout == torch.strided, each.layout is not None))
    told = [str(errors[form]), f"Its {form.argument} was given {form.words}."]
    if nodes > MAX_DENSE_NODES:
        told.append(f"A dense matrix is only made for up to {MAX_DENSE_NODES:,} nodes.")
    if not declared:
        told.append("It also failed with the other forms of the graph that were tried.")
    likeliest = CodeError(" ".join(told))
    likeliest.__cause__ = errors[form].__cause__
    return likeliest
