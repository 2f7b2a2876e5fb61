"""This package runs coding agents, which are programs that speak the Agent Client Protocol, each in a fresh box."""
