"""These are the verbs and cards for approvals and questions."""
