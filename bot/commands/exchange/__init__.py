"""Import and export schedules, history and calendars."""
