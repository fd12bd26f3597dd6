"""Runs, and what is made of many: the scheduler, sweeps and the paper's tables."""
