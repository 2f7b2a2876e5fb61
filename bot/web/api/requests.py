"""What waits for a person: approvals, questions and findings."""

import json

from fastapi import APIRouter

from bot.commands.approvals import decisions
from bot.commands.context import Asker, as_id
from bot.commands.findings import open_findings
from bot.commands.schedules import records
from bot.commands.schedules.records import Record
from bot.web.api import shapes
from bot.web.api.bodies import Approve, Words
from bot.web.api.shapes import Cursor, Limit, Number, Page, Said, page
from bot.web.credentials import Caller

router = APIRouter(tags=["approvals and findings"])


@router.get("/approvals", response_model=Page[shapes.Approval])
async def list_approvals(asker: Caller, limit: Limit = 50, cursor: Cursor = "") -> Record:
    """The calls and questions that you can decide, oldest first."""
    waiting = await decisions.waiting_for(asker, as_id(cursor), limit + 1)
    return page([records.approval_record(each.approval, each.schedule) for each in waiting], limit)


@router.get("/approvals/{id}", response_model=shapes.Approval)
async def read_approval(asker: Caller, number: Number) -> Record:
    return await _standing(asker, number)


@router.post("/approvals/{id}/approve", response_model=shapes.Approval)
async def approve(asker: Caller, number: Number, body: Approve | None = None) -> Record:
    """The call executes right after. Read it again for its outcome."""
    body = body or Approve.model_construct()
    edit = None if body.arguments is None else json.dumps(body.arguments, ensure_ascii=False)
    await decisions.approve(asker, await decisions.find(asker, str(number)), edit=edit, always=body.always)
    return await _standing(asker, number)


@router.post("/approvals/{id}/deny", response_model=shapes.Approval)
async def deny(asker: Caller, number: Number, body: Words | None = None) -> Record:
    await decisions.deny(asker, await decisions.find(asker, str(number)), reason=body.text if body else None)
    return await _standing(asker, number)


@router.post("/approvals/{id}/answer", response_model=shapes.Approval)
async def answer(asker: Caller, number: Number, body: Words | None = None) -> Record:
    """With no text, the agent decides."""
    await decisions.answer(asker, await decisions.find(asker, str(number)), body.text if body else None)
    return await _standing(asker, number)


@router.get("/findings", response_model=Page[shapes.Finding])
async def list_findings(asker: Caller, limit: Limit = 50, cursor: Cursor = "") -> Record:
    """Those of your schedules that are open, oldest first."""
    return page(await open_findings.open_findings(asker, as_id(cursor), limit + 1), limit)


@router.post("/findings/{id}/acknowledge")
async def acknowledge(asker: Caller, number: Number) -> Said:
    return Said(text=await open_findings.answer(asker, str(number), snooze=False))


@router.post("/findings/{id}/snooze")
async def snooze(asker: Caller, number: Number) -> Said:
    return Said(text=await open_findings.answer(asker, str(number), snooze=True))


async def _standing(asker: Asker, number: int) -> Record:
    request = await decisions.standing(asker, number)
    return records.approval_record(request.approval, request.schedule)
