"""Queries on runs, and on what they wait for and leave behind."""
