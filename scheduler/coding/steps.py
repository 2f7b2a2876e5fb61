"""Store what a coding agent says that it does as steps of the run. duly can only take its word for these."""

import asyncio
import json
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from itertools import count
from math import isfinite
from typing import Unpack

from acp import schema

from scheduler.agent.loop import Work
from scheduler.base.moments import counted, now
from scheduler.coding.acp import SERVER
from scheduler.coding.prior_boxes import BOX, CUT_OFF
from scheduler.model.outcome import Fault, RunFailed
from scheduler.model.tool import RESULT_LIMIT, bounded
from scheduler.model.tool_sources import OWN_TOOLS
from scheduler.providers import prices
from scheduler.tools.call import Call
from storage.tables import Step, StepDetail, StepState

ToolNews = schema.ToolCallStart | schema.ToolCallProgress

_LOOKS = ("read", "search", "execute", "fetch")
_LONGEST_ARGUMENTS = 10_000


class BoxSteps:
    def __init__(self, work: Work, number: int, model: str, served: Collection[str], hosts: Collection[str]) -> None:
        """Follow the run's box with this number. `served` are duly's tools, whose calls the journal has already."""
        self._work, self._number, self._model, self._mask = work, number, model, work.attempt.duly.mask
        # As Claude Code, Codex and OpenCode spell them: mcp__duly__report, duly: report, duly_report.
        self._ours = re.compile(rf"(?:mcp__)?{SERVER}[_.:/ ]+(?:{'|'.join(map(re.escape, served))})")
        self._places = count(1)
        self._said: list[str] = []
        self._thought: list[str] = []
        self._since: datetime | None = None
        self._hosts, self._tells_cost = hosts, False
        self._dollars = self._charged = 0.0
        self._told: dict[str, dict[str, object]] = {}
        self._open: dict[str, Step] = {}

    def next_key(self) -> str:
        return f"{self._number}.{next(self._places)}"

    async def note(
        self, name: str, source: str, result: str, /, state: StepState = "done", **detail: Unpack[StepDetail]
    ) -> Step:
        step = Call(self.next_key(), name, {}).as_step()
        step.state, step.result = state, bounded(self._mask(result))
        step.detail |= {"source": source, **detail}
        return await self._work.journal.write(step)

    async def follow(self, update: object) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self._add(self._said, text)
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                self._add(self._thought, text)
            case schema.ToolCallStart() | schema.ToolCallProgress():
                await self._follow_call(update)
            case schema.UsageUpdate(cost=schema.Cost(currency="USD", amount=amount)) if isfinite(amount):
                self._dollars, self._tells_cost = max(self._dollars, amount), True

    async def before_call(self) -> None:
        """End the step before a call, which is when the limits and budgets are looked at."""
        await self.end_step()
        await self.make_room()

    async def make_room(self) -> None:
        attempt, steps = self._work.attempt, self._work.journal.steps.values()
        agent = attempt.duly.config.agent(attempt.plan.agent)
        if sum(step.kind == "tool" and step.name != BOX for step in steps) >= agent.max_steps:
            limit = counted(agent.max_steps, "step")
            raise RunFailed(Fault("limit", f"The agent reached its limit of {limit} without a report."))
        await self._work.meter.make_room([("", agent)])

    async def end_step(self, usage: schema.Usage | None = None) -> str:
        """Store and charge what has come since the last call, and give what the agent said in that time."""
        said, total = "".join(self._said).strip(), min(usage.total_tokens, 10**9) if usage else 0
        output = min(total, usage.output_tokens or 0) if usage else 0
        detail: StepDetail = {
            "thinking": bounded(self._mask("".join(self._thought))) or None,
            "input_tokens": total - output,
            "output_tokens": output,
            "cost": self._dollars - self._charged or None,
        }
        if usage and not self._tells_cost:
            own_prices = self._work.attempt.duly.config.prices
            rate = await asyncio.to_thread(prices.rate_of_coding_agent, self._model, self._hosts, own_prices)
            cost = rate.cost(total - output, output, usage.cached_read_tokens or 0, usage.cached_write_tokens or 0)
            detail |= {"cost": cost.dollars, "cost_is_guess": cost.is_guess}
        if not (said or any(detail.values())):
            return ""
        step = Step(key=self.next_key(), kind="model", name=self._model, state="done", detail=detail)
        step.started_at = self._since or now()
        step.result = bounded(self._mask(said)) or None
        self._said, self._thought, self._since, self._charged = [], [], None, self._dollars
        await self._work.journal.write(step, lambda tx: self._work.meter.charge(tx, step))
        return said

    async def end(self) -> None:
        """The box has ended, so what was still going on in it was cut off."""
        await self.end_step()
        for step in self._open.values():
            step.state, step.result = "failed", CUT_OFF
            await self._work.journal.write(step)

    def _add(self, pieces: list[str], text: str) -> None:
        self._since = self._since or now()
        pieces.append(text)

    async def _follow_call(self, news: ToolNews) -> None:
        call_id, is_new = news.tool_call_id, news.tool_call_id not in self._told
        if is_new and isinstance(news, schema.ToolCallProgress):
            return
        if is_new and any(self._ours.fullmatch(name or "") for name in (news.name, news.title)):
            return
        told = self._told.setdefault(call_id, {})
        told |= {name: value for name, value in news if value not in (None, {}, [])}
        match news.field_meta:
            # Codex gives a command's output nowhere else.
            case {"terminal_output_delta": {"data": str(output)}}:
                told["output"] = f"{told.get('output', '')}{output}"[: 2 * RESULT_LIMIT]
        if is_new:
            await self.before_call()
            # Named by its kind, so that it can't pass for a tool of duly's.
            self._open[call_id] = Call(self.next_key(), news.kind or "other", {}).as_step()
        has_ended = news.status in ("completed", "failed")
        if (step := self._open.get(call_id)) is None:
            return
        before = step.detail
        step.detail = self._detail(told)
        step.state = "waiting"
        if has_ended:
            self._close(self._open.pop(call_id), told)
            told.clear()
        # Its arguments may come after its start, and are worth having in the trace of a call that hangs.
        if is_new or has_ended or (step.detail["arguments"] and not before["arguments"]):
            await self._work.journal.write(step)

    def _detail(self, told: dict[str, object]) -> StepDetail:
        given = self._mask(json.dumps(told.get("raw_input", {}), ensure_ascii=False))
        arguments = {"input": given[:_LONGEST_ARGUMENTS]}
        with suppress(ValueError):
            arguments = json.loads(arguments["input"]) if given.startswith("{") else arguments
        note = self._mask(str(told.get("title", "")))[:500]
        return {"arguments": arguments, "note": note, "source": OWN_TOOLS}

    def _close(self, step: Step, told: dict[str, object]) -> None:
        result, failed = _result(told), told["status"] == "failed"
        # A command that exits with an error has run all the same: that is how an audit says that it found something.
        if failed and told.get("kind") == "execute":
            result, failed = f"It ended with an error.\n{result}", False
        if told.get("kind") in _LOOKS:
            step.detail["effect"] = "read"
        step.state, step.result = "failed" if failed else "done", bounded(self._mask(result))


def _result(told: dict[str, object]) -> str:
    parts, contents = [], told.get("content")
    for content in contents if isinstance(contents, list) else ():
        match content:
            case schema.ContentToolCallContent(content=schema.TextContentBlock(text=text)):
                parts.append(text)
            case schema.FileEditToolCallContent(path=path):
                parts.append(f"Changed {path}.")
    raw = told.get("output") or told.get("raw_output", "")
    return "\n".join(parts) or (raw if isinstance(raw, str) else json.dumps(raw, ensure_ascii=False))
