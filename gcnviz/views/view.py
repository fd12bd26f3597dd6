"""A View is one picture of an experiment, with its knobs. Pages and lessons both show Views."""

from collections.abc import Callable, Collection, Generator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gcnviz.errors import UserError
from gcnviz.experiment import Experiment, Option, in_titles, spelled
from gcnviz.experiment.settings import EDIT_SETTINGS, GRAPH, OPTIONS

MAX_TEXT = 2000
SPLIT_SETTINGS = ("split", "labels", "train_on")
OPERATOR_SETTINGS = ("rule", "self_loop", "left_power", "right_power")
GRAPH_SETTINGS = (
    "graph",
    *(n for n, option in OPTIONS.items() if option.group == GRAPH and n not in SPLIT_SETTINGS),
    *(name for name in EDIT_SETTINGS if name not in SPLIT_SETTINGS),
)


@dataclass(frozen=True, kw_only=True)
class Knob(Option):
    """A view's own control. It takes a choice, a number or a switch as an Option does, or `text`.

    several  it takes a comma list of `choices`, and its value is a tuple
    titles   the words that its menu shows for some of the choices
    stepper  its choices stand in a row, in order
    resets   the knobs that go back to their defaults when it changes
    most     its upper limit for an experiment, where that is below `high`
    widened  its upper limit, from an experiment and the other knobs, where that is above `high`
    usual    its default for an experiment, where that is not always `default`
    when     whether it applies, given the values of the view's knobs
    needs    whether it applies to an experiment. If not, it has no widget.
    hidden   it is set by clicks in the picture, and has no widget
    sticky   a chosen value stays in the link even if it is the default, for other views to read
    seeks    it only says where the clock starts
    """

    default: Any
    text: bool = False
    several: bool = False
    titles: Mapping[str, str] = field(default_factory=dict)
    stepper: bool = False
    resets: tuple[str, ...] = ()
    most: Callable[[Experiment], int] | None = None
    widened: Callable[[Experiment, Mapping[str, Any]], float] | None = None
    usual: Callable[[Experiment], Any] | None = None
    when: Callable[[Mapping[str, Any]], bool] = lambda _: True
    needs: Callable[[Experiment], bool] = lambda _: True
    hidden: bool = False
    sticky: bool = False
    seeks: bool = False

    def within(self, experiment: Experiment, given: Mapping[str, Any] | None = None) -> "Knob":
        if not self.needs(experiment):
            return replace(self, hidden=True)
        if self.usual:
            return replace(self, default=self.usual(experiment))
        if self.widened:
            return replace(self, high=max(self.widened(experiment, given or {}), self.high or 0))
        if self.most is None or self.high is None:
            return self
        high = min(self.most(experiment), self.high)
        return replace(self, high=high, default=self.default and min(self.default, high))

    def parse(self, name: str, value: Any) -> Any:
        if self.several:
            parts = self.split(self.format(value))
            return tuple(dict.fromkeys(Option.parse(self, name, part) for part in parts))
        if not self.text:
            return super().parse(name, value)
        if len(str(value)) > MAX_TEXT:
            raise UserError(f"{spelled(name)} can have up to {MAX_TEXT:,} characters.")
        return str(value).strip()

    def format(self, value: Any) -> str:  # type: ignore[override]
        if isinstance(value, list | tuple):
            return ",".join(value)
        return str(value) if self.text else Option.format(value)


def stamp(experiment: Experiment, used: Collection[str] = OPTIONS) -> str:
    """For a saved picture: the main settings among those `used`, and any other that was changed."""
    named = ("rule", "model", "depth", *experiment.chosen)
    names = [n for n in used if n in named and n != "graph" and experiment.applies(n)]
    graph = experiment.graph_title if "graph" in used else ""
    return ", ".join(filter(None, (graph, in_titles({name: experiment[name] for name in names}))))


PLACE = Knob("Place", "Where it is paused.", low=0.0, high=1e6, default=None)


