"""The rules for people, their accounts and their tokens."""
