"""Make or edit a schedule, from the first words to Confirm."""
