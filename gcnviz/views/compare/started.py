"""The sweeps and tables that a browser has started, and which of them a link means."""

import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from gcnviz.experiment import OPTIONS, Experiment, in_titles, spelled
from gcnviz.views.batches import Plan, batch_name
from gcnviz.views.view import View

MOST = 8
_CANCELLED = "-cancelled"


@dataclass(eq=False)
class Started:
    """One batch of runs, with all that it was started with. These fields are stored as JSON.

    settings  as a link spells them, but with those too that only an axis wakes
    knobs     its view's knobs, as a link spells them
    name      the `batch_name` of its runs, and `cells` that of its first seed's alone
    watcher   holds its work in the scheduler, in place of any one tab
    """

    settings: dict[str, str]
    knobs: dict[str, str]
    name: str
    cells: str
    title: str
    is_cancelled: bool = False
    watcher: str = field(default_factory=lambda: secrets.token_hex(16))

    @property
    def link(self) -> dict[str, str]:
        """The view's parameters that show it. A cancelled one's link starts it for nobody."""
        return {**self.knobs, "pressed": self.name + _CANCELLED * self.is_cancelled}


@dataclass
class Work:
    """What one browser has done in one view.

    started   the newest last
    left      the view's parameters when it was last on screen
    """

    view: View
    started: list[Started] = field(default_factory=list)
    left: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_record(cls, view: View, record: Any) -> "Work":
        """A record that is missing or of another shape gives no batches."""
        with suppress(AttributeError, KeyError, TypeError):
            started = [_restored(**each) for each in record["started"]]
            return cls(view, started[-MOST:], _texts(record["left"]))
        return cls(view)

    @property
    def record(self) -> dict[str, Any] | None:
        started = list(map(asdict, self.started))
        return {"started": started, "left": self.left} if started else None

    def named(self, link: Mapping[str, str]) -> Started | None:
        """The batch that the view's parameters name, whatever the sidebar has."""
        name = link.get("pressed", "").removesuffix(_CANCELLED)
        found = (e for e in reversed(self.started) if (e.name, e.knobs) == (name, _knobs(link)))
        return next(found, None)

    def take_up(
        self, experiment: Experiment, link: Mapping[str, str], stop: Callable[[str], None]
    ) -> Started | None:
        """The batch that a link shows, or None for a set-up that still waits for Start.

        One whose Start the link presses is added. That may `stop` the watcher of an old one.
        """
        if named := self.named(link):
            return named
        plan, values = plan_of(self.view, experiment, link), self.view.values(experiment, link)
        # The settings that are kept lack those that are swept, so they may suggest other defaults.
        knobs = _knobs(link) | {
            spelled(name): knob.format(values[name])
            for name, knob in self.view.knobs.items()
            if knob.usual and values[name] != knob.default
        }
        cells = batch_name([cell.experiment for cell in plan.cells([])])
        if same := [each for each in self.started if (each.cells, each.knobs) == (cells, knobs)]:
            return same[0]
        if "pressed" not in link or link["pressed"] != batch_name(plan.experiments):
            return None
        subject = self.view.subject(experiment, values)
        settings = {
            spelled(name): option.format(value)
            for name, option in OPTIONS.items()
            if (value := getattr(subject, name)) != getattr(Experiment, name)
        }
        if len(self.started) == MOST:
            oldest = max(self.started, key=lambda each: each.is_cancelled)  # Cancelled ones first.
            self.started.remove(oldest)
            stop(oldest.watcher)
        self.started.append(new := Started(settings, knobs, link["pressed"], cells, plan.title))
        return new


def plan_of(view: View, experiment: Experiment, link: Mapping[str, str]) -> Plan:
    assert view.plan
    values = view.values(experiment, link)
    subject = view.subject(experiment, values)
    return view.plan(subject, **{name: v for name, v in values.items() if name != "pressed"})


def difference(view: View, link: Mapping[str, str], own: Experiment, sidebar: Experiment) -> str:
    """Which settings a batch is of, if its runs would be others with the sidebar's."""
    values = view.values(own, link)
    # An axis can wake a setting that has no effect on `own` itself, so the cells are asked.
    cells = [cell.experiment for cell in plan_of(view, own, link).cells([])]
    held, changed = [], []
    for name in view.uses(values):
        given, present = getattr(own, name), getattr(sidebar, name)
        is_chosen = name == "graph" or given != getattr(Experiment, name)
        using = [cell for cell in cells if (is_chosen or given != present) and cell.applies(name)]
        differs = given != present and any(
            cell.change(**{name: present})[name] != cell[name] for cell in using
        )
        changed += [OPTIONS[name].noun] * differs
        if using and (is_chosen or differs):
            held.append(" or ".join(dict.fromkeys(_words(cell, name) for cell in using)))
    if not changed:
        return ""
    return (
        f"These runs were started with {', '.join(held)}. "
        f"The present settings differ in {', '.join(changed)}."
    )


def _restored(settings: Any, knobs: Any, is_cancelled: Any, **texts: Any) -> Started:
    is_cancelled = is_cancelled is True
    return Started(_texts(settings), _texts(knobs), is_cancelled=is_cancelled, **_texts(texts))


def _texts(stored: Any) -> dict[str, str]:
    return {key: str(value) for key, value in stored.items()}


def _words(experiment: Experiment, name: str) -> str:
    return experiment.graph_title if name == "graph" else in_titles({name: experiment[name]})


def _knobs(link: Mapping[str, str]) -> dict[str, str]:
    return {key: text for key, text in link.items() if key != "pressed"}
