"""Make things happen on time, without knowing any chat platform."""
