"""One run, many runs, and where they are computed."""
