"""From files' bytes to their text."""

import unicodedata
from collections.abc import Mapping

import chardet

from gcnviz.errors import UserError

# A table with a few French or Danish accents is too often taken for one of these.
_UNLIKELY = ("cp874", "tis-620", "cp1257", "cp1258")


def encoding_of(content: bytes) -> str:
    """It is "" for bytes that are no text."""
    found = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_UNLIKELY,
        prefer_superset=True,
        max_bytes=len(content) + 1,
    )
    return found["encoding"] or ""


def encodings_of(files: Mapping[str, bytes]) -> dict[str, str]:
    """Files in an older encoding are judged together, so that a name reads the same in each."""
    found = {name: encoding_of(content) for name, content in files.items()}
    older = [n for n in files if found[n][:3].lower() not in ("", "utf") and not files[n].isascii()]
    if len(older) > 1:
        found |= dict.fromkeys(older, encoding_of(b"\n".join(files[name] for name in older)))
    return found


def decoded(name: str, content: bytes, encoding: str | None = None) -> str:
    """The text, with "\\n" line ends and composed accents."""
    try:
        text = content.decode(encoding_of(content) if encoding is None else encoding)
    except (LookupError, UnicodeError):
        text = "\0"
    if "\0" in text:
        raise UserError(f"{name} holds bytes that are not text. Save it as UTF-8.")
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    return unicodedata.normalize("NFC", text)
