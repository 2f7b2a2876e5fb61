"""Turn words into parts. Each rule reads one kind of thing at a cursor, and knows nothing of the task around it."""
