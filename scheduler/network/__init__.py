"""Recognise outside addresses, and make requests to them."""
