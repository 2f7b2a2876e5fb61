"""These verbs list and decide the calls and questions that wait for a person."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from bot.cards import text_card
from bot.chat import Reply
from bot.commands.approvals import approval_cards
from bot.commands.context import Asker, as_id
from bot.commands.results import Decided, Page, Record
from bot.commands.schedules import schedule_cards
from bot.commands.schedules.records import Instant, timestamp
from bot.commands.verb import Flag, Listing, NotInApi, Route, Verb
from scheduler.approvals import cards
from scheduler.base.errors import Refusal
from scheduler.base.moments import counted
from scheduler.schedules import decisions
from scheduler.schedules.decisions import Decidable
from storage.tables import Approval, ApprovalState, Schedule

CARDS_LISTED = 15

_WholeCard = Annotated[bool, Flag("all"), NotInApi, Field(description="Every call that is open on its card.")]


class ApprovalRecord(Record):
    id: int
    kind: Literal["call", "question"]
    schedule_id: str
    run_id: int
    status: ApprovalState
    tool: str
    arguments: dict[str, Any]
    destructive: bool
    grantable: bool
    note: str | None
    caution: str | None
    edited: bool
    decided_by: str | None
    result: str | None
    expires_at: Instant | None

    @classmethod
    def of(cls, approval: Approval, schedule: Schedule) -> Self:
        about = {"kind": approval.kind, "schedule_id": schedule.id, "run_id": approval.run_id, "status": approval.state}
        in_full = {"result": approval.result, "expires_at": timestamp(approval.expires_at, schedule.zone)}
        return cls.model_validate({**cards.item_of(approval), **about, **in_full})


class Approvals(Listing[list[Decidable]]):
    """List the calls and questions that wait for you, oldest first."""

    word, topic = "approvals", "looking"
    route = Route("GET", "/approvals")

    async def run(self, asker: Asker) -> list[Decidable]:
        most = decisions.MOST_COUNTED if asker.address else self.limit and self.limit + 1
        return await decisions.waiting_for(asker, as_id(self.cursor), most)

    def card(self, asker: Asker, result: list[Decidable]) -> Reply:
        if asker.has_shell:
            return Reply(approval_cards.list_card([(each.approval, each.schedule) for each in result[: self.limit]]))
        card = approval_cards.waiting_card(result, CARDS_LISTED)
        return Reply(schedule_cards.linked(card, asker.duly.settings.site, "/queue"), private=True)

    def record(self, asker: Asker, result: list[Decidable]) -> Page[ApprovalRecord]:
        records = [ApprovalRecord.of(each.approval, each.schedule) for each in result]
        return Page[ApprovalRecord].of(records, self.limit, lambda record: record.id)


class ShowApproval(Verb[Decidable]):
    """Show a call or a question, and how it ended."""

    word, topic, surfaces = "approval", "looking", ()
    route = Route("GET", "/approvals/{id}")

    number: int

    async def run(self, asker: Asker) -> Decidable:
        return await decisions.standing(asker, self.number)

    def record(self, asker: Asker, result: Decidable) -> ApprovalRecord:
        return ApprovalRecord.of(result.approval, result.schedule)


class _Decision(Verb[Decided]):
    """The buttons that perform these verbs are in `buttons`, since some of them first prompt for text."""

    topic, surfaces = "agents", ("cli",)

    number: int

    @classmethod
    async def read_arguments(cls, asker: Asker, arguments: list[str]) -> Verb[Any]:
        number, *words = arguments
        if words and "text" not in cls.model_fields:
            raise Refusal(f"Give one number at a time: {asker.how_to(f'{cls.word} NUMBER')}")
        return cls(number=as_id(number), **({"text": " ".join(words)} if words else {}))

    async def run(self, asker: Asker) -> Decided:
        found = await decisions.find(asker, self.number)
        return Decided(await self.decide(asker, found), found.schedule)

    async def decide(self, asker: Asker, found: Decidable) -> list[Approval]:
        raise NotImplementedError

    def record(self, asker: Asker, result: Decided) -> ApprovalRecord:
        return ApprovalRecord.of(result.approvals[0], result.schedule)


class Approve(_Decision):
    """Approve a call.

    It executes right after. The CLI waits for its outcome; in the API, read it again.
    """

    word, usage = "approve", "NUMBER"
    route = Route("POST", "/approvals/{id}/approve")

    whole_card: _WholeCard = False
    arguments: dict[str, Any] | None = Field(None, description="Approve it with these instead.")
    edit: Annotated[str | None, Flag(), NotInApi, Field(description="Other arguments for it, as JSON.")] = None
    always: Annotated[bool, Flag(), Field(description="Grant the tool until the schedule is edited.")] = False

    async def decide(self, asker: Asker, found: Decidable) -> list[Approval]:
        edit = self.edit if self.arguments is None else json.dumps(self.arguments, ensure_ascii=False)
        return await decisions.approve(asker, found, whole_card=self.whole_card, edit=edit, always=self.always)

    def card(self, asker: Asker, result: Decided) -> Reply:
        news = f"Approved {counted(len(result.approvals), 'call')}. The card will show the outcome."
        if self.always:
            revoke = asker.how_to(f"revoke {result.schedule.id}")
            news += f" {result.approvals[0].tool} now needs no approval. To take that back: {revoke}"
        return Reply(text_card(news))


class Deny(_Decision):
    """Deny a call."""

    word, usage = "deny", "NUMBER [REASON]"
    route = Route("POST", "/approvals/{id}/deny")

    text: str | None = Field(None, max_length=10_000, description="The reason, which the agent reads.")
    whole_card: _WholeCard = False

    async def decide(self, asker: Asker, found: Decidable) -> list[Approval]:
        return await decisions.deny(asker, found, whole_card=self.whole_card, reason=self.text)

    def card(self, asker: Asker, result: Decided) -> Reply:
        return Reply(text_card(f"Denied {counted(len(result.approvals), 'call')}."))


class AnswerQuestion(_Decision):
    """Answer an agent's question. With no text, the agent decides."""

    word, usage = "answer", "NUMBER [TEXT]"
    route = Route("POST", "/approvals/{id}/answer")

    text: str | None = Field(None, max_length=10_000, description="The answer, which the agent reads.")

    async def decide(self, asker: Asker, found: Decidable) -> list[Approval]:
        return await decisions.answer(asker, found, self.text)

    def card(self, asker: Asker, result: Decided) -> Reply:
        return Reply(text_card("Thank you. The agent will get your answer."))
