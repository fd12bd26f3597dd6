"""One file for each page, in the order of the navigation bar."""

from screens import compare, data, depth, lessons, playground, spectrum

SCREENS = {
    "playground": playground.show,
    "depth": depth.show,
    "spectrum": spectrum.show,
    "compare": compare.show,
    "lessons": lessons.show,
    "data": data.show,
}
