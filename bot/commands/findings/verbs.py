"""These verbs list the open findings and answer them."""

from typing import Any, ClassVar

from bot.cards import Card, text_card
from bot.chat import Answer, Reply
from bot.commands.context import Asker, as_id
from bot.commands.findings import alert_cards
from bot.commands.findings.open_findings import FindingRecord, findings_card, open_findings
from bot.commands.registry import button
from bot.commands.results import Page
from bot.commands.runs.verbs import private_reply
from bot.commands.verb import Listing, Route, Verb
from scheduler.base.moments import counted, spelled
from scheduler.findings.reminders import SNOOZE
from scheduler.schedules import findings

MOST_IN_CHAT = 50


class Findings(Listing[Page[FindingRecord]]):
    """List the problems that are open, oldest first."""

    word, topic = "findings", "looking"
    surfaces = ("chat", "button", "cli")
    route = Route("GET", "/findings")

    async def run(self, asker: Asker) -> Page[FindingRecord]:
        limit = MOST_IN_CHAT if asker.address else self.limit
        found = await open_findings(asker, as_id(self.cursor), limit and limit + 1)
        return Page[FindingRecord].of(found, limit, lambda finding: finding.id)

    def card(self, asker: Asker, result: Page[FindingRecord]) -> Reply:
        more = text_card(f"These are the oldest {len(result.items)}.").blocks if result.next else []
        return private_reply(asker, Card([*findings_card(result.items).blocks, *more]), "/findings")

    def record(self, asker: Asker, result: Page[FindingRecord]) -> Page[FindingRecord]:
        return result


class _Respond(Verb[None]):
    topic, usage = "looking", "NUMBER"
    response: ClassVar[findings.Response]
    confirmation: ClassVar[str]

    number: int

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(number=as_id(words))

    async def run(self, asker: Asker) -> None:
        await findings.respond(asker, self.number, self.response)

    def card(self, asker: Asker, result: None) -> Reply:
        return Reply(text_card(self.confirmation))


class Acknowledge(_Respond):
    """Stop a finding's reminders and escalation."""

    word, response = "acknowledge", "acknowledged"
    surfaces = ("cli",)
    route = Route("POST", "/findings/{id}/acknowledge")
    confirmation = "Acknowledged. You'll hear again only if it gets worse or is resolved."


class Snooze(_Respond):
    """Hear of a finding again in four hours."""

    word, response = "snooze", "snoozed"
    surfaces = ("button", "cli")
    route = Route("POST", "/findings/{id}/snooze")
    confirmation = f"Snoozed. I'll say it again in {spelled(SNOOZE)} if it is still open."


@button("ack")
async def _acknowledge(asker: Asker, number: str) -> Answer:
    return await Acknowledge(number=as_id(number)).answer(asker)


@button("ack_all")
async def _acknowledge_all(asker: Asker, card: str) -> Reply:
    these = counted(await findings.respond_to_all(asker, as_id(card), "acknowledged"), "alert")
    return Reply(text_card(f"Acknowledged {these}. You'll hear again only of what gets worse or is resolved."))


@button("snooze_all")
async def _snooze_all(asker: Asker, card: str) -> Reply:
    these = counted(await findings.respond_to_all(asker, as_id(card), "snoozed"), "alert")
    return Reply(text_card(f"Snoozed {these}. In {spelled(SNOOZE)} I'll repeat what is still open."))


@button("alerts")
async def _details(asker: Asker, subject: str) -> Reply:
    card, _, start = subject.partition(":")
    return Reply(alert_cards.details_card(await findings.group_on(asker, as_id(card)), as_id(start)), private=True)
