"""Every other part shares these values: plans, notices, outcomes, tools and platforms."""
