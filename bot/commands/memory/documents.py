from scheduler.schedules.documents import *  # noqa: F403  # SHIM
