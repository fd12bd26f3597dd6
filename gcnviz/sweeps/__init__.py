"""What is reported from many runs: a sweep's tables, and the paper's."""
