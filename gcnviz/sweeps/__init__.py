"""What is reported from many runs: a sweep's tables, the paper's, and advice on depth."""
