# SHIM
from scheduler.schedules.planning import plan_for as plan_for
