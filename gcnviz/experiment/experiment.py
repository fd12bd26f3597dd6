"""The Experiment: what the sidebar edits, a link carries and the command line parses."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from gcnviz.data.catalog import GRAPHS, named_graph
from gcnviz.data.edits import Edits, edited_graph, edited_split
from gcnviz.data.shortcuts import with_shortcuts
from gcnviz.data.splits import make_split, with_detected_classes
from gcnviz.errors import UserError
from gcnviz.experiment import migration
from gcnviz.experiment.definitions import TABLES, Definition, define, look_up
from gcnviz.experiment.settings import EDIT_SETTINGS, NETWORK_SETTINGS, OPTIONS, SettingFields
from gcnviz.experiment.tables import RULES
from gcnviz.graph import Graph, Split, own_name
from gcnviz.nn.settings import Settings

if TYPE_CHECKING:
    from gcnviz.nn.model import Model
    from gcnviz.nn.rules import Rule

FORMAT, FORMAT_VERSION = "gcnviz-experiment", 1
_TITLE_SUFFICES = ("graph", "rule", "model", "norm", "activation")


@dataclass(frozen=True, repr=False, kw_only=True)
class Experiment(SettingFields):
    """A graph, a network and its training. Equal digests give equal runs on one CPU.

    Its keywords are the settings in settings.py. One left as None takes the default of the model,
    then of the graph, then the general one; `experiment["hidden"]` gives the value in force.
    `graph` is a name, or a Graph from `gcnviz.load`, which is then named by its digest and kept
    in `data`. `model` is a name, or a function `build(features, classes, depth)` that returns a
    torch module. That is then named after the function, and kept in `definitions`.

    >>> Experiment(graph="cora", model="appnp")["depth"]
    10
    """

    data: Graph | None = field(default=None, compare=False)
    definitions: tuple[Definition, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        data = self.graph if isinstance(self.graph, Graph) else self.data
        if data is not None and (
            data is self.graph or migration.graph_name(self.graph, [data]) == own_name(data)
        ):
            object.__setattr__(self, "graph", own_name(data))
        else:
            data = None
        object.__setattr__(self, "data", data)
        given = self.definitions
        if callable(self.model):
            given += (own := define(self.model),)
            object.__setattr__(self, "model", own.name)
        held = {d.setting: d for d in given if d.name == getattr(self, d.setting)}
        object.__setattr__(self, "definitions", tuple(held.values()))
        if "model" not in held:
            for name, value in migration.model_settings(self.model).items():
                object.__setattr__(self, name, value)
        for name, option in OPTIONS.items():
            value = getattr(self, name)
            if name not in held and (value is not None or getattr(Experiment, name) is not None):
                object.__setattr__(self, name, option.parse(name, value))

    def __getitem__(self, name: str) -> Any:
        value = getattr(self, name)
        return self.default(name) if value is None or not self.applies(name) else value

    def default(self, name: str) -> Any:
        if self.may_depend_on_network(name) and name in self.architecture.defaults:
            return self.architecture.defaults[name]
        return self.default_for_its_graph(name)

    def may_depend_on_network(self, name: str) -> bool:
        """No built-in rule or model decides a graph's settings, so those need no torch."""
        return RULES.is_loaded or name in NETWORK_SETTINGS

    def default_for_its_graph(self, name: str) -> Any:
        default = OPTIONS[name].default
        if source := GRAPHS.get(str(self.graph)):
            default, has_public = source.defaults.get(name, default), source.has_public_split
        else:
            has_public = bool(self.data and self.data.splits)
        if name == "split" and default == "public":
            return "public" if has_public and self["classes"] == "given" else "random"
        return default

    def applies(self, name: str) -> bool:
        """Whether the setting has any effect on this experiment."""
        return OPTIONS[name].applies(self, name)

    def change(self, **values: Any) -> "Experiment":
        """A copy with other settings."""
        return replace(self, **values)

    @property
    def edits(self) -> Edits:
        return Edits(**{name: e.form.read(name, self[name]) for name, e in EDIT_SETTINGS.items()})

    def unedited(self) -> "Experiment":
        """Without the edits that were made by hand. Its short cuts stay."""
        return self.change(**dict.fromkeys(EDIT_SETTINGS))

    @property
    def idle_note(self) -> str:
        """A sentence, if it has a norm or a skip that none of its layers can take."""
        idle = [n for n in self.architecture.idle_parts(self.settings) if self[n] != "none"]
        return (
            f"At depth {self['depth']} no layer can have a {' or a '.join(idle)}." if idle else ""
        )

    @property
    def propagation(self) -> "Rule":
        """What the name `rule` stands for, unless the model brings a rule of its own."""
        return self.architecture.own_rule or self._meaning("rule")

    @property
    def architecture(self) -> "type[Model]":
        """What the name `model` stands for."""
        return self._meaning("model")

    def _meaning(self, setting: str) -> Any:
        for definition in self.definitions:
            if definition.setting == setting:
                return definition.value
        return TABLES[setting][getattr(self, setting)]

    def _all_definitions(self) -> tuple[Definition, ...]:
        held = {definition.setting: definition for definition in self.definitions}
        return tuple(held.get(name) or look_up(name, getattr(self, name)) for name in TABLES)

    def with_definitions(self) -> "Experiment":
        """A copy that keeps the rule and the model as they are defined now, wherever it goes."""
        if len(self.definitions) == len(TABLES):
            return self
        return replace(self, definitions=self._all_definitions())

    def with_new_digest(self) -> "Experiment":
        """A copy that shares no results with this one, if its model is a user's function.

        That function's code may have changed since it was last called, and nothing would show it.
        """
        return replace(
            self, definitions=tuple(each.with_new_digest() for each in self._all_definitions())
        )

    @property
    def own_code(self) -> dict[str, str]:
        """The digests of its rule and its model, where they are a user's own."""
        own = (each for each in self._all_definitions() if each.digest)
        return {f"{each.setting} code": each.digest for each in own if self.applies(each.setting)}

    @property
    def settings(self) -> Settings:
        values = {name: self[name] for name in NETWORK_SETTINGS}
        source = GRAPHS.get(str(self.graph))
        values["has_word_weights"] = bool(source and source.has_word_weights)
        values["is_built_in"] = source is not None
        return Settings(**values, propagation=self.propagation, architecture=self.architecture)

    @property
    def params(self) -> dict[str, str]:
        """The text form for links and flags: only what applies and differs from its default."""
        return {spelled(name): OPTIONS[name].format(value) for name, value in self.chosen.items()}

    @property
    def in_force(self) -> dict[str, Any]:
        """Every setting by its name in links, for a table. One that has no effect is None."""
        return {spelled(name): self[name] if self.applies(name) else None for name in OPTIONS}

    @property
    def chosen(self) -> dict[str, Any]:
        given = {name: self[name] for name in OPTIONS if getattr(self, name) is not None}
        return {name: value for name, value in given.items() if value != self.default(name)}

    @property
    def digest(self) -> str:
        """The key for numbers: it is equal for experiments that give the same run."""
        return json.dumps(self.params | self.own_code)

    @property
    def display_key(self) -> tuple:
        """The key for what a view makes of it, which can depend on more than its own run.

        A view may vary the rule or the model, and so wake a setting that has no effect now. It
        may also show the name and the notes of a viewer's own graph.
        """
        given = (getattr(self, name) for name in OPTIONS)
        code = (each.digest for each in self._all_definitions() if each.digest)
        return *given, *code, self.data and self.data.display_digest

    def simplified(self) -> "Experiment":
        """The same run, spelled in the one way that all experiments with its digest share."""
        whole = self.with_definitions()
        return Experiment(**whole.chosen, data=self.data, definitions=whole.definitions)

    @classmethod
    def from_params(cls, params: Mapping[str, Any], data: Graph | None = None) -> "Experiment":
        """Read the text form. It holds names alone, so it can never open a file."""
        return cls(**{setting_name(name): value for name, value in params.items()}, data=data)

    def to_json(self, columns: Mapping[str, Any] | None = None, files: Sequence[str] = ()) -> str:
        """`files` names a user's files, and `columns` has the keywords of `load` that read them."""
        names = [name for name in OPTIONS if self.applies(name) and self[name] != ""]
        settings = {spelled(name): self[name] for name in names}
        document = {"format": FORMAT, "version": FORMAT_VERSION, "settings": settings}
        own = [setting for setting in TABLES if f"{setting} code" in self.own_code]
        more = {"files": files, "columns": columns, "own": own}
        return json.dumps(document | {k: v for k, v in more.items() if v}, indent=2) + "\n"

    @classmethod
    def from_json(cls, content: str | bytes, data: Graph | None = None) -> "Experiment":
        try:
            document = json.loads(content)
            version, settings = document["version"], {**document["settings"]}
        except (KeyError, RecursionError, TypeError, ValueError) as error:
            where = f": {error}" if isinstance(error, json.JSONDecodeError) else ""
            raise UserError(f"This is not a gcnviz experiment file{where}.") from error
        if document.get("format", FORMAT) != FORMAT or not isinstance(version, int):
            raise UserError("This is not a gcnviz experiment file.")
        if version != FORMAT_VERSION:
            raise UserError(
                f"The experiment file has version {version!r}, and this release reads version "
                f"{FORMAT_VERSION}. Upgrade gcnviz."
            )
        own = document.get("own")
        for setting in (name for name in TABLES if isinstance(own, list) and name in own):
            name = str(settings.get(setting))
            if name not in TABLES[setting] or not look_up(setting, name).digest:
                raise UserError(
                    f"Its {setting} {name[:40]!r} is somebody's own code, which an experiment file "
                    "never holds. Start gcnviz with the plugin that defines it."
                )
        return cls.from_params(settings, data)

    @property
    def graph_name(self) -> str:
        """What a person calls the graph. For a user's own, `graph` is only a digest."""
        return self.data.name if self.data else str(self.graph)

    @property
    def graph_title(self) -> str:
        """The same, with a built-in graph's title in place of its name."""
        return self.data.name if self.data else OPTIONS["graph"].words(self.graph)

    def load_graph(self) -> Graph:
        graph = edited_graph(self.given_graph(), self.edits)
        return with_shortcuts(graph, self["shortcuts"], self.seed)

    def given_graph(self) -> Graph:
        """The graph before its edits and its short cuts."""
        if source := GRAPHS.get(str(self.graph)):
            graph = named_graph(str(self.graph), *(self[name] for name in source.options))
        elif self.data is not None:
            graph = self.data
        else:
            raise UserError(
                "This experiment uses a graph from someone's own files, and they are needed. "
                "Drop the same files on the Data page, or give them to the command or the script."
            )
        return with_detected_classes(graph) if self["classes"] == "detected" else graph

    def load_split(self) -> Split:
        graph = self.given_graph()
        split = make_split(graph, self["split"], self["labels"], self.seed)
        return edited_split(graph, split, self.edits)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.chosen.items())
        return f"Experiment({settings})"


