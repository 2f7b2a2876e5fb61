"""Say what each kind of refusal is in HTTP."""

import logging
from dataclasses import dataclass, field
from typing import Any

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from bot.commands.context import NoSuchSchedule
from scheduler.base.errors import Conflict, NotAllowed, TooOften, Unknown
from scheduler.model.platform import Broken, TryLater
from scheduler.timing import Ambiguous
from storage.database import cause_of

log = logging.getLogger(__name__)

_STATUSES = ((Unknown, 404), (NotAllowed, 403), (Conflict, 409), (TooOften, 429), (TryLater, 503), (Broken, 409))
_STOCK = {
    "Not Found": "There is nothing at this address. Check it.",
    "Method Not Allowed": "This address does not take that method. See the Allow header.",
    "There was an error parsing the body": "The body is not JSON in UTF-8. Mend it, and send it again.",
}


@dataclass(frozen=True)
class Fault:
    status: int
    text: str
    headers: dict[str, str] = field(default_factory=dict)
    readings: list[dict[str, Any]] = field(default_factory=list)

    def as_json(self) -> JSONResponse:
        text = self.text.encode(errors="replace").decode()
        return JSONResponse(
            {"error": text} | ({"readings": self.readings} if self.readings else {}), self.status, self.headers
        )


def of(error: Exception) -> Fault:
    match error:
        case HTTPException():
            return Fault(error.status_code, _STOCK.get(error.detail, error.detail), dict(error.headers or {}))
        case RequestValidationError():
            first = error.errors()[0]
            return Fault(422, f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}.")
        case OperationalError():
            log.error("The database failed: %s.", cause_of(error))
            return Fault(503, "I can't use my database just now. Try again in a moment.", {"Retry-After": "5"})
        case NoSuchSchedule():
            return Fault(404, "You have no such schedule. Look at the list of yours.")
        case Ambiguous():
            return Fault(422, str(error), readings=[reading._asdict() for reading in error.readings])
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 422)
    return Fault(status, str(error), {"Retry-After": "60"} if status in (429, 503) else {})
