"""Benchmark files: found in GCNVIZ_DATA or the cache, or downloaded and checked."""

import errno
import hashlib
import math
import os
import socket
import ssl
import stat
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from gcnviz.cache import cache_folder
from gcnviz.errors import UserError

Progress: TypeAlias = Callable[[float], object]

_LINES = Path(__file__).with_name("checksums.txt").read_text(encoding="utf-8").splitlines()
CHECKSUMS = dict(map(str.split, _LINES[1:]))

RETRY = Retry(total=3, backoff_factor=1)
TIMEOUTS = (5, 15)  # Seconds to connect, and seconds of silence after that.
LONGEST_WAIT = 15  # Somebody is watching, so a server that asks for more seconds is not waited for.

_ELSEWHERE = "GCNVIZ_CACHE can name another folder."
_PROXY = "Check HTTPS_PROXY, or the system's proxy settings."


@dataclass(frozen=True)
class Download:
    """The files of one graph, which all lie under one address."""

    url: str
    files: tuple[str, ...]

    def at_hand(self) -> bool:
        return all(map(_find, self.files))

    def fetch(self, progress: Progress = lambda share: None) -> list[Path]:
        """The files' paths. `progress` hears the share done while any is downloaded."""

        def report(share: float) -> None:
            progress((len(paths) + share) / len(self.files))

        paths: list[Path] = []
        for name in self.files:
            path = _find(name) or self._download(name, report)
            if not _matches(path, name):
                raise UserError(
                    f"{path} does not match its checksum. Replace it with {self.url}{name}."
                )
            paths.append(path)
        return paths

    def _download(self, name: str, progress: Progress) -> Path:
        # The loop is here because a Retry that is handed to requests ends with the headers, and
        # would miss a connection that is cut in the middle of a file.
        path, retry = _places(name)[-1], RETRY
        while True:
            try:
                if _save(self.url + name, path, progress):
                    return path
                raise self._refusal(
                    name,
                    "arrived damaged. A network's sign-in page may have taken its place, "
                    "or the file has changed on the server.",
                )
            except OSError as error:
                cause, may_pass = _cause(error, path.parent)
                if not (may_pass and retry.total):
                    raise self._refusal(name, f"could not be downloaded: {cause}") from error
                retry = retry.increment()
                answer = getattr(error, "response", None)
                retry.sleep(answer.raw if answer is not None and _wait(answer) else None)

    def _refusal(self, name: str, fault: str) -> UserError:
        missing = ", ".join(file for file in self.files if not _find(file))
        advice = (
            f"You can also get {missing} from {self.url} and put them in "
            f"{_places(name)[-1].parent}, or in a folder named by GCNVIZ_DATA."
        )
        for path in _places(name):
            if isinstance(_open_error(path), PermissionError):
                advice = (
                    f"You have no permission to read {path} either. "
                    f"Its owner can run: chmod -R a+rX {path.parent}"
                )
        return UserError(f"{name} {fault} {advice}")


def _places(name: str) -> list[Path]:
    """Where a file is looked for. It is downloaded to the last."""
    folders = filter(None, [os.environ.get("GCNVIZ_DATA"), cache_folder() / "graphs"])
    return [Path(folder, name) for folder in folders]


def _find(name: str) -> Path | None:
    return next((path for path in _places(name) if not _open_error(path)), None)


def _open_error(path: Path) -> OSError | None:
    try:
        path.open("rb").close()
    except OSError as error:
        return error
    return None


def _matches(path: Path, name: str) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == CHECKSUMS[name]


def _save(url: str, path: Path, progress: Progress) -> bool:
    """Whether the file arrived intact. Only then does it take its name."""
    # Those who may write to a shared cache may add graphs too, with its sticky bit if it has one.
    _make_folder(path.parent, 0o1077)
    partial = path.with_name(f"{uuid.uuid4().hex}.part")
    file = partial.open("xb")
    try:
        with file, requests.get(url, stream=True, timeout=TIMEOUTS) as answer:
            answer.raise_for_status()
            size = answer.raw.length_remaining
            for chunk in answer.iter_content(2**16):
                file.write(chunk)
                progress(min(answer.raw.tell() / size, 1) if size else 0)
        if not _matches(partial, path.name):
            return False
        _inherit(partial, 0o044)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    progress(1)
    return True


