"""A one-sided colour scale, for amounts that cannot be negative."""

from typing import NamedTuple

import numpy as np

from gcnviz.drawing import palette

RAMP = ("#fcd94d", "#fb9a32", "#e5352b", "#b01e78", "#6a2bc0")
STEPS = 25
MOST_DECADES = 6


class Shading(NamedTuple):
    """Each value's colour as (n, 3) bytes, and a sentence that says what the colours mean."""

    rgb: np.ndarray
    key: str


def shaded(values: np.ndarray, *, log: bool = False, unit: str = "") -> Shading:
    """Yellow for the least of `values`, through red, to purple for the most.

    A linear scale starts at zero. A value with no place on the scale is grey: infinity, and on a
    `log` scale zero.
    """
    has_place = np.isfinite(values) & ((values > 0) | (not log))
    placed, rgb = values[has_place], np.tile(_channels(palette.NEUTRAL), (len(values), 1))
    if not len(placed):
        return Shading(rgb, "")
    high = placed.max() or 1.0
    low, middle, shades = 0.0, high / 2, placed / high
    if log:
        low = 10 ** np.floor(np.log10(np.clip(placed.min(), high / 10**MOST_DECADES, high / 2)))
        middle, shades = np.sqrt(low * high), np.log(placed / low) / np.log(high / low)
    rgb[has_place] = _colours(shades)
    yellow, red, purple = (f"{float(f'{each:.2g}'):g}{unit}" for each in (low, middle, high))
    less = " or less" if placed.min() < low else ""
    return Shading(rgb, f"Yellow is {yellow}{less}, red {red} and purple {purple}.")


def _colours(shades: np.ndarray) -> np.ndarray:
    """In a few steps, since the player prepares a mark for each colour."""
    at = np.rint(shades.clip(0, 1) * (STEPS - 1)) / (STEPS - 1)
    stops, ramp = np.linspace(0, 1, len(RAMP)), np.array([_channels(each) for each in RAMP])
    return np.stack([np.interp(at, stops, channel) for channel in ramp.T], axis=1).astype(np.uint8)


def _channels(colour: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)
