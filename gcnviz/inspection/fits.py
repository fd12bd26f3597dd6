"""One training by a user's own `fit`, as it is or with one thing changed, and what it shows."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import Any, NamedTuple

import torch
from torch import nn
from torch.optim import Optimizer
from torch.optim.optimizer import (
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
)
from torch.utils.weak import WeakIdKeyDictionary

from gcnviz.diagnosis.outcome import Dead
from gcnviz.errors import UserError
from gcnviz.inspection.batches import NodeFinder
from gcnviz.inspection.passes import Catcher, Caught, Pass, measured
from gcnviz.tracing.arguments import tensors_in
from gcnviz.tracing.isolation import seeded, untouched
from gcnviz.tracing.layer_finder import trace
from gcnviz.tracing.withholding import Inlet, Withholding, inlets_of
from gcnviz.users_code import CodeError, explained_errors

Check = Callable[[Pass], None]
Control = Callable[[nn.Module], AbstractContextManager[Check | None]]
"""It changes one thing while a model is trained and scored, and may check the first pass."""
GENTLER = 0.1
_ONLY_THE_FIRST = 2**62
_BUILT = WeakIdKeyDictionary()


class Look(NamedTuple):
    """A model on its first training batch, without dropout. The measures are an Outcome's."""

    layers: int = 0
    weighted: int = 0
    signal: float = 1.0
    variety: float = 1.0
    dead: Dead = Dead(0, 1, 0)


class Fit(NamedTuple):
    """`score` is −∞ if it overflowed and gave none. It has no `inlets` if no pass was seen."""

    score: float
    has_overflowed: bool
    untrained: Look
    trained: Look
    inlets: list[Inlet]


def fitted(
    build: Callable[[int], nn.Module],
    fit: Callable[[nn.Module], Any],
    depth: int,
    seed: int,
    control: Control | None = None,
) -> Fit:
    first: Caught | None = None
    untrained = Look()

    def take(caught: Caught) -> None:
        nonlocal first, untrained
        if first is None:
            first, untrained = caught, _look(caught.made)
            if check:
                check(caught.made)

    with seeded(seed, _generators_device()):
        with explained_errors(f"build({depth}) failed"):
            model = build(depth)
        _check_new(model)
        with control(model) if control else nullcontext() as check:
            catcher = Catcher(model, _ONLY_THE_FIRST, take)
            try:
                with catcher.catching():
                    score = _score(fit, model, depth)
            except CodeError:
                if not _has_overflowed(model):
                    raise
                score = -math.inf
            if catcher.bad_input and _has_overflowed(model):
                raise UserError(catcher.bad_input)
            trained = _look(first.made) if first else Look()
    inlets = inlets_of(first.found.layers) if first else []
    return Fit(score, _has_overflowed(model), untrained, trained, inlets)


def _generators_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _check_new(model: Any) -> None:
    if not isinstance(model, nn.Module):
        raise CodeError(f"build must return a new torch module, and not a {type(model).__name__}.")
    weights = [W for W in model.parameters() if W.requires_grad]
    if any(W in _BUILT for W in weights):
        raise CodeError(
            "build returned weights that it has returned before. It must make all of them anew, "
            "or each run would go on from the last."
        )
    _BUILT.update((W, True) for W in weights)


def _score(fit: Callable[[nn.Module], Any], model: nn.Module, depth: int) -> float:
    with explained_errors(f"fit failed at depth {depth}"):
        score = fit(model)
    with suppress(TypeError, ValueError, RuntimeError):
        if not isinstance(score, str) and math.isfinite(number := float(score)):
            return number
    raise CodeError(f"fit must return one finite validation score, and not {str(score)[:60]}.")


def _matrices(model: nn.Module) -> list[torch.Tensor]:
    """Frozen weights are left out, since the user may share them between models."""
    trained = (W for W in model.parameters() if W.requires_grad and not nn.parameter.is_lazy(W))
    return [W for W in trained if W.ndim > 1]


def _has_overflowed(model: nn.Module) -> bool:
    return not all(W.isfinite().all() for W in _matrices(model))


@contextmanager
def _as_evaluated(model: nn.Module) -> Iterator[None]:
    """BatchNorm goes on using the batch's own statistics, as it has no others before training."""
    with untouched(model), seeded(0, _generators_device()), torch.no_grad():
        for module in model.modules():
            module.training = getattr(module, "track_running_stats", False)
        yield


def _look(made: Pass) -> Look:
    """It has no measures if the pass cannot be made again, as when fit has moved the model."""
    try:
        with _as_evaluated(made.model), explained_errors(""):
            found = trace(made.recorded())
            rows = list(measured(found, made.nodes(found.layers, NodeFinder())).values())
            hidden = rows[: max(len(rows) - (found.layers[-1].output is found.scores), 1)]
    except CodeError:
        return Look()
    dead = [
        Dead(round(row["dead_units"] * row["width"]), round(row["width"]), number)
        for number, row in enumerate(hidden, start=1)
        if "width" in row
    ]
    first, last = hidden[0]["size"], hidden[-1]["size"]
    return Look(
        len(rows),
        found.weighted,
        last / first if 0 < first < math.inf else 1.0,
        hidden[-1].get("distance", 1.0),
        max(dead, key=lambda each: each.units / each.width, default=Look().dead),
    )


def with_few_hops(inlets: list[Inlet], kept: int) -> Control:
    """Only the first `kept` of the layers with these `inlets` get the edges."""

    @contextmanager
    def control(model: nn.Module) -> Iterator[Check]:
        withholding = Withholding(inlets, kept)

        def check(made: Pass) -> None:
            with _as_evaluated(model), explained_errors("The edges cannot be withheld"):
                withholding.check(model, made.run)

        with withholding.applied(model):
            yield check

    return control


@contextmanager
def gently(model: nn.Module) -> Iterator[None]:
    """Each step of an optimiser is taken with GENTLER times its learning rate of the moment."""
    rates: dict[int, Any] = {}

    def lower(optimiser: Optimizer, *_: Any) -> None:
        for group in optimiser.param_groups:
            rates[id(group)], group["lr"] = group["lr"], group["lr"] * GENTLER

    def restore(optimiser: Optimizer, *_: Any) -> None:
        for group in optimiser.param_groups:
            group["lr"] = rates[id(group)]

    with ExitStack() as hooks:
        hooks.enter_context(register_optimizer_step_pre_hook(lower))
        hooks.enter_context(register_optimizer_step_post_hook(restore))
        yield
    if not rates:
        raise CodeError("fit uses no torch optimiser, whose learning rate could be lowered.")


@contextmanager
def guessing(model: nn.Module) -> Iterator[Check]:
    """With its weight matrices held at zero, a model can only learn a constant answer."""

    @torch.no_grad()
    def clear(*_: Any) -> None:
        for W in _matrices(model):
            W.zero_()

    def check(made: Pass) -> None:
        with _as_evaluated(model), explained_errors("It failed with its weights at zero"):
            clear()  # These are copies, of weights that fit may have drawn anew.
            answers = torch.atleast_1d(next(tensors_in(made.run())))
        if not torch.allclose(answers, answers[:1], rtol=1e-3):
            raise CodeError("Its answer is not constant even then.")

    clear()
    with register_optimizer_step_post_hook(clear):
        yield check
    if any(W.any() for W in _matrices(model)):
        raise CodeError("Its weights could not be held at zero.")
