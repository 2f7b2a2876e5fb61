"""Check and carry out what a person asks of a schedule."""
