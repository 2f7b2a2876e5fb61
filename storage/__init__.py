"""This package holds the tables, queries and migrations. Queries run within their caller's transaction."""
