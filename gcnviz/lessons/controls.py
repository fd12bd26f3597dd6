"""A step's controls, as the slide draws them, and the few values that a published site records."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS, Option
from gcnviz.lessons.lesson import Scene, Step
from gcnviz.views.view import Knob

FEW = 3


def option_of(scene: Scene, name: str) -> tuple[Option, Any]:
    """What is declared under a name from a link, and its value in this scene."""
    view, experiment, values = scene
    name = name.replace("-", "_")
    if name in view.knobs:
        return view.knobs_for(experiment, values)[name], values[name]
    value = experiment[name]
    return OPTIONS[name], min(value, experiment["depth"]) if name == "propagating" else value


def has_effect(scene: Scene, name: str) -> bool:
    view, experiment, values = scene
    name = name.replace("-", "_")
    if knob := view.knobs.get(name):
        return knob.needs(experiment) and knob.when(values)
    return name in view.remembered or (name in view.uses(values) and experiment.applies(name))


def describe(scene: Scene, name: str, stops: Sequence[str] | None = None) -> dict[str, Any]:
    """For controls.js. With `stops`, the control offers those values alone."""
    option, value = option_of(scene, name)
    text = "" if value is None else option.format(value)
    control = {"name": name, "label": option.label, "help": option.help, "value": text}
    if isinstance(value, bool):
        return control | {"kind": "switch"}
    if option.step:
        offered = {*(_steps(scene, name) if stops is None else stops), text}
        return control | {"kind": "slider", "options": sorted(offered, key=float)}
    if stops is None and not option.choices:
        step = 1 if isinstance(option.low, int) else "any"
        limits = {"min": option.low, "max": option.high, "step": step}
        return control | ({"kind": "text"} if option.low is None else {"kind": "number", **limits})
    is_several = stops is None and isinstance(value, tuple)
    choices = option.offered() if stops is None else stops
    options = {
        each: option.words(option.parse(name, each)) if each else "none"
        for each in ([*value, *choices] if is_several else [*choices, text])
    }
    return control | {"kind": "several" if is_several else "menu", "options": [*options.items()]}


def _steps(scene: Scene, name: str) -> list[str]:
    option = option_of(scene, name)[0]
    low, high, step = option.low or 0, option.high or 0, option.step or 1
    high = scene.experiment["depth"] if name == "propagating" else high
    return [option.format(round(low + i * step, 9)) for i in range(round((high - low) / step) + 1)]


def stops(step: Step, revealed: bool, name: str) -> list[str]:
    """The step's own values, before and after Reveal, and those in its `stops` or else a few."""
    scene = step.scene(revealed)
    option, value = option_of(scene, name)
    own = [option_of(step.scene(each), name)[1] for each in (False, True)]
    found = list(dict.fromkeys(option.format(each) for each in own if each is not None))
    for text in step.stops.get(name) or _suggestions(scene, name):
        with suppress(UserError):
            if name in step.stops or len(found) < FEW:
                text = option.format(option.parse(name, text))
                step.scene(revealed, {name: text}).check()
                found += [] if text in found else [text]
    if option.low is not None:
        return sorted(found, key=float)
    order = [] if isinstance(value, tuple) else option.offered()
    return sorted(found, key=lambda text: order.index(text) if text in order else len(order))


def _suggestions(scene: Scene, name: str) -> list[str]:
    option, value = option_of(scene, name)
    if isinstance(value, bool):
        return ["true", "false"]
    if isinstance(option, Knob) and (option.text or option.several):
        return []
    if option.choices:
        return [choice for choice in option.offered() if not option.needs_download(choice)]
    value = value or option.low or 0
    step = option.step or (1 if isinstance(option.low, int) else value)
    near = [2 * value, value / 2, *(value + count * step for count in (1, 2, 3, -1, -2))]
    near = [round(step * round(each / step), 9) if option.step else each for each in near]
    allowed = _steps(scene, name) if option.step else None
    return [text for text in map(option.format, near) if allowed is None or text in allowed]
