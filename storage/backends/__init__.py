"""This package holds what differs between SQLite and PostgreSQL."""
