"""The Model that stands for a user's `build(features, classes, depth)`."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from copy import deepcopy
from typing import Any, ClassVar, TypeAlias

import torch
from torch import Tensor, nn

from gcnviz.cache import MB, Cache
from gcnviz.graph import Matrix
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.layers import Layer
from gcnviz.nn.model import Model, Shape
from gcnviz.nn.outline import Outline, Stage
from gcnviz.nn.rules import Rule
from gcnviz.nn.settings import MAX_DEPTH, Settings
from gcnviz.tracing.adjacency import Edges
from gcnviz.tracing.arguments import tensors_in
from gcnviz.tracing.capture import takes_one_argument
from gcnviz.tracing.graph_forms import choose_form, weights_note
from gcnviz.tracing.isolation import seeded, untouched
from gcnviz.tracing.layer_finder import Trace, trace
from gcnviz.tracing.recorder import record
from gcnviz.tracing.withholding import Withholding, inlets_of
from gcnviz.users_code import CodeError, explained_errors

Build: TypeAlias = Callable[[int, int, int], nn.Module]
_CONTRACT = (
    "build(features, classes, depth) must return a new torch module, which is called as "
    "module(x, edge_index) or module(x, adj), and returns each node's class scores."
)
_USUAL_WIDTH = 32
_WIDTHS = Cache(MB // 16)


class EdgeList(Layer):
    """No layer is made of this. It lists both directions of each edge for a user's module."""

    @staticmethod
    def placed(operator: Matrix, settings: Settings, device: torch.device) -> Edges:
        return Edges.of(operator, device)


