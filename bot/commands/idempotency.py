"""This has moved."""  # SHIM

from scheduler.core.idempotency import REPEAT_WITHIN as REPEAT_WITHIN
from scheduler.core.idempotency import Stamp as Stamp
from scheduler.core.idempotency import no_stamp as no_stamp
from scheduler.core.idempotency import once as once
