"""Decide which phrases of a request are its timing, and which belong to its task."""
