"""This is the `duly` command, and the one place that wires the parts together."""
