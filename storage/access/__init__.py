"""These are the queries on people, their secrets and their budgets."""
