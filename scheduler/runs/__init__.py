"""Take a run from its due time to a recorded result: claim it, start it and settle it."""
