"""These are the queries on runs, and on what they wait for and leave behind."""
