# SHIM
from scheduler.model.options import JOB_OPTIONS as JOB_OPTIONS
from scheduler.model.options import LONGEST_NAME as LONGEST_NAME
from scheduler.model.options import LONGEST_TEXT as LONGEST_TEXT
from scheduler.model.options import ON_DEMAND as ON_DEMAND
from scheduler.model.options import Options as Options
from scheduler.model.plan import options_of as options_of
