"""Change a schedule's state within a transaction. The caller has checked the rights."""
