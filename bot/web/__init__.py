"""The HTTP API and the pages are a thin layer over the commands."""
