"""Read the sentences in a schedule's options. This module is the `Reader` that the scheduler's validation is given."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from bot.commands.language.jobs import READY_MADE, check_start
from bot.commands.language.jobs import read_task as read_task
from scheduler.base.errors import Refusal
from scheduler.model.options import Options
from scheduler.timing import NotUnderstood, Recurrence, Request, parse_request

_ON_DEMAND = re.compile(r"(?is)(?:only )?(?:on demand|when triggered)\b[,:]?\s*(.*)")


def with_usual_timing(options: Options) -> Options:
    ready_made = None if options.when else READY_MADE.get((options.text or "").lower())
    return options.but(when=ready_made[1]) if ready_made else options


def read_timing(options: Options, zone: ZoneInfo, at: datetime) -> Request:
    """Read the timing. How often it may run depends on the job, and is checked once that is known."""
    parse = partial(parse_request, now=at, zone=zone, min_gap=timedelta(minutes=1))
    sentence = options.when or options.text or ""
    if on_demand := _ON_DEMAND.fullmatch(sentence):
        return Request(on_demand[1], Recurrence.never(zone), needs_zone=False)
    if not options.when and (start := check_start(sentence)):
        with suppress(NotUnderstood):
            if not (request := parse(sentence[:start])).task:
                return replace(request, task=sentence[start:])
    request = parse(sentence)
    if options.when and request.task:
        raise Refusal(f"I can't place “{request.task[:80]}” in the timing. Leave it out, or say it another way.")
    return request
