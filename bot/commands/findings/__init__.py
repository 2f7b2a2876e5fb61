"""The verbs and cards for findings."""
