from scheduler.schedules.conversations import *  # noqa: F403  # SHIM
