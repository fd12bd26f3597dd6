"""What the commands do once their flags are checked. Only these modules wait for torch."""
