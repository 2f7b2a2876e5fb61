"""The verbs and cards for saved schedules."""
