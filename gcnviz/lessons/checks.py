"""Trying a lesson before the class does. It is served whatever is found, so these are warnings."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain

from gcnviz.data.catalog import at_hand
from gcnviz.drawing import Frame, Header
from gcnviz.errors import UserError
from gcnviz.experiment import migration
from gcnviz.lessons import controls, markup
from gcnviz.lessons.lesson import Lesson, Scene, Step
from gcnviz.lessons.pictures import MOST, VERDICT, names_in
from gcnviz.nn.device import reproducible


def warnings(lesson: Lesson) -> Iterator[str]:
    """Each starts with its file and its step."""
    for number, step in enumerate(lesson.steps, start=1):
        found = [*_of_the_words(step), *_of_the_scenes(step)]
        for warning in dict.fromkeys(found):
            yield f"{lesson.file}, step {number}: {warning}"


def _of_the_words(step: Step) -> Iterator[str]:
    if step.title.count("$") > 1:
        yield "title: it is plain text, so its formula is not drawn."
    for key in ("text", "question", "answer"):
        yield from (f"{key}: {mistake}" for mistake in markup.mistakes(getattr(step, key)))


def _of_the_scenes(step: Step) -> Iterator[str]:
    """As written, and with its `offline` settings, since the class may be on another computer."""
    if max(len(step.pictures), len(step.answer_pictures)) > MOST:
        yield f"pictures: more than {MOST} will be too small for a back row."
    for name in step.stops.keys() - set(step.controls):
        yield f"stops: {name} is not one of the step's controls."
    for prefix, variant in step.variants().items():
        if missing := [graph for graph in variant.graphs if not at_hand(graph)]:
            yield f"{prefix}it was not tried, for lack of its graph. Run gcnviz fetch {missing[0]}"
        else:
            yield from (prefix + warning for warning in _tried(variant))


def _tried(step: Step) -> Iterator[str]:
    scenes = []
    for key, revealed in [("settings", False), ("reveal", True)][: 1 + bool(step.reveal)]:
        try:
            scene = step.scene(revealed)
            names = [*_pictures(scene), VERDICT]
        except UserError as error:
            yield f"{key}: {error}"
            return
        scenes.append(scene)
        wanted = step.answer_pictures or step.pictures
        wanted += () if revealed else step.pictures
        for name in (name for name in wanted if name not in names):
            yield f"pictures: with its {key} the view has {', '.join(names)}, and no {name[:40]!r}."
    tables = {key: migration.names(getattr(step, key)) for key in ("settings", "reveal")}
    for key, listed in {"controls": step.controls, **tables}.items():
        for name in listed:
            # A setting may be meant for one of a control's other values.
            others = _other_scenes(step) if key == "settings" else ()
            if not any(controls.has_effect(scene, name) for scene in chain(scenes, others)):
                yield f"{key}: {name} has no effect on this view with these settings."
    for name in step.stops.keys() & set(step.controls):
        for text in step.stops[name]:
            try:
                step.scene(False, {name: text}).check()
            except UserError as error:
                yield f"stops: {error}"


def _other_scenes(step: Step) -> Iterator[Scene]:
    for name in step.controls:
        for choice in controls.option_of(step.scene(), name)[0].choices:
            try:
                yield step.scene(False, {name: choice})
            except UserError:
                continue


def _pictures(scene: Scene) -> list[str]:
    """Run the view until it has drawn all its pictures once."""
    view, experiment, values = scene
    scene.check()
    names: list[str] = []
    has_clock = False
    items = view.reel(view.subject(experiment, values), **view.reel_values(values))
    with closing(items), reproducible():
        for item in items:
            has_clock |= isinstance(item, Header) and bool(item.clock)
            if isinstance(item, Frame):
                names = names_in(item)
                if has_clock or view.batch:
                    break
    return names
