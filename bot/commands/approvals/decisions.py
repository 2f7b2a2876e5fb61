from scheduler.schedules.decisions import *  # noqa: F403  # SHIM

from scheduler.schedules.decisions import Decidable as Request  # noqa: F401  # isort: skip  # SHIM
