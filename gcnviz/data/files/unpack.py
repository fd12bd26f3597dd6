"""From paths and archives to bytes, and from bytes to text, within the size limit."""

import bz2
import gzip
import io
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePath

from charset_normalizer import from_bytes

from gcnviz.errors import UserError

MAX_BYTES = 200 * 2**20
_STREAMS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
}
PACKED = (*_STREAMS, ".zip", ".tar", ".tgz")


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{name} is larger than the limit of {MAX_BYTES // 2**20} MB a file.")


def from_disk(paths: Iterable[Path], wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """The files named, and the `wanted` ones in the folders named."""
    files = {}
    try:
        for path in paths:
            inside = [path]
            if path.is_dir():
                inside = [f for f in sorted(path.iterdir()) if f.is_file() and wanted(f.name)]
            if not inside:
                raise UserError(f"The folder {path} holds no graph files.")
            for file in inside:
                check_bytes(file.name, file.stat().st_size)
                name = str(file) if file.name in files else file.name
                with file.open("rb") as stream:
                    files[name] = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{error.filename} cannot be opened: {error.strerror}.") from error
    return files


def archive(name: str, content: bytes) -> zipfile.ZipFile:
    """A zip file (as xlsx and npz are, too) whose members together keep to the limit."""
    opened = zipfile.ZipFile(io.BytesIO(content))
    check_bytes(f"Unpacked, {name}", sum(member.file_size for member in opened.infolist()))
    return opened


def unpacked(files: Mapping[str, bytes], wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """The files, with each archive replaced by its `wanted` members."""
    plain: dict[str, bytes] = {}
    for name, content in files.items():
        check_bytes(name, len(content))
        try:
            plain |= _members(name, content, wanted)
        except UserError:
            raise
        except Exception as error:
            raise UserError(f"{name} cannot be unpacked: {error}.") from error
    return plain


def _members(name: str, content: bytes, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    if name.lower().endswith(".tgz"):
        name = f"{name[:-4]}.tar.gz"
    if (suffix := PurePath(name).suffix.lower()) in _STREAMS:
        content = _STREAMS[suffix](io.BytesIO(content)).read(MAX_BYTES + 1)
        check_bytes(f"Unpacked, {name}", len(content))
        name = name[: -len(suffix)]
    if name.lower().endswith(".zip"):
        opened = archive(name, content)
        members = [m for m in opened.infolist() if wanted(PurePath(m.filename).name)]
        return {m.filename: opened.open(m).read(m.file_size) for m in members}
    if name.lower().endswith(".tar"):
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
            files = [m for m in tar if m.isfile() and wanted(PurePath(m.name).name)]
            check_bytes(f"Unpacked, {name}", sum(m.size for m in files))
            return {m.name: file.read() for m in files if (file := tar.extractfile(m))}
    return {name: content}


def as_text(name: str, content: bytes) -> str:
    """Text with "\\n" line ends and composed accents."""
    # Tables look like noise to the detector, so its threshold for noise is lifted.
    matches = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=100,
        preemptive_behaviour=False,
    )
    # Its ranking is not used: it can prefer "Î»" to "λ", and valid UTF-8 is no accident.
    match = min(matches, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None:
        raise UserError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    text = str(match)
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{name}, line {line:,}: a NUL byte is not text. Save the file as UTF-8.")
    return unicodedata.normalize("NFC", text)
