"""A person's own settings: zone, email, accounts, tokens, and the names of chats."""

import re
import secrets
from datetime import timedelta

from bot.cards import text_card
from bot.chat import Answer, Reply
from bot.commands.context import Asker, Unfit, as_id
from bot.commands.drafts import previews
from bot.commands.drafts.options import Options
from bot.commands.people import invitations, tokens
from bot.commands.registry import button, verb
from bot.commands.schedules import actions, schedule_cards
from bot.notice_cards import card_for
from scheduler.base.errors import Conflict, Refusal, TooOften
from scheduler.base.loading import load
from scheduler.base.moments import counted, day_and_time, spelled
from scheduler.core.transaction import Transaction
from scheduler.delivery import faults
from scheduler.lifecycle import lifecycle
from scheduler.model.notices import Note
from scheduler.people import membership
from scheduler.timing import find_zone
from storage.access import codes, named_chats, people
from storage.scheduling import schedules
from storage.tables import NamedChat

_CODE_VALID_FOR = timedelta(hours=1)
_MOST_CODES = 3


@verb("zone", "you", "[CITY]", "see or set your time zone")
async def set_zone(asker: Asker, city: str) -> Answer:
    if not city:
        known = f"Your time zone is {asker.zone.key}." if asker.zone else "I don't know your time zone."
        return Reply(text_card(f"{known} To set it: {asker.how_to('zone Berlin')}"))
    if asker.actor.is_operator:
        raise Refusal("The operator's zone is a setting. Set DULY_TIMEZONE in duly's .env.")
    if draft_id := await previews.awaiting_zone(asker):
        return await previews.set_zone(asker, draft_id, city)
    zone = find_zone(city).key
    await asker.duly.db.write(people.change, asker.actor.id, zone=zone, seen_zone=asker.zone and asker.zone.key)
    offer = await membership.zone_change(asker.duly, asker.actor.id, zone)
    return Reply(card_for(offer) if offer else text_card(f"Your time zone is now {zone}."))


@button("rezone")
async def _move_schedules(asker: Asker, old: str) -> Reply:
    new, moved, faults_met = asker.zone_or_utc.key, 0, []
    for schedule in await asker.duly.db.read(schedules.owned, asker.actor.id):
        if schedule.zone == old != new:
            try:
                await actions.edit(asker, schedule, Options(tz=new))
                moved += 1
            except Refusal as refusal:
                faults_met.append(f"{schedule.name} stays: {refusal}")
    news = f"Moved {counted(moved, 'schedule')} to {new}, at the same times of day."
    return Reply(text_card("\n".join([news, *faults_met])), replaces=True, private=True)


@verb("email", "you", "[ADDRESS|CODE|off]", "set the address that your schedules may email")
async def _email(asker: Asker, words: str) -> Reply:
    duly, actor = asker.duly, asker.actor
    if words.lower() == "off":
        await duly.write(_set_email, actor.id, None)
    elif re.fullmatch(r"\d{8}", words):
        await duly.write(_verify, actor.id, words)
    elif words:
        if not (await load("scheduler.network.smtp")).MAILBOX.fullmatch(words[:300]):
            raise Unfit(f"That is not an email address. Write it like: {asker.how_to('email you@example.com')}")
        duly.platform("email")
        await duly.write(_send_code, asker, words)
        return Reply(
            text_card(f"I'm emailing a code to {words}. Then type: {asker.how_to('email CODE')}"), private=True
        )
    own = (await duly.db.read(people.get, actor.id)).email
    known = f"Your schedules can email {own}." if own else "I have no email address of yours."
    return Reply(text_card(f"{known} To set one: {asker.how_to('email you@example.com')}"), private=True)


def _send_code(tx: Transaction, asker: Asker, address: str) -> None:
    person_id, code = asker.actor.id, f"{secrets.randbelow(10**8):08}"
    if len(codes.tokens_of(tx.db, person_id, ["email"], tx.now)) >= _MOST_CODES:
        raise TooOften(f"I have sent you {_MOST_CODES} codes in the last hour. Use one of them, or wait.")
    codes.issue(tx.db, f"{person_id}:{code}", person_id, "email", tx.now, tx.now + _CODE_VALID_FOR, address)
    text = f"To get results from duly at this address, type this within an hour: {asker.how_to(f'email {code}')}"
    tx.send(
        Note(title="Your code for duly", text=f"{text}\nIf you did not ask for it, do nothing."), [f"email:{address}"]
    )


def _verify(tx: Transaction, person_id: int, code: str) -> None:
    if not (token := codes.use_up(tx.db, f"{person_id}:{code}", "email", tx.now)):
        raise Refusal(
            "That code is wrong, or more than an hour old. Check it, or give the address again for a new one."
        )
    _set_email(tx, person_id, token.label)


def _set_email(tx: Transaction, person_id: int, address: str | None) -> None:
    """Their schedules follow it, or else stop mailing."""
    person = people.get(tx.db, person_id)
    old, person.email = f"email:{person.email}", address
    theirs = schedules.owned(tx.db, person_id, (*schedules.LISTED, "removed"))
    if address:
        faults.redirect(tx, theirs, old, f"email:{address}", address)
    elif names := [
        each.name for each in theirs if each.status != "removed" and old in lifecycle.read(each)[0].destinations
    ]:
        raise Conflict(
            f"These still deliver there: {schedule_cards.excerpt(', '.join(names))}. Edit or remove them first."
        )
    tx.audit(person_id, "set their email address" if address else "removed their email address")


