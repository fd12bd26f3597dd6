"""One node's sums in one layer: worked out, and printed as the inspector's tables."""
