"""Benchmark files: found in GCNVIZ_DATA or the cache, or downloaded and checked."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from gcnviz.cache import cache_folder
from gcnviz.errors import UserError

Progress: TypeAlias = Callable[[float], object]

_LINES = Path(__file__).with_name("checksums.txt").read_text(encoding="utf-8").splitlines()
CHECKSUMS = dict(map(str.split, _LINES[1:]))


@dataclass(frozen=True)
class Download:
    """The files of one graph, which all lie under one address."""

    url: str
    files: tuple[str, ...]

    def at_hand(self) -> bool:
        return all(map(_find, self.files))

    def fetch(self, progress: Progress = lambda share: None) -> list[Path]:
        """The files' paths. `progress` hears the share done while any is downloaded."""
        paths = []
        for done, name in enumerate(self.files):
            bar = _Bar(progress, done, len(self.files))
            path = _find(name) or self._download(name, bar)
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != CHECKSUMS[name]:
                    raise UserError(
                        f"{path} does not match its checksum. Replace it with {self.url}{name}."
                    )
            paths.append(path)
        return paths

    def _download(self, name: str, bar: "_Bar") -> Path:
        import pooch

        pooch.get_logger().setLevel("WARNING")
        folder = cache_folder() / "graphs"
        downloader = pooch.HTTPDownloader(progressbar=bar, timeout=15, chunk_size=2**16)
        try:
            # pooch writes to a temporary file, and moves it into place once the checksum holds.
            pooch.retrieve(self.url + name, CHECKSUMS[name], name, folder, downloader=downloader)
        except (OSError, ValueError) as error:
            cause = "arrived damaged" if type(error) is ValueError else "could not be downloaded"
            missing = ", ".join(file for file in self.files if not _find(file))
            raise UserError(
                f"{name} {cause}. Get {missing} from {self.url} and put them in {folder}, "
                "or in a folder named by GCNVIZ_DATA."
            ) from error
        return folder / name


def _find(name: str) -> Path | None:
    folders = filter(None, [os.environ.get("GCNVIZ_DATA"), cache_folder() / "graphs"])
    return next((path for folder in folders if (path := Path(folder, name)).is_file()), None)


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch calls."""

    progress: Progress
    files_done: int
    files: int
    total: int = 0
    received: int = 0

    def update(self, count: int) -> None:
        self.received += count
        share = min(self.received / self.total, 1) if self.total else 0
        self.progress((self.files_done + share) / self.files)

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        self.progress((self.files_done + 1) / self.files)
