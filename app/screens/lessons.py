"""Guided lessons. A step shows one of the pages' own views, and leaves the sidebar's run alone."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import address
import playback
import streamlit as st
import viewer
import widgets
from address import OWN

from gcnviz.data.catalog import GRAPHS
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment, spelled
from gcnviz.experiment.option import Option
from gcnviz.experiment.settings import OPTIONS
from gcnviz.lessons import Lesson, Scene, Step, all_lessons
from gcnviz.views.actions import as_settings
from gcnviz.views.catalog import PAGE_OF

_OF_THE_PAGE = ("lesson", "step", "revealed")
READING_SECONDS = 600.0


def show() -> None:
    lessons = all_lessons()
    # Stored links into the lesson `laplacian` can leave its name out.
    is_inside = _points_inside(st.query_params)
    unnamed = "laplacian" if is_inside else next(iter(lessons))
    name = address.take("lesson", Option("", "", "", lessons), unnamed)
    lesson = lessons[name]
    number = address.take("step", Option("", "", "", low=1, high=len(lesson.steps)), 1)
    revealed = address.take("revealed", Option("", "", ""), False)
    step = lesson.steps[number - 1]
    order = [(key, i + 1) for key, each in lessons.items() for i in range(len(each.steps))]
    place = order.index((name, number))
    before, after = (order[i] if 0 <= i < len(order) else None for i in (place - 1, place + 1))

    _contents(lessons, name)
    _heading(lesson, number, before, after)
    scene = _scene(step, revealed)
    if "lesson" not in address.extras() and _points_inside(address.extras()) != is_inside:
        address.edit({"lesson": name})  # Without the name, the new link would mean another lesson.
    address.remembered(scene.view)  # A wrong value is dropped before the link is written.
    address.write_url({*_OF_THE_PAGE, *scene.view.remembered, *(OWN + key for key in _changes())})
    _words(step, scene, revealed)
    # A step speaks of the t-SNE, unless it chooses the graph.
    defaults = {"picture": "tsne"} | step.params(revealed) | _changes()
    playback.play(*scene, defaults=defaults, act=partial(_act, step, scene))
    with st.container(horizontal=True, vertical_alignment="center"):
        words = f"Explore this on the {PAGE_OF[step.view].capitalize()} page"
        st.button(words, on_click=_explore, args=[step, scene])
        if step.missing:
            st.caption(
                f"{step.missing} is not on this computer, so {scene.experiment.graph} stands in. "
                f"`gcnviz fetch {step.missing}` downloads it."
            )
    _prepare("reveal", step, True)
    if after:
        _prepare("next", lessons[after[0]].steps[after[1] - 1], False)


def _points_inside(names: Iterable[str]) -> bool:
    """Whether a link's parameters name a place in a lesson, or a change to one."""
    spelt = [spelled(name.lower()) for name in names]
    return any(name in ("step", "revealed") or name.startswith(OWN) for name in spelt)


def _contents(lessons: Mapping[str, Lesson], name: str) -> None:
    menu = address.widget_key("lesson-name", name)
    st.sidebar.radio(
        "Lessons, of about ten minutes each",
        list(lessons),
        format_func=lambda key: address.plain(f"{list(lessons).index(key)}. {lessons[key].title}"),
        key=menu,
        on_change=lambda: _go(st.session_state[menu], 1),
    )
    st.sidebar.caption("Page Down and Page Up, or a presenter's clicker, turn the steps.")


def _heading(lesson: Lesson, number: int, before: tuple | None, after: tuple | None) -> None:
    step, count = lesson.steps[number - 1], len(lesson.steps)
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-heading"):
        where = address.plain(f"{lesson.title}, {number} of {count}")
        st.markdown(
            f"#### {address.plain(step.title)} &nbsp; :small[:gray[{where}]]", anchors=False
        )
        last = "Next lesson" if after and number == count else "Next"
        for words, key, target in (("Back", "PageUp", before), (last, "PageDown", after)):
            st.button(words, key, shortcut=key, disabled=not target, on_click=_go, args=target)


