"""Fill in `{{date}}` and its kin. This is substitution, not a template language."""

import re

from scheduler.model.platform import Period

_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def fill(text: str, period: Period, run_count: int) -> str:
    """Fill in the variables. Braces around any other word stay as they are."""
    if "{{" not in text:
        return text
    due, since = period.until.astimezone(period.zone), period.since.astimezone(period.zone)
    values = {
        "date": f"{due.day} {due:%B %Y}",
        "time": f"{due:%H:%M}",
        "dayofweek": f"{due:%A}",
        "isodate": due.date().isoformat(),
        "runcount": str(run_count),
        "since": since.isoformat(timespec="seconds"),
    }
    return _VARIABLE.sub(lambda variable: values.get(variable[1].lower(), variable[0]), text)
