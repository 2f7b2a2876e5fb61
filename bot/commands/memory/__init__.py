"""These are the verbs and cards for an agent's memory and conversations."""
