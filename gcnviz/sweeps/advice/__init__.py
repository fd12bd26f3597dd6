"""Which depth, norm and skip to use on a graph: a search within a time limit, and its reasons.

    rounds -> search -> standings -> wording

This file and `request.py` import no torch, so that the command can check its flags first.
"""
