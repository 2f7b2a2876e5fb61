"""From the bytes that a site sent to text or a feed's entries. `isolation` runs the rest in other processes."""
