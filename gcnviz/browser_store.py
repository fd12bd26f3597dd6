"""What the server keeps for one browser: JSON records and files, private and for 30 days.

    CACHE/browsers-ACCOUNT/HASH-OF-THE-COOKIE/NAME.json

What cannot be written there stays in memory, and the store's `problems` say so.
"""

import hashlib
import json
import os
import re
import shutil
import stat
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from gcnviz.cache import BUDGET, MB, cache_folder
from gcnviz.errors import UserError

VERSION = 1
DAYS = 30
LIFETIME = DAYS * 24 * 3600
MAX_BYTES = 1000 * MB
"""For each browser."""
NEWER = (
    "Some of your data was saved by a newer gcnviz, so it is not shown. It is still on the server. "
    "Upgrade gcnviz to open it."
)
DAMAGED = "Some of your saved data is damaged, so it is not shown. It was not deleted."

LOCK = threading.RLock()
"""Hold it from reading a record to writing it back, since a browser may have several tabs."""
_ACCOUNT = os.getuid() if hasattr(os, "getuid") else 0
_IN_MEMORY: dict[Path, dict[str, bytes]] = {}
_ON_ERASE: list[Callable[[str], None]] = []


def is_token(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{32}", text))


def on_erase(forget: Callable[[str], None]) -> Callable[[str], None]:
    """Have `forget(token)` called when a browser's data is removed, to drop what is in memory."""
    _ON_ERASE.append(forget)
    return forget


class BrowserStore:
    """It holds no state of its own, so make one wherever it is needed."""

    def __init__(self, token: str) -> None:
        if not is_token(token):
            raise ValueError("A browser's token is 32 hexadecimal digits.")
        self.token = token
        self.folder = _root() / hashlib.sha256(token.encode()).hexdigest()[:32]

    def read(self, name: str) -> Any:
        """The record, or None if there is none or it is unreadable."""
        with suppress(UserError):
            return _parsed(self.read_file(f"{name}.json"))
        return None

    def write(self, name: str, record: Any) -> None:
        """Keep a JSON value, or raise a UserError if there is no room for it."""
        self.write_file(f"{name}.json", json.dumps({"version": VERSION, "record": record}).encode())

    def read_file(self, name: str) -> bytes | None:
        return self._unsaved.get(name) or self._on_disk(name)

    def write_file(self, name: str, content: bytes) -> None:
        """`name` is the program's own, never a user's. An unreadable record is not overwritten."""
        if not re.fullmatch(r"[a-z0-9-]+\.[a-z]+", name):
            raise ValueError(f"{name!r} is no name for a stored file.")
        with LOCK:
            if sum((self.sizes() | {name: len(content)}).values()) > MAX_BYTES:
                raise UserError(
                    f"The server keeps at most {MAX_BYTES // MB:,} MB for each browser, and this "
                    "would be more. Delete one of your graphs on the Data page first."
                )
            with suppress(OSError, UserError):
                if name.endswith(".json"):
                    _parsed(self._on_disk(name))
                self._save(name, content)
                self._unsaved.pop(name, None)
                return
            held = sum(len(each) for files in _IN_MEMORY.values() for each in files.values())
            if held - len(self._unsaved.get(name, b"")) + len(content) > BUDGET.limit / 2:
                raise UserError("The server has no room for this, on its disk or in its memory.")
            _IN_MEMORY.setdefault(self.folder, {})[name] = content

    def delete_file(self, name: str) -> None:
        with LOCK, suppress(OSError):
            self._unsaved.pop(name, None)
            (self.folder / name).unlink()

    def sizes(self) -> dict[str, int]:
        """The bytes of each file that is kept. A record is the file NAME.json."""
        sizes = {}
        with suppress(OSError):
            for path in self.folder.iterdir() if _is_ours(self.folder.parent) else ():
                with suppress(FileNotFoundError):  # Another tab may just have deleted it.
                    sizes[path.name] = path.stat().st_size
        return sizes | {name: len(content) for name, content in self._unsaved.copy().items()}

    @property
    def is_saved(self) -> bool:
        """Whether all that is kept would outlast a restart of the server."""
        return not self._unsaved

    @property
    def problems(self) -> list[str]:
        """Sentences for the user: what cannot be read, and what is not saved."""
        found = []
        for name in (name for name in self.sizes() if name.endswith(".json")):
            try:
                _parsed(self._on_disk(name))
            except UserError as error:
                found.append(str(error))
        unsaved = (
            "Some of your data could not be saved on the server's disk. You can use it now, but it "
            "will be lost when the server stops."
        )
        return [*dict.fromkeys(found), *[unsaved] * (not self.is_saved)]

    def renew(self) -> None:
        """Count the days from now."""
        with suppress(OSError):
            if _is_ours(self.folder.parent):
                _delete_if_expired(self.folder)
                os.utime(self.folder)

    def erase(self) -> None:
        """Remove all that is kept for this browser, on disk and in memory."""
        for forget in _ON_ERASE:
            forget(self.token)
        with LOCK:
            _IN_MEMORY.pop(self.folder, None)
            shutil.rmtree(self.folder, ignore_errors=True)
            if self.sizes():
                raise UserError("Some of your data could not be removed from the server's disk.")

    @property
    def _unsaved(self) -> dict[str, bytes]:
        return _IN_MEMORY.get(self.folder, {})

    def _on_disk(self, name: str) -> bytes | None:
        try:
            return (self.folder / name).read_bytes() if _is_ours(self.folder.parent) else None
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            return b""  # It is there but unreadable, as a damaged file is.

    def _save(self, name: str, content: bytes) -> None:
        cache_folder().mkdir(parents=True, exist_ok=True)
        for folder in (self.folder.parent, self.folder):
            folder.mkdir(0o700, exist_ok=True)
            if not _is_ours(folder):
                raise PermissionError(folder)
            folder.chmod(0o700)
        handle, path = tempfile.mkstemp(".partial", dir=self.folder)
        partial = Path(path)
        try:
            with os.fdopen(handle, "wb") as file:
                partial.chmod(0o600)
                file.write(content)
                file.flush()
                os.fsync(handle)
            partial.replace(self.folder / name)
        finally:
            partial.unlink(missing_ok=True)


def delete_expired() -> None:
    """Delete the data of each browser that has not come for DAYS."""
    with suppress(OSError):
        for folder in _root().iterdir() if _is_ours(_root()) else ():
            with suppress(OSError):
                _delete_if_expired(folder)


def _delete_if_expired(folder: Path) -> None:
    if time.time() - folder.stat().st_mtime > LIFETIME:
        shutil.rmtree(folder)


def _root() -> Path:
    """Several accounts may share the cache folder, so each has a folder of its own in it."""
    return cache_folder() / f"browsers-{_ACCOUNT}"


def _is_ours(folder: Path) -> bool:
    try:
        status = folder.lstat()
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and status.st_uid == _ACCOUNT


def _parsed(content: bytes | None) -> Any:
    if content is None:
        return None
    is_newer = False
    with suppress(KeyError, RecursionError, TypeError, ValueError):
        document = json.loads(content)
        if document["version"] == VERSION:
            return document["record"]
        is_newer = document["version"] > VERSION
    raise UserError(NEWER if is_newer else DAMAGED)
