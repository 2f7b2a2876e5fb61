from scheduler.schedules.decisions import *  # noqa: F403  # SHIM
