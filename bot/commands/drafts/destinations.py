# SHIM
from scheduler.model.plan import channel_names as channel_names
from scheduler.schedules.destinations import destination as destination
from scheduler.schedules.destinations import inspected as inspected
from scheduler.schedules.destinations import sources as sources
from scheduler.schedules.destinations import to_asker as to_asker
