"""The reels of the depth slider and of lessons, kept beside the archive's runs for a restart."""

import hashlib

from gcnviz.runs import archive, origin

_SOURCE = origin.source_version(())


def recall(subject: tuple) -> str | None:
    """The JSON that `keep` was given for the same `subject`, if it is still whole."""
    return archive.read(key(subject))


def keep(subject: tuple, text: str) -> None:
    archive.write(key(subject), text)


def key(subject: tuple) -> str:
    """A picture also depends on the code that draws it."""
    content = repr([*origin.here("auto"), _SOURCE, subject])
    return hashlib.sha256(content.encode()).hexdigest()[:32]
