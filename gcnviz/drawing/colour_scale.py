"""One-sided colour scales, for amounts that cannot be negative."""

from typing import NamedTuple

import numpy as np

from gcnviz.drawing import palette
from gcnviz.graph import two_digits

STEPS = 25
MOST_DECADES = 4


class Ramp(NamedTuple):
    """Colours from the least value to the most, and the names of the first, middle and last."""

    colours: tuple[str, ...]
    names: tuple[str, str, str]


WARM = Ramp(("#fde04d", "#fdb52f", "#f57c1f", "#dc3a22", "#a1102a"), ("Yellow", "orange", "red"))
COOL = Ramp(("#f0dc3c", "#98cf44", "#2fae72", "#1f86a8", "#2450c4"), ("Yellow", "green", "blue"))


class Shading(NamedTuple):
    """Each value's colour as (n, 3) bytes, and a sentence that says what the colours mean."""

    rgb: np.ndarray
    key: str


def shaded(values: np.ndarray, ramp: Ramp, *, log: bool = False, unit: str = "") -> Shading:
    """A linear scale starts at zero, and a `log` scale at a power of ten.

    A value with no place on the scale is grey: infinity, and on a `log` scale zero.
    """
    has_place = np.isfinite(values) & ((values > 0) | (not log))
    placed = values[has_place]
    rgb = np.full((len(values), 3), palette.channels(palette.NEUTRAL), np.uint8)
    if not len(placed):
        return Shading(rgb, "")
    high = placed.max() or 1.0
    low, middle, shades = 0.0, high / 2, placed / high
    if log:
        low = 10 ** np.floor(np.log10(np.clip(placed.min(), high / 10**MOST_DECADES, high / 2)))
        middle, shades = np.sqrt(low * high), np.log(placed / low) / np.log(high / low)
    rgb[has_place] = _colours(shades, ramp)
    least, between, most = (two_digits(each) + unit for each in (low, middle, high))
    less = " or less" if placed.min() < low else ""
    first, second, third = ramp.names
    return Shading(rgb, f"{first} is {least}{less}, {second} {between} and {third} {most}.")


def _colours(shades: np.ndarray, ramp: Ramp) -> np.ndarray:
    """In a few steps, since the player prepares a mark for each colour."""
    at = np.rint(shades.clip(0, 1) * (STEPS - 1)) / (STEPS - 1)
    stops = np.linspace(0, 1, len(ramp.colours))
    channels = np.array([palette.channels(each) for each in ramp.colours]).T
    return np.stack([np.interp(at, stops, each) for each in channels], axis=1).astype(np.uint8)
