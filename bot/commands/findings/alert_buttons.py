"""The buttons on a card that many alerts share. Whoever is in its chat was alerted, and may press them."""

from functools import partial

from bot.cards import text_card
from bot.chat import Reply
from bot.commands.context import Asker, as_id
from bot.commands.findings import alert_cards
from bot.commands.registry import button
from scheduler.base.errors import Conflict, Unknown
from scheduler.base.moments import counted, spelled
from scheduler.core import access
from scheduler.core.transaction import Transaction
from scheduler.findings import reminders
from scheduler.model.notices import Group
from storage.execution import findings
from storage.messaging import deliveries
from storage.tables import Schedule


@button("alerts")
async def _details(asker: Asker, subject: str) -> Reply:
    card, _, start = subject.partition(":")
    return Reply(alert_cards.details_card(await _group(asker, card), as_id(start)), private=True)


async def _answer_all(asker: Asker, card: str, *, snooze: bool) -> Reply:
    shown, actor = alert_cards.listed(await _group(asker, card)), asker.actor

    def record(tx: Transaction) -> int:
        found = (findings.get(tx.db, alert.finding) for alert in shown)
        unanswered = [each for each in found if each and not (each.resolved_at or each.acknowledged_by)]
        for finding in unanswered:
            schedule = tx.db.get_one(Schedule, finding.schedule_id)
            (reminders.snooze if snooze else reminders.acknowledge)(tx, finding, schedule, actor.name)
            tx.audit(actor.id, "snoozed" if snooze else "acknowledged", schedule.id, detail=f"finding {finding.id}")
        return len(unanswered)

    if not (number := await asker.duly.write(record)):
        raise Conflict("Each of these is already acknowledged or resolved.")
    these = counted(number, "alert")
    if snooze:
        return Reply(text_card(f"Snoozed {these}. In {spelled(reminders.SNOOZE)} I'll repeat what is still open."))
    return Reply(text_card(f"Acknowledged {these}. You'll hear again only of what gets worse or is resolved."))


button("ack_all")(partial(_answer_all, snooze=False))
button("snooze_all")(partial(_answer_all, snooze=True))


async def _group(asker: Asker, card: str) -> Group:
    members = await asker.duly.db.read(deliveries.in_group, as_id(card))
    if not (members and await access.is_in(asker.duly, asker.actor, members[0].address)):
        raise Unknown("That is not yours to answer: only the people whom it alerts can. Ask one of them.")
    return Group(card=members[0].id, items=[member.notice for member in members])
