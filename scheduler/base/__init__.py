"""These small parts know nothing of schedules: errors, masking, loops, threads and child processes."""
