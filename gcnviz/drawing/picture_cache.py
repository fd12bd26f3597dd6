"""The reels of the depth slider and of lessons, kept beside the archive's runs for a restart."""

import hashlib
import json
from contextlib import suppress

from gcnviz.nn.device import choose_device
from gcnviz.runs import archive


def recall(subject: tuple) -> str | None:
    """The JSON that `keep` was given for the same `subject`, if it is still whole."""
    with suppress(OSError, ValueError):
        if isinstance(json.loads(text := archive.read(key(subject))), list):
            return text
    return None


def keep(subject: tuple, text: str) -> None:
    archive.write(key(subject), text)


def key(subject: tuple) -> str:
    """A picture also depends on the code that draws it."""
    code = archive.code_version() + archive.source_version(())
    content = code + choose_device("auto").type + repr(subject)
    return hashlib.sha256(content.encode()).hexdigest()[:32]
