"""Small parts that know nothing of schedules: errors, masking, loops, threads and child processes."""
