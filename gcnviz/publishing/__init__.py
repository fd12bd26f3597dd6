"""`gcnviz publish`: the lessons and the depth slider, recorded as a site that needs no server."""
