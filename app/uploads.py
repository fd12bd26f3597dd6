"""Uploaded graphs, kept in memory for their uploader's browser alone."""

from dataclasses import dataclass

import viewer

from gcnviz.cache import Belongings
from gcnviz.data.files import Choices, Reading
from gcnviz.experiment import own_name, own_names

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
    """In the menu it replaces other readings of the same files. Links to those still work."""
    browser = viewer.browser()
    others = [each.name for each in listed() if each.files != upload.files]
    _STORE.put((browser, upload.name), upload)
    for name in own_names(upload.reading.graph):
        _STORE.put((browser, "means", name), upload.name)
    _STORE.put(browser, list(dict.fromkeys([upload.name, *others]))[:MOST_LISTED])


def find(name: str) -> Upload | None:
    """The upload that a link or an experiment file asks for, by any of its names."""
    browser = viewer.browser()
    return _STORE.get((browser, _STORE.get((browser, "means", name)) or name))


def listed() -> list[Upload]:
    """This browser's graphs, the latest first."""
    return list(filter(None, map(find, _STORE.get(viewer.browser()) or ())))
