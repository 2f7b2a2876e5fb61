"""This package lets a model use its tools until it has a report."""
