"""Send what is in the outbox."""
