"""Graphs: built in, downloaded or read from files, and their splits."""
