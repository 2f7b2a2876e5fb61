"""The verbs and cards for runs, their history and their cost."""
