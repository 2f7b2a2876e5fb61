"""The verbs and cards for people, their accounts and what they share."""
