# SHIM
from scheduler.model.options import DEFAULT_AGENT as DEFAULT_AGENT
from scheduler.model.options import NO_DEADLINE as NO_DEADLINE
from scheduler.model.options import NOTHING as NOTHING
from scheduler.model.options import TEAM as TEAM
from scheduler.model.options import ForAgents as ForAgents
from scheduler.model.options import ForAlerts as ForAlerts
from scheduler.model.options import ForChecks as ForChecks
from scheduler.model.options import ForMessages as ForMessages
from scheduler.model.options import Mode as Mode
from scheduler.model.options import Preferences as Preferences
from scheduler.model.options import Writes as Writes
from scheduler.model.options import allowance_of as allowance_of
from scheduler.model.options import hours_of as hours_of
