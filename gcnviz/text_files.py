"""From a file's bytes to its text."""

import unicodedata

import chardet

from gcnviz.errors import UserError

# A table with a few French or Danish accents is too often taken for one of these.
_UNLIKELY = ("cp874", "tis-620", "cp1257", "cp1258")


def decoded(name: str, content: bytes) -> tuple[str, str]:
    """The text, with "\\n" line ends and composed accents, and the name of its encoding."""
    encoding = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_UNLIKELY,
        prefer_superset=True,
        max_bytes=len(content) + 1,
    )["encoding"]
    try:
        text = content.decode(encoding) if encoding else "\0"
    except UnicodeError:
        text = "\0"
    if encoding is None or "\0" in text:
        raise UserError(f"{name} holds bytes that are not text. Save it as UTF-8.")
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    return unicodedata.normalize("NFC", text), encoding
