"""One node's sums in one layer: worked out, and shown as the inspector's messages and tables."""
