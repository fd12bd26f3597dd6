"""One colour for one thing, on every page and in both themes.

The classes start with Okabe and Ito's colour-blind-safe set, and each also has its own shape.
"""

CLASSES = (
    *("#1683c9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#8e6bd8", "#b0a000", "#a0644f", "#e0457b", "#7a8b99"),
)
NEUTRAL = "#8b95a1"
SPECTRUM = "rgba(139,149,161,0.45)"
RESPONSE = "#8e6bd8"
SIGNAL = "#e69f00"
TRAIN = "#8b95a1"
VALIDATION = "#1683c9"
TEST = "#d55e00"
SHORTCUT = "#9256e8"
NEGATIVE, POSITIVE = "#1672c9", "#d9480f"
FOR_THE_PLAYER = {"classes": CLASSES, "neutral": NEUTRAL, "accent": RESPONSE}
FOR_THE_PLAYER |= {"negative": NEGATIVE, "positive": POSITIVE, "shortcut": SHORTCUT}


def series(number: int) -> str:
    """For lines that stand for experiments."""
    return CLASSES[number % len(CLASSES)]


def channels(colour: str) -> list[int]:
    """The red, green and blue of #rrggbb."""
    return list(bytes.fromhex(colour[1:]))


def faded(colour: str) -> str:
    red, green, blue = channels(colour)
    return f"rgba({red},{green},{blue},0.18)"
