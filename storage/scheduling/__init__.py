"""These are the queries on schedules, their drafts and their audit record."""
