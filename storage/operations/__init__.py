"""Queries for leadership, health, metrics and pruning."""
