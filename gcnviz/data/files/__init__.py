"""Users' graphs: each format becomes the same Parts, and one step builds the Graph from them."""

from gcnviz.data.files.account import ReadingWarning, Refusal
from gcnviz.data.files.choices import Choices, Reading
from gcnviz.data.files.reading import SUFFIXES, load, read

__all__ = ["SUFFIXES", "Choices", "Reading", "ReadingWarning", "Refusal", "load", "read"]
