"""A one-sided colour scale, for amounts that cannot be negative."""

from typing import Any

import numpy as np

from gcnviz.drawing import palette

RAMP = ("#fde68a", "#fbab3c", "#ee5f27", "#c2255c", "#7b2fc4")
STEPS = 25
MOST_DECADES = 6


def shaded(values: np.ndarray, name: str, *, log: bool = False, unit: str = "") -> dict[str, Any]:
    """Keywords for `panels.points`: yellow for the least of `values`, and purple for the most.

    A linear scale starts at zero. A value with no place on the scale is grey: infinity, and on a
    `log` scale zero.
    """
    has_place = np.isfinite(values) & ((values > 0) | (not log))
    placed = values[has_place]
    shades = np.zeros(len(placed))
    scale: dict[str, Any] = {"name": name, "unit": unit, "values": values.astype(np.float32)}
    if len(placed):
        low, high, sign = 0.0, placed.max() or 1.0, ""
        shades = placed / high
        if log:
            low = 10 ** np.floor(np.log10(np.clip(placed.min(), high / 10**MOST_DECADES, high / 2)))
            shades = np.log(placed / low) / np.log(high / low)
            sign = "≤ " if placed.min() < low else ""
        scale["ends"] = [f"{sign}{_number(low)}{unit}", f"{_number(high)}{unit}"]
        scale["colours"] = [f"#{bytes(each).hex()}" for each in _colours(np.linspace(0, 1, 13))]
    rgb = np.tile(_channels(palette.NEUTRAL), (len(values), 1))
    rgb[has_place] = _colours(shades)
    return {"rgb": rgb, "scale": scale}


def _number(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"


def _colours(shades: np.ndarray) -> np.ndarray:
    """In a few steps, since the player prepares a mark for each colour."""
    at = np.rint(shades.clip(0, 1) * (STEPS - 1)) / (STEPS - 1)
    stops, ramp = np.linspace(0, 1, len(RAMP)), np.array([_channels(each) for each in RAMP])
    return np.stack([np.interp(at, stops, channel) for channel in ramp.T], axis=1).astype(np.uint8)


def _channels(colour: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)
