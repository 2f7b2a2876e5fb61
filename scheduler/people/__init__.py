"""These are the rules for people, their accounts and their tokens."""
