"""These are the verbs and cards for findings."""
