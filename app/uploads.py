"""Uploaded graphs, kept in memory for their uploader's browser alone."""

from dataclasses import dataclass

import viewer

from gcnviz.cache import Belongings
from gcnviz.data.files import Choices, Reading
from gcnviz.graph import own_name

_STORE = Belongings(share=0.75)
MOST_LISTED = 12


@dataclass(frozen=True)
class Upload:
    """The files stay, so that they can be read again with other choices."""

    files: dict[str, bytes]
    asked: Choices
    reading: Reading

    @property
    def name(self) -> str:
        return own_name(self.reading.graph)

    @property
    def title(self) -> str:
        """A menu tells its options apart by their words, so each reading needs its own."""
        graph = self.reading.graph
        return f"{graph.name} ({self.reading.choices.label or 'no class'}, {graph.digest[:4]})"


def keep(upload: Upload) -> None:
    browser = viewer.browser()
    names = [upload.name, *(each.name for each in readings())]
    _STORE.put((browser, upload.name), upload)
    _STORE.put(browser, list(dict.fromkeys(names)))


def find(name: str) -> Upload | None:
    return _STORE.get((viewer.browser(), name))


def readings() -> list[Upload]:
    """All that this browser has had read, the latest first."""
    return list(filter(None, map(find, _STORE.get(viewer.browser()) or ())))


def listed() -> list[Upload]:
    """For a menu, the latest reading of each set of files. Links to the others still work."""
    latest: list[Upload] = []
    for upload in readings():
        latest += [upload] if all(upload.files != each.files for each in latest) else []
    return latest[:MOST_LISTED]
