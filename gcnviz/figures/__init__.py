"""Plotly figures for notebooks and papers.

Each function takes one subject, a list of them, or a dict of them by the names to show.
"""

from gcnviz.figures.measures import collapse, layers
from gcnviz.figures.runs import curves, embedding, response

__all__ = ["collapse", "curves", "embedding", "layers", "response"]
