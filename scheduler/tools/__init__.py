"""This package has the tools that a run may call, and the one way to call them."""
