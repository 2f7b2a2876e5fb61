"""Receive the requests that start a schedule. The secret in the address is the credential."""

from datetime import timedelta
from functools import partial

from fastapi import APIRouter, Request

from bot.web.credentials import installation
from scheduler.base.errors import TooOften
from scheduler.core.idempotency import once
from scheduler.lifecycle.lifecycle import Busy
from scheduler.schedules import triggers
from storage.messaging import idempotency

SAME_BODY_WITHIN = timedelta(minutes=5)
_DELIVERY_IDS = ("idempotency-key", "webhook-id", "x-github-delivery", "x-gitlab-event-uuid")

router = APIRouter()


@router.post("/hooks/{secret}", status_code=202)
async def trigger(secret: str, request: Request) -> dict[str, int]:
    duly = installation(request)
    schedule = await triggers.find(duly, secret)
    request.app.state.triggers.count(schedule.id)
    body = (await request.body()).decode("utf-8-sig", errors="replace")
    named = next(filter(None, map(request.headers.get, _DELIVERY_IDS)), None)
    key, within = (f"id {named}", idempotency.KEPT) if named else (body and f"body {body}", SAME_BODY_WITHIN)
    try:
        # A sender may word its repeat anew, so only the key is compared.
        run_id = await once(
            duly, f"trigger {schedule.id}", key, "", partial(triggers.fire, duly, schedule, body), within
        )
    except Busy:
        raise TooOften("A run is already waiting to start. Send this again in a minute.") from None
    return {"run_id": int(run_id)}