@verb("link", "you", "", "on Slack: make your Telegram account one with it")
async def _link(asker: Asker, _: str) -> Reply:
    if not asker.actor.account.startswith("slack:"):
        raise Refusal("Type `link` on Slack, and open the link that you get there on Telegram.")
    link = await invitations.invitation_link(asker.duly, admin=False, by=asker.actor.id, links=True)
    text = (
        f"Open this on Telegram within {spelled(invitations.LINK_VALID_FOR)}. Whoever does so can act as you:\n{link}"
    )
    return Reply(text_card(text), private=True)


@verb("unlink", "you", "", "undo that; your schedules stay with Slack")
async def _unlink(asker: Asker, _: str) -> Reply:
    await asker.duly.write(_drop_linked, asker.actor.id)
    await tokens.revoke(asker, None)
    await membership.review(asker.duly, asker.actor.id)
    news = "Your Telegram account is no longer linked, and your tokens and sign-ins have ended."
    return Reply(text_card(f"{news} Your schedules stay with Slack. To see what was done with them: audit"))


def _drop_linked(tx: Transaction, person_id: int) -> None:
    """What went to its direct messages goes to those on Slack."""
    if not (linked := people.unlink(tx.db, person_id)):
        raise Refusal("You have no linked account. To link one, type `link` on Slack.")
    theirs = schedules.owned(tx.db, person_id, (*schedules.LISTED, "removed"))
    faults.redirect(tx, theirs, linked[0], people.accounts(tx.db, person_id)[0])


@verb("here", "you", "[NAME|off]", "on Telegram: name this chat, for telegram:NAME")
async def _here(asker: Asker, words: str) -> Reply:
    address, actor, name = asker.address or "", asker.actor, words.lower()
    if not re.fullmatch(r"(?:[a-z][a-z0-9_-]{0,39})?", name):
        raise Unfit(f"A chat's name is one word, as in: {asker.how_to('here ops')}")
    if not address.startswith("telegram:-"):
        raise Refusal("Type that in the Telegram group or topic that you want to name.")
    await asker.duly.platform(address).inspect(address, actor.account)

    def save(tx: Transaction) -> NamedChat | None:
        for known in filter(None, [named_chats.at(tx.db, address), named_chats.called(tx.db, name)] if name else []):
            if known.address != address:
                raise Conflict(f"Another chat is called {name}. Choose another name.")
            if not actor.admin and known.named_by != actor.id:
                raise Conflict(f"This chat is called {known.name}. Ask whoever named it, or an admin, to change that.")
        if name:
            named_chats.forget(tx.db, address)
            tx.db.add_all(
                [] if name == "off" else [NamedChat(name=name, address=address, named_by=actor.id, is_open=actor.admin)]
            )
            tx.audit(actor.id, "named a chat", detail=f"{address} {name}")
        return named_chats.at(tx.db, address)

    if not (named := await asker.duly.write(save)):
        return Reply(text_card(f"This chat has no name. To give it one: {asker.how_to('here ops')}"))
    who = "Everyone who may use duly" if named.is_open else "Whoever is in this chat, also from a linked Slack account,"
    return Reply(text_card(f"This chat is telegram:{named.name}. {who} can have schedules post here."))


@verb("token", "you", "[LABEL]", "make a token for the API")
async def _token(asker: Asker, label: str) -> Reply:
    if " " in label or len(label) > 40:
        raise Unfit(f"A token's label is one word, as in: {asker.how_to('token laptop')}")
    token, secret = await tokens.new_for_api(asker, label)
    text = f"This token has your rights, and I show it only now. To end it: {asker.how_to(f'tokens revoke {token.id}')}"
    return Reply(schedule_cards.secret_card(text, secret), private=True, data={"id": token.id, "token": secret})


@verb("tokens", "you", "[revoke NUMBER|all]", "list or end your tokens and sign-ins")
async def _tokens(asker: Asker, words: str) -> Reply:
    if said := re.fullmatch(r"(?i)revoke\s+(\d+|all)", words):
        await tokens.revoke(asker, None if said[1].lower() == "all" else as_id(said[1]))
    elif words:
        raise Unfit(f"To end one, type: {asker.how_to('tokens revoke NUMBER')}")
    own = await tokens.of(asker)
    kinds = {"api": "API token", "session": "browser"}
    lines = [
        f"{each.id} · {kinds[each.kind]} {each.label} · made {day_and_time(each.created_at, asker.zone_or_utc)}"
        for each in own
    ]
    data = [{"id": each.id, "kind": each.kind, "label": each.label} for each in own]
    return Reply(
        text_card("\n".join(lines) or "You have no token, and are signed in nowhere."), private=True, data=data
    )


@verb("web", "you", "", "a link that signs you in to the pages")
async def _web(asker: Asker, _: str) -> Reply:
    link = await tokens.sign_in_link(asker)
    text = f"This link signs you in, once, within {spelled(tokens.SIGN_IN_WITHIN)}:\n{link}"
    return Reply(text_card(text), private=True, data={"url": link})
