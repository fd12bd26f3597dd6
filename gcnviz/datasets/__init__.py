"""A browser's uploads: their files and the user's choices, and the graphs that these give."""
