"""This has moved."""  # SHIM

from typing import Any

from scheduler.people.tokens import site_of as site_of
from scheduler.schedules.triggers import LARGEST_BODY as LARGEST_BODY
from scheduler.schedules.triggers import find as find
from scheduler.schedules.triggers import fire as fire

set_up: Any = None  # Only shadowed routes name it.
