"""The verbs and cards for approvals and questions."""
