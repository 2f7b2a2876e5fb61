"""Queries on schedules, their drafts and their audit record."""
