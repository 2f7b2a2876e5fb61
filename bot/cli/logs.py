"""Log duly's own lines to standard error, with no secret in them."""

import json
import logging
from datetime import UTC, datetime

from scheduler.base.masking import Mask, masked_addresses


class _Masking(logging.Formatter):
    def __init__(self, mask: Mask) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._known = mask

    def _mask(self, text: str) -> str:
        return masked_addresses(self._known(text))

    def format(self, record: logging.LogRecord) -> str:
        return self._mask(super().format(record))


class _Json(_Masking):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": getattr(record, "event", None),
            "message": record.getMessage(),
            "exception": record.exc_info and self.formatException(record.exc_info),
        }
        return json.dumps({key: self._mask(value) for key, value in line.items() if value})


def start_logging(mask: Mask, level: int, *, as_json: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json(mask) if as_json else _Masking(mask))
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    for ours in ("bot", "scheduler"):
        logging.getLogger(ours).setLevel(level)
    # They log tracebacks for faults that duly explains in a sentence.
    for library in ("mcp", "procrastinate", "psycopg"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
