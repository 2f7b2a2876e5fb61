"""Turn the bytes that a site sent into text or a feed's entries. `isolation` runs the rest in other processes."""
