"""Read what the operator has set, in the environment and in files."""
