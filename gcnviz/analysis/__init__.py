"""Measures, diagnosis and embeddings: pure functions of arrays."""