@dataclass(frozen=True)
class View:
    """`reel(experiment, **knobs)` yields a Header, Frames and Notes, and None between steps.

    lead       what to try first, in Markdown; a function gets the same arguments as `reel`
    more       Markdown that folds away under the picture: terms, formulas, sources
    uses       given the knobs' values, the settings that the picture depends on
    batch      it shows runs from the pool and the disk, so it is never answered from memory
    plan       for a batch that lasts beyond its page: its runs, from the arguments of `reel`
               without `pressed`. See started.py.
    place      the name under which a link holds the place where its clock is paused. If that
               is "epoch", the reel also takes `only`, to draw that one epoch and no other.
    stops      if `place` is a knob too, the values that the reel has whatever that knob is
    trains     the runs that it trains, from the arguments of `reel`, if not just the experiment
    looks      the player's other choices that a link holds. The reel does not depend on them.
    crop       what a lesson has cut it down to
    """

    title: str
    lead: str | Callable[..., str]
    reel: Callable[..., Generator]
    knobs: Mapping[str, Knob] = field(default_factory=dict)
    more: str = ""
    uses: Callable[[Mapping[str, Any]], Collection[str]] = lambda _: OPTIONS
    batch: bool = False
    place: str = ""
    stops: Collection[float] = ()
    looks: Mapping[str, Knob] = field(default_factory=dict)
    plan: Callable[..., Any] | None = None
    trains: Callable[..., list[Experiment]] | None = None
    crop: tuple = ()

    @property
    def key(self) -> tuple:
        """Tells its reels from every other view's, in a cache."""
        return self.reel.__module__, self.reel.__name__, self.crop

    @property
    def remembered(self) -> dict[str, Knob]:
        """What the player sets by itself, and a link holds."""
        place = {self.place: self.knobs.get(self.place, PLACE)} if self.place else {}
        return {**place, **self.looks}

    def showing(
        self, url: str, linked: Mapping[str, Any], defaults: Mapping[str, str] | None = None
    ) -> dict[str, Any]:
        """A Showing, for player.js. What is `linked` comes before a page's own `defaults`."""
        given = defaults or {}
        usual = {
            name: knob.parse(name, given[name]) if name in given else knob.default
            for name, knob in self.remembered.items()
        }
        looks = {name: linked.get(name) or usual[name] for name in self.looks}
        remembered = {**dict.fromkeys(usual), **linked, **looks}
        start = usual.get(self.place)
        return {"url": url, "place": self.place, "start": start, "remembered": remembered}

    def reel_values(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The knobs' values, such that pausing asks for no new reel."""
        has_it = values.get(self.place) in self.stops
        return {**values, **({self.place: self.knobs[self.place].default} if has_it else {})}

    def knobs_for(
        self, experiment: Experiment, given: Mapping[str, Any] | None = None
    ) -> dict[str, Knob]:
        """`given` has knobs' values, checked or not, since one can decide another's range."""
        return {name: knob.within(experiment, given) for name, knob in self.knobs.items()}

    def values(self, experiment: Experiment, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every knob's value: the checked one from `given`, or else its default."""
        return {
            name: knob.parse(name, given[spelled(name)]) if spelled(name) in given else knob.default
            for name, knob in self.knobs_for(experiment, given).items()
        }

    def settings(self, experiment: Experiment, values: Mapping[str, Any]) -> Collection[str]:
        """Those that it `uses`, and the seed if that draws short cuts for it."""
        used = self.uses(values)
        needs_seed = "shortcuts" in used and "seed" not in used and experiment["shortcuts"]
        return (*used, "seed") if needs_seed else used

    def subject(self, experiment: Experiment, values: Mapping[str, Any]) -> Experiment:
        """The experiment without the settings that make no difference to this view."""
        used = {name: getattr(experiment, name) for name in self.settings(experiment, values)}
        whole = Experiment(**used, data=experiment.data, definitions=experiment.definitions)
        return whole.with_definitions()

    def runs(self, experiment: Experiment, values: Mapping[str, Any]) -> list[Experiment]:
        """What it trains before the viewer's eyes. A batch has a Start button of its own."""
        if self.batch or "epochs" not in self.uses(values):
            return []
        subject = self.subject(experiment, values)
        return self.trains(subject, **values) if self.trains else [subject]

    def seen(self, experiment: Experiment, values: Mapping[str, Any]) -> Experiment:
        """A user's module has no rule, but a view that ignores the model may need one."""
        hides_rule = "model" not in self.uses(values) and not experiment.applies("rule")
        return experiment.change(model=Experiment.model) if hides_rule else experiment

    def source(self, experiment: Experiment, values: Mapping[str, Any]) -> str:
        return stamp(experiment, self.settings(experiment, values))

    def lead_for(self, experiment: Experiment, values: Mapping[str, Any]) -> str:
        if isinstance(self.lead, str):
            return self.lead
        return self.lead(self.seen(experiment, values), **values)
