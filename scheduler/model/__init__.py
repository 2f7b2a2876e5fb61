"""The values that every other part shares: plans, notices, outcomes, tools and platforms."""
