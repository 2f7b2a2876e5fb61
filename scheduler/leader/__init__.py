"""Run the loops of the one process that keeps time, and of the workers that share its runs."""
