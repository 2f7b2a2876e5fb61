# SHIM
from scheduler.schedules.plan_text import plan_lines as plan_lines
from scheduler.schedules.plan_text import shown_options as shown_options
from scheduler.schedules.plan_text import shown_text as shown_text
from scheduler.schedules.plan_text import written as written
