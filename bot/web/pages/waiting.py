"""The review queue and the findings."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Query, Request
from fastapi.responses import Response

from bot.commands.approvals import decisions
from bot.commands.context import Asker
from bot.commands.findings import open_findings
from bot.web import faults
from bot.web.api.shapes import Number
from bot.web.credentials import Submitter, Visitor
from bot.web.pages.rendering import after_press, render
from bot.web.pages.runs import After
from scheduler.approvals import cards
from scheduler.base.errors import Refusal, Unknown
from storage.execution import approvals

PAGE = 25
OUTCOME_WAITS = (0.1, 0.2, 0.4, 0.8)
"""In seconds. Most calls end within these, so the page after a press can show how."""

router = APIRouter()
Text = Annotated[str, Form()]
Verb = Literal["approve", "amend", "always", "deny", "answer"]


@dataclass(frozen=True)
class Place:
    """A page of the queue. Each form carries it, so that the cards it showed keep their places once decided."""

    after: After = 0
    shown: Annotated[tuple[After, ...], Query(max_length=PAGE)] = ()

    @property
    def query(self) -> str:
        return urlencode({"after": self.after, "shown": self.shown}, doseq=True)


@dataclass(frozen=True)
class Refused:
    """A press that did nothing, and what was typed for it."""

    id: int
    verb: Verb
    typed: str
    why: str


@router.get("/queue")
async def queue(request: Request, asker: Visitor, place: Annotated[Place, Depends()]) -> Response:
    return await _queue_page(request, asker, place)


@router.post("/queue/{id}/{verb}")
async def settle(
    request: Request,
    asker: Submitter,
    number: Number,
    verb: Verb,
    place: Annotated[Place, Depends()],
    text: Text = "",
    reason: Text = "",
) -> Response:
    waiting, typed = (
        await decisions.find(asker, str(number)),
        (reason if verb == "deny" else text).replace("\r\n", "\n"),
    )
    try:
        if verb == "deny":
            await decisions.deny(asker, waiting, reason=typed)
        elif verb == "answer":
            await decisions.answer(asker, waiting, typed)
        else:
            await decisions.approve(asker, waiting, edit=typed if verb == "amend" else None, always=verb == "always")
    except decisions.Repeated:
        pass
    except Refusal as refusal:
        page = await _queue_page(request, asker, place, Refused(number, verb, typed, str(refusal)))
        page.status_code = faults.of(refusal).status
        return page
    await _wait_for_outcome(asker, number)
    return after_press("/queue", place.query)


@router.get("/findings")
async def findings(request: Request, asker: Visitor, after: After = 0) -> Response:
    found = await open_findings.open_findings(asker, after, PAGE + 1)
    return await render(request, asker, "findings.html", findings=found[:PAGE], has_more=len(found) > PAGE, after=after)


@router.post("/findings/{id}/{verb}")
async def answer(
    asker: Submitter, number: Number, verb: Literal["acknowledge", "snooze"], after: After = 0
) -> Response:
    await open_findings.answer(asker, str(number), snooze=verb == "snooze")
    return after_press("/findings", f"after={after}")


async def _queue_page(request: Request, asker: Asker, place: Place, refused: Refused | None = None) -> Response:
    found = {each.approval.id: each for each in await decisions.waiting_for(asker, place.after, PAGE + 1)}
    numbers = sorted({*place.shown, *found})
    for number in set(place.shown) - set(found):
        with suppress(Unknown):
            found[number] = await decisions.standing(asker, number)
    items = {number: (each, cards.item_of(each.approval)) for number, each in found.items()}
    return await render(
        request,
        asker,
        "queue.html",
        place=Place(place.after, tuple(numbers[:PAGE])),
        items=items,
        has_more=len(numbers) > PAGE,
        refused=refused,
    )


async def _wait_for_outcome(asker: Asker, number: int) -> None:
    for seconds in OUTCOME_WAITS:
        approval = await asker.duly.db.read(approvals.get, number)
        if not approval or approval.state not in approvals.UNSETTLED:
            return
        await asyncio.sleep(seconds)