def saved_columns(content: str | bytes) -> dict[str, Any]:
    """How the files were read, from an experiment file that `from_json` accepts."""
    columns = json.loads(content).get("columns", {})

    def fits(key: str, value: Any) -> bool:
        if key == "features":
            return isinstance(value, list) and all(isinstance(name, str) for name in value)
        names = "source target weight node label layout keep sides graphs unlabelled"
        return key in names.split() and isinstance(value, str)

    if not isinstance(columns, dict) or not all(fits(*pair) for pair in columns.items()):
        raise UserError('Its "columns" must give names, under the keywords of gcnviz.load.')
    return {key: tuple(value) if key == "features" else value for key, value in columns.items()}


def saved_files(content: str | bytes) -> tuple[str, ...]:
    """The names of its graph's files, if an experiment file that `from_json` accepts has them."""
    files = json.loads(content).get("files")
    return tuple(map(str, files)) if isinstance(files, list) else ()


def in_titles(values: Mapping[str, Any]) -> str:
    """Settings as people read them.

    >>> in_titles({"rule": "random-walk", "depth": 8, "norm": "none", "skip": "residual"})
    'Mean, depth 8, no norm, skip: Residual'
    """

    def phrase(name: str, value: Any) -> str:
        noun, words = OPTIONS[name].noun, OPTIONS[name].words(value)
        if value == "none":
            return f"no {noun}"
        if name in _TITLE_SUFFICES:
            return words
        return f"{noun}{':' * isinstance(value, str | bool)} {words}"

    return ", ".join(phrase(*pair) for pair in values.items())


def setting_name(text: str) -> str:
    """The setting that a link, a file or a sweep names."""
    name = text.lower().replace("-", "_")
    if name not in OPTIONS:
        known = ", ".join(map(spelled, OPTIONS))
        raise UserError(f"{name[:40]!r} is not a setting. The settings are {known}.")
    return name


def spelled(name: str) -> str:
    """A setting's name as links and flags spell it."""
    return name.replace("_", "-")