class OwnModule(Model):
    """Its stages are the outputs of the module's graph layers, and then any head's.

    Training calls the module as its author does. Only the stages need a record of the pass.
    `prepare` puts the graph in the form that the module takes, and every later call gets that.
    """

    make: ClassVar[Build]
    latex = ""
    defaults: ClassVar = {"decay_on": "all"}
    options = ("propagating",)
    is_opaque = True
    own_rule = Rule("The model's own.", "", matrix=lambda graph, _: graph.adjacency, layer=EdgeList)

    def build(self, shape: Shape, settings: Settings) -> None:
        self.module = self.made(shape, settings.depth, settings.seed)
        self._withholding: Withholding | None = None
        self._gives_probabilities = self._uses_own_statistics = False

    @classmethod
    def made(cls, shape: Shape, depth: int, seed: int) -> nn.Module:
        with (
            seeded(seed, torch.device("cpu")),
            explained_errors(f"{cls.title} failed at depth {depth}"),
        ):
            module = cls.make(shape.features, shape.classes, depth)
        if not isinstance(module, nn.Module):
            raise CodeError(f"{cls.title} returned {type(module).__name__}. {_CONTRACT}")
        if takes_one_argument(module.forward):
            raise CodeError(f"The forward of {cls.title}'s module takes one argument. {_CONTRACT}")
        if not any(parameter.requires_grad for parameter in module.parameters()):
            raise CodeError(f"The module from {cls.title} has no parameters to train.")
        return module

    def prepare(self, P: Edges, x: Tensor) -> None:
        self._choose_form(P, x)
        with torch.no_grad():
            if any(map(nn.parameter.is_lazy, self.parameters())):
                self._call(x)
            # A layer with cached=True must not see the edges before they can be withheld from it.
            with untouched(self.module):
                found = self._trace(x)
        wanted = self.shape.nodes, self.shape.classes
        if found.scores is None or found.scores.shape != wanted:
            given = "another shape" if found.scores is None else tuple(found.scores.shape)
            raise CodeError(
                f"The module from {self.title} must return scores of shape {wanted}, which is "
                f"(nodes, classes), and it returns {given}."
            )
        if not found.layers:
            raise CodeError(
                f"No layer of the module from {self.title} was seen to use the edges. {_CONTRACT}"
            )
        self.layer_names = [layer.name for layer in found.layers]
        self.weighted_steps = found.weighted
        self._stage_count, self._gives_probabilities = len(found.stages), found.gives_probabilities
        if self.hops() < len(found.layers):
            withholding = Withholding(inlets_of(found.layers), self.hops())
            with untouched(self.module), self._running(None):
                withholding.check(self.module, lambda: self._call(x))
            self._withholding = withholding
        with untouched(self.module), torch.no_grad():
            self.fingerprint = self.scores(P, x, Dropout(seed=0))[:100].cpu()

    def _choose_form(self, P: Edges, x: Tensor) -> None:
        x = x.to(self._dtype)
        form = choose_form(self.module.train(), x, P, self._failure)
        self.remark = f"{form.note} {weights_note(self.module, x, P, form)}".strip()
        self._graph, self._graph_name = form.arguments(P, self._dtype), form.argument

    def forward(self, P: Edges, x: Tensor, drop: Dropout) -> Iterator[Tensor]:
        yield from self._trace(x).stages

    def scores(self, P: Edges, x: Tensor, drop: Dropout) -> Tensor:
        seed = None if drop.random is None else int(drop.random.integers(2**32))
        result = next(tensors_in(self._call(x, seed)))
        return result.clamp_min(1e-38).log() if self._gives_probabilities else result

    def _trace(self, x: Tensor) -> Trace:
        x = x.to(self._dtype)
        with self.explaining_errors():
            return trace(record(self.module, lambda: self._call(x), x, self._graph.tensors))

    def _call(self, x: Tensor, seed: int | None = None) -> Any:
        """In training if it has a `seed`."""
        withheld = self._withholding.applied(self.module) if self._withholding else nullcontext()
        given = {"x": x, self._graph_name: self._graph.graph, **self._graph.named}
        versions = {name: tensor._version for name, tensor in given.items()}
        with self._running(seed), withheld:
            result = self.module(x.to(self._dtype), self._graph.graph, **self._graph.named)
        if changed := [name for name, each in given.items() if each._version != versions[name]]:
            raise CodeError(
                f"The module from {self.title} overwrites {changed[0]}, so each epoch would "
                "train on other data. Look for inplace=True, or for += on it."
            )
        return result

    @contextmanager
    def _running(self, seed: int | None) -> Iterator[None]:
        with (
            seeded(self.settings.seed if seed is None else seed, self.device),
            self.explaining_errors(),
        ):
            self.module.train(seed is not None)
            for part in self.module.modules() if self._uses_own_statistics else ():
                part.training |= getattr(part, "track_running_stats", False)
            yield

    @property
    def _dtype(self) -> torch.dtype:
        return next(self.parameters()).dtype

    @property
    def _failure(self) -> str:
        return f"The module from {self.title} failed"

    def explaining_errors(self) -> Any:
        return explained_errors(self._failure)

    @contextmanager
    def statistics_as_in_training(self) -> Iterator[None]:
        self._uses_own_statistics = True
        try:
            with untouched(self.module):
                yield
        finally:
            self._uses_own_statistics = False

    @property
    def stage_count(self) -> int:
        return self._stage_count

    @classmethod
    def stages(cls, settings: Settings) -> int:
        return MAX_DEPTH + 1

    def outline(self) -> Outline:
        """The layers that were found, by their names in the module, and then any head."""
        names = [*self.layer_names, "head"][: self.stage_count]
        return Outline([Stage([name]) for name in names])

    def hops(self) -> int:
        """The layers that get the edges. How far each one reaches is not known."""
        layers, kept = len(self.layer_names), self.settings.propagating
        return layers if kept == MAX_DEPTH else min(layers, kept)

    @classmethod
    def costed_width(cls, shape: Shape, settings: Settings) -> int:
        """The narrower side of its widest matrix, from one trial of `build` for each graph."""
        key: Any = cls, shape
        if (known := _WIDTHS.get(key)) is not None:
            return known
        with suppress(CodeError, RuntimeError):  # A lazy parameter has no shape yet.
            matrices = (W for W in cls.made(shape, settings.depth, 0).parameters() if W.ndim == 2)
            _WIDTHS.put(key, max((min(W.shape) for W in matrices), default=_USUAL_WIDTH))
        return _WIDTHS.get(key) or _USUAL_WIDTH

    def snapshot(self) -> dict[str, Tensor]:
        """With its buffers, such as BatchNorm's statistics."""
        return deepcopy(self.module.state_dict())

    def restore(self, snapshot: dict[str, Tensor]) -> None:
        self.module.load_state_dict(snapshot)

    def named_weights(self) -> dict[str, Tensor]:
        return self.snapshot()


def model_for(build: Any) -> type[Model]:
    """A new Model for a user's function, or the Model itself if it is one already."""
    if isinstance(build, type) and issubclass(build, Model):
        return build
    if isinstance(build, nn.Module) or not callable(build):
        raise CodeError(
            f"A model cannot be a {type(build).__name__} itself. Give a function: {_CONTRACT} "
            "For a module that you have trained, use gcnviz.inspect(module, data)."
        )
    described = getattr(build, "func", build)  # A partial has neither a name nor words.
    name = getattr(described, "__name__", "build").strip("<>")
    words = inspect.cleandoc(described.__doc__ or "")
    facts = {"title": name, "about": words.partition("\n")[0] or "Your own model."}
    return type(name, (OwnModule,), {"make": staticmethod(build), **facts})