def _words(step: Step, scene: Scene, revealed: bool) -> None:
    def named(text: str) -> str:
        return text.replace("{graph}", f"`{scene.experiment.graph}`")

    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(named(step.text))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for name in step.controls:
                _control(scene, name.replace("-", "_"))
            # A remedy can change settings for which this step has no control.
            unseen = {key: text for key, text in _changes().items() if key not in step.controls}
            if words := ", ".join(f"{key} {text}" for key, text in unseen.items()):
                undone = {OWN + key: None for key in unseen}
                st.button(address.plain(f"Undo {words}"), on_click=address.edit, args=[undone])
    with right.container(key="question"):
        st.markdown(f"**{named(step.question)}**")
        if revealed:
            st.markdown(named(step.answer))
        else:
            changes = {**_undone(), "revealed": "true"}
            st.button("Reveal", type="primary", on_click=address.edit, args=[changes])


def _control(scene: Scene, name: str) -> None:
    if name in scene.view.knobs:
        widgets.knobs({name: scene.view.knobs_for(scene.experiment)[name]}, scene.values, OWN)
    else:
        with st.container(width=widgets.WIDTH):
            widgets.setting(scene.experiment, name, OWN, scene.experiment["depth"])


def _scene(step: Step, revealed: bool) -> Scene:
    """With those of the student's changes that can be made."""
    if (graph := (step.params(revealed) | _changes()).get("graph")) in GRAPHS:
        playback.fetch_graph(Experiment(graph))
    kept: dict[str, str] = {}
    for key, text in _changes().items():
        try:
            step.scene(revealed, {**kept, key: text})
            kept[key] = text
        except UserError as error:
            address.refuse(OWN + key, str(error), "The lesson's own is used instead.")
    return step.scene(revealed, kept)


def _changes() -> dict[str, str]:
    own = [(key, text) for key, text in address.extras().items() if key.startswith(OWN)]
    return {key.removeprefix(OWN): text for key, text in own}


def _undone() -> dict[str, None]:
    """Removes the student's changes, and what the player has remembered."""
    return {
        key: None for key in address.extras() if key not in (*_OF_THE_PAGE, *address.EVERYWHERE)
    }


def _go(name: str, number: int) -> None:
    address.edit({**_undone(), "lesson": name, "step": str(number), "revealed": None})


def _act(step: Step, scene: Scene, action: dict[str, Any]) -> None:
    """A click changes the step where its view can show the change, and otherwise leaves it."""
    changes = as_settings(action, scene.experiment)
    if action.get("page") or changes.keys() - {*map(spelled, scene.view.knobs), *address.EDITS}:
        page = action.get("page") or PAGE_OF[step.view]
        leaving = {"experiment": action.get("experiment", scene.experiment.params), "page": page}
        playback.follow({**leaving, "set": changes})
        return
    if "experiment" in action:
        other = Experiment.from_params(action["experiment"])
        # A value may be the same and yet have to be set, if another model brings another default.
        new = other.chosen.keys() - scene.experiment.chosen.keys()
        differing = [n for n in OPTIONS if n in new or other[n] != scene.experiment[n]]
        changes = {spelled(name): OPTIONS[name].format(other[name]) for name in differing}
    address.edit({OWN + key: text for key, text in changes.items()})


def _explore(step: Step, scene: Scene) -> None:
    page, knobs = PAGE_OF[step.view], scene.view.knobs
    own = {} if page == "playground" else {"view": step.view}
    for name, value in scene.values.items():
        if value != knobs[name].default or (name == "node" and page == "playground"):
            own[spelled(name)] = knobs[name].format(value)
    playback.follow({"experiment": scene.experiment.params, "set": own, "page": page})


def _prepare(slot: str, step: Step, revealed: bool) -> None:
    """Work ahead while this step is read. A fault there is shown when its own step is reached."""
    with suppress(UserError):
        playback.prepare(*step.scene(revealed), f"{viewer.tab()}-{slot}", READING_SECONDS)
