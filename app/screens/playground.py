"""The first screen: the player with its depth slider and its inspector, and the exports."""

from collections.abc import Mapping
from typing import Any

import address
import depth_slider
import exports
import page
import playback
import streamlit as st

from gcnviz.experiment import Experiment
from gcnviz.views.chosen_node import CHOSEN_NODE
from gcnviz.views.compare.side_by_side import pinned
from gcnviz.views.playground import PLAYGROUND


def show() -> None:
    page.show(
        PLAYGROUND, CHOSEN_NODE.knobs, has_depth_slider=True, buttons=_buttons, more=_own_parts
    )


def _buttons(experiment: Experiment, values: Mapping[str, Any]) -> None:
    first_step = {"page": "lessons", "set": {"lesson": "first-hop"}}
    st.button("New to this? Start small", on_click=playback.follow, args=[first_step])
    pins = pinned(address.extras().get("pins", ""), experiment)
    st.button("Pin for Compare", on_click=_pin, args=[pins])
    with st.popover("Export", key="export", on_change="rerun"):
        if st.session_state["export"]:
            exports.buttons(experiment, values["layer"])


def _own_parts(experiment: Experiment, values: Mapping[str, Any]) -> dict[str, Any]:
    parts = {"depths": depth_slider.describe(experiment, values["layer"])}
    inspected = address.knob_values(CHOSEN_NODE, experiment)
    if "node" not in address.extras():
        playback.release("inspector")
        return parts
    return {**parts, "inspector": playback.watch(CHOSEN_NODE, experiment, inspected, "inspector")}


def _pin(pins: str) -> None:
    address.edit({"pins": pins})
    st.toast(
        f"Pinned: {pins.count(';') + 1} of 4. Compare plays them on whichever graph is chosen."
    )