def _make_folder(folder: Path, permissions: int) -> None:
    if not folder.is_dir() and folder != folder.parent:
        _make_folder(folder.parent, 0o055)
        folder.mkdir(exist_ok=True)
        _inherit(folder, permissions)


def _inherit(path: Path, permissions: int) -> None:
    """Grant those of `permissions` that the folder above grants, whatever the umask.

    The graphs are public, and a folder that others may read is meant to be shared.
    """
    with suppress(OSError):  # Some network and USB drives have no permissions to set.
        path.chmod(stat.S_IMODE(path.stat().st_mode) | path.parent.stat().st_mode & permissions)


def _cause(error: OSError, folder: Path) -> tuple[str, bool]:
    """What went wrong, and whether another try may succeed."""

    def rooted_in(*kinds: type[Exception]) -> bool:
        return any(isinstance(link, kinds) for link in _chain(error))

    faults = requests.exceptions
    if not isinstance(error, faults.RequestException):
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return f"there is no space left for it in {folder}. {_ELSEWHERE}", False
        if error.errno:
            return f"{folder} cannot be written ({error.strerror}). {_ELSEWHERE}", False
    if isinstance(error, faults.HTTPError) and error.response is not None:
        return _cause_of_status(error.response)
    if rooted_in(ssl.SSLCertVerificationError):
        return (
            "the server's certificate is not trusted. Check this computer's clock. If your network "
            "inspects traffic, name its certificate's file in REQUESTS_CA_BUNDLE."
        ), False
    # The error's own text is left out, since a proxy's address may hold a password.
    if rooted_in(faults.ProxyError, faults.InvalidURL, faults.InvalidSchema):
        return f"the proxy could not be reached, or refused. {_PROXY}", False
    unreachable = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH)
    if rooted_in(socket.gaierror) or any(
        getattr(link, "errno", None) in unreachable for link in _chain(error)
    ):
        return "the server cannot be found. This computer seems to be offline.", False
    if rooted_in(faults.ConnectTimeout):
        return "connecting timed out. The server is down, or the network blocks it.", False
    if rooted_in(ConnectionRefusedError):
        return "the connection was refused, by the server or by a firewall.", False
    if rooted_in(TimeoutError):
        return "the server stopped answering, and the download timed out.", True
    if rooted_in(ConnectionError, ssl.SSLEOFError, faults.ChunkedEncodingError):
        return "the connection was cut. Try again later.", True
    *_, root = _chain(error)
    return f"{root}.", False


def _cause_of_status(answer: requests.Response) -> tuple[str, bool]:
    code = answer.status_code
    if code in (408, 429) or code >= 500:
        fault = "has had too many requests from your network" if code == 429 else "is in trouble"
        wait = _wait(answer)
        when = f"in {math.ceil(wait / 60)} min" if wait else "later"
        return f"the server {fault} (HTTP {code}). Try again {when}.", wait <= LONGEST_WAIT
    if code == 407:
        return f"the proxy wants a password (HTTP 407). {_PROXY}", False
    if code in (404, 410):
        return f"the server no longer has it (HTTP {code}).", False
    return f"the server, or a filter on your network, denied it (HTTP {code}).", False


def _wait(answer: requests.Response) -> float:
    """The seconds that the header Retry-After asks for, or 0."""
    with suppress(InvalidHeader, ValueError, OverflowError):
        return RETRY.get_retry_after(answer.raw) or 0
    return 0


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """An error and those beneath it, since requests wraps the telling one in several others."""
    while error is not None:
        yield error
        error = error.__context__
