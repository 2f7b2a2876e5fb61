"""These pages show the review queue and the open findings."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Query, Request
from fastapi.responses import Response

from bot.commands.approvals.verbs import AnswerQuestion, Approve, Deny
from bot.commands.context import Asker
from bot.commands.findings import open_findings
from bot.commands.findings.verbs import Acknowledge, Snooze
from bot.web import faults
from bot.web.api.shapes import Number
from bot.web.credentials import Submitter, Visitor
from bot.web.pages.rendering import after_press, render
from bot.web.pages.runs import After
from scheduler.approvals import cards
from scheduler.base.errors import Refusal, Unknown
from scheduler.schedules import decisions
from storage.execution import approvals

PAGE = 25
OUTCOME_WAITS = (0.1, 0.2, 0.4, 0.8)
"""Most calls end within these few seconds, so the page after a press can show how."""

router = APIRouter()
Text = Annotated[str, Form()]
Choice = Literal["approve", "amend", "always", "deny", "answer"]


@dataclass(frozen=True)
class Place:
    """Each form carries this page of the queue, so that the cards it showed keep their places once decided."""

    after: After = 0
    shown: Annotated[tuple[After, ...], Query(max_length=PAGE)] = ()

    @property
    def query(self) -> str:
        return urlencode({"after": self.after, "shown": self.shown}, doseq=True)


@dataclass(frozen=True)
class Refused:
    """This records a press that did nothing, so that what was typed for it can be shown again."""

    id: int
    verb: Choice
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
    verb: Choice,
    place: Annotated[Place, Depends()],
    text: Text = "",
    reason: Text = "",
) -> Response:
    typed = (reason if verb == "deny" else text).replace("\r\n", "\n")
    try:
        if verb in ("deny", "answer"):
            await (Deny if verb == "deny" else AnswerQuestion)(number=number, text=typed).perform(asker)
        else:
            await Approve(number=number, edit=typed if verb == "amend" else None, always=verb == "always").perform(
                asker
            )
    except Unknown:
        raise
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
    await (Snooze if verb == "snooze" else Acknowledge)(number=number).perform(asker)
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
