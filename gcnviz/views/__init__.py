"""One module for each screen. A view turns an experiment into frames."""
