"""The verbs for people and budgets."""

import re
from datetime import UTC

from sqlalchemy.orm import Session

from bot.cards import Button, text_card
from bot.chat import Reply
from bot.commands.context import Asker, Unfit, as_id
from bot.commands.people.invitations import VALID_FOR, invitation_link
from bot.commands.registry import button, verb
from scheduler import budgets
from scheduler.base.errors import Refusal
from scheduler.base.moments import counted, now
from scheduler.core.transaction import Transaction
from scheduler.model.preferences import allowance_of
from scheduler.people import membership
from storage.access import allowances, people
from storage.scheduling import schedules
from storage.tables import OPERATOR_ID, Person, Spending

_PEOPLE_SHOWN = 50
_AMOUNTS = re.compile(r"(?i)(.*?)\s*((?:(?:\$|\b)[\d.]+[km]?(?:-tokens)?/\w+[\s,]*)+|\breset)?")


@verb("invite", "admins", "", "let someone in on Telegram")
async def _invite(asker: Asker, _: str) -> Reply:
    asker.must_be_admin("invite someone")
    link = await invitation_link(asker.duly, admin=False, by=asker.actor.id)
    return Reply(text_card(f"This link lets one person in, for {VALID_FOR.days} days:\n{link}"), private=True)


@verb("people", "admins", "[revoke|admit|erase PERSON]", "who uses duly; end or restore access, or erase someone")
async def _people(asker: Asker, words: str) -> Reply:
    if not (said := re.fullmatch(r"(?i)(?:(revoke|admit|erase)\s+(.+))?", words)):
        raise Unfit(f"Say revoke, admit or erase, and whom, as in: {asker.how_to('people revoke @bob')}")
    asker.must_be_admin("see or manage people")
    if not words:
        return await _listed(asker, "0")
    action, person = said[1].lower(), _removable(asker, await asker.person(said[2]))
    if action == "erase":
        number = len(await asker.duly.db.read(schedules.owned, person.id, schedules.LISTED))
        question = (
            f"This deletes their {counted(number, 'schedule')}, with all runs, memory and tokens. It can't be undone."
        )
        return Reply(
            text_card(question, Button("Erase", f"erase:{person.id}", "danger"), title=f"Erase {person.name}?"),
            private=True,
        )
    await asker.duly.write(_set_access, asker, person, revoked=action == "revoke")
    news = {
        "revoke": "can no longer use duly, and their schedules are paused",
        "admit": "is no longer barred, and can resume their schedules one by one",
    }[action]
    return Reply(text_card(f"{person.name} {news}."), private=True)


@button("people")
async def _listed(asker: Asker, start: str) -> Reply:
    asker.must_be_admin("see or manage people")
    known, first = await asker.duly.db.read(people.everyone), as_id(start)
    numbers = await asker.duly.db.read(schedules.count_by_owner)
    data = [
        {
            "name": person.name,
            "accounts": (accounts := [each.address for each in person.accounts]),
            "admin": person.admin or any(each in asker.duly.settings.admins for each in accounts),
            "state": "revoked" if person.revoked else "left" if person.left_at else "active",
            "schedules": numbers.get(person.id, 0),
        }
        for person in known
    ]
    lines = (
        " · ".join([person.name, *(account.address for account in person.accounts), *["admin"] * bool(each["admin"])])
        + f" · {each['state']} · {counted(numbers.get(person.id, 0), 'schedule')}"
        for person, each in list(zip(known, data, strict=True))[first : first + _PEOPLE_SHOWN]
    )
    more = [Button("More", f"people:{first + _PEOPLE_SHOWN}")] if known[first + _PEOPLE_SHOWN :] else []
    return Reply(text_card("\n".join(lines), *more), private=True, data=data)


@button("erase")
async def _erase(asker: Asker, person_id: str) -> Reply:
    asker.must_be_admin("erase someone")
    known = {person.id: person for person in await asker.duly.db.read(people.everyone)}
    if as_id(person_id) not in known:
        raise Refusal(f"That person was already erased. To see who is here: {asker.how_to('people')}")
    person = _removable(asker, known[as_id(person_id)])

    def erase(tx: Transaction) -> None:
        people.erase(tx.db, person.id)
        tx.audit(asker.actor.id, "erased a person")

    await asker.duly.write(erase)
    await asker.duly.db.scrub()
    return Reply(text_card(f"{person.name} is erased."), replaces=True, private=True)


def _removable(asker: Asker, person: Person) -> Person:
    if person.id in (OPERATOR_ID, asker.actor.id):
        raise Refusal("That is you, or the operator. Name someone else.")
    if any(account.address in asker.duly.settings.admins for account in person.accounts):
        raise Refusal(f"{person.name} is in DULY_ADMINS. The operator must take them out of it first.")
    return person


def _set_access(tx: Transaction, asker: Asker, person: Person, *, revoked: bool) -> None:
    people.change(tx.db, person.id, revoked=revoked)
    tx.audit(asker.actor.id, "revoked {}" if revoked else "admitted {}", whom=person)
    if revoked:
        membership.pause_for_owner_who_left(tx, person.id)


@verb("budget", "admins", "[PERSON] [$5/day|2M/month|reset]", "see your budget; admins set any")
async def _budget(asker: Asker, words: str) -> Reply:
    duly, said = asker.duly, _AMOUNTS.fullmatch(words[:200])
    whom, amounts = (said[1].removeprefix("for "), said[2]) if said else (words, None)
    person = await asker.person(whom or "me") if whom or not asker.actor.admin else None
    if amounts or (person and person.id != asker.actor.id):
        asker.must_be_admin("set a budget, or see another's")
    scope, payer = "all", budgets.Payer(duly, asker.actor.id, asker.actor.accounts)
    if person:
        scope, payer = f"person:{person.id}", budgets.Payer(duly, person.id, [each.address for each in person.accounts])
    if amounts:
        try:
            caps = {} if amounts.lower() == "reset" else dict(map(allowance_of, amounts.replace(",", " ").split()))
        except ValueError as error:
            raise Refusal(f"I can't read that: {error}.") from None

        def save(tx: Transaction) -> None:
            allowances.set_for(tx.db, scope, caps)
            action = "set the budget of {}" if person else "set the budget of the installation"
            tx.audit(asker.actor.id, action, whom=person, detail=amounts)

        await duly.write(save)
    lines = await duly.db.read(_budget_lines, asker, scope, payer)
    title = f"The budget of {person.name if person else 'this installation'}"
    return Reply(
        text_card("\n".join(lines) or "There is no cap here but the installation's.", title=title),
        private=True,
        data=lines,
    )


def _budget_lines(db: Session, asker: Asker, scope: str, payer: budgets.Payer) -> list[str]:
    caps, lines = payer.caps(db, scope), []
    for span, period in zip(
        ("daily", "monthly"), budgets.periods(now().astimezone(asker.duly.settings.timezone or UTC)), strict=True
    ):
        total = db.get(Spending, (period, scope))
        for unit, form in {"dollars": "${:,.2f}", "tokens": "{:,.0f} tokens"}.items():
            if (most := caps.get(f"{span}_{unit}")) is not None:
                lines.append(f"{span.title()}: {form.format(getattr(total, unit, 0))} used of {form.format(most)}")
    return lines
