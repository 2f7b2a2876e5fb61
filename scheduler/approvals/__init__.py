"""This package keeps the calls that wait for a decision, and the questions that wait for an answer."""
