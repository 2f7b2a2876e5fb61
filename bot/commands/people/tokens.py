from scheduler.people.tokens import *  # noqa: F403  # SHIM
