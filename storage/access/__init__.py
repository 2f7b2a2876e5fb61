"""Queries on people, their secrets and their budgets."""
