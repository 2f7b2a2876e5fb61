"""Reach the language models, and price their answers."""
