"""These are the verbs and cards for saved schedules."""
