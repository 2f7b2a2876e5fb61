"""Take a draft through chat: ask what is unclear, show the preview, and answer its buttons."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bot.cards import Button, text_card
from bot.chat import Prompt, Reply
from bot.commands.context import Asker
from bot.commands.drafts.draft import CLOSED, Draft
from bot.commands.language import sentences
from bot.commands.language.sentences import read_timing, with_usual_timing
from bot.commands.registry import button, prompting
from bot.commands.runs import health
from bot.commands.schedules import schedule_cards
from scheduler.base.errors import PrivateHost, Refusal
from scheduler.base.loading import load
from scheduler.base.masking import masked, unmasked
from scheduler.base.moments import now
from scheduler.core.access import Actor
from scheduler.core.transaction import Transaction
from scheduler.model.notices import Note
from scheduler.model.options import Options
from scheduler.people import profile
from scheduler.schedules import actions, allowed_addresses, conversations, editing
from scheduler.schedules.validation import Checked, NeedsOwner, zone_for
from scheduler.timing import Ambiguous, NotUnderstood, Reading, Recurrence, TimingError, find_zone
from storage.scheduling import drafts
from storage.tables import Schedule


def draft_for(asker: Asker, text: str) -> Draft:
    options = with_usual_timing(Options.of({"text": text, "mentions": asker.mentions}))
    return Draft(typed=text, options=options, address=asker.address)


async def propose(asker: Asker, draft: Draft) -> Reply:
    """Preview a draft, and let a model reword its timing if that is not understood."""
    try:
        return await preview(asker, draft)
    except NotUnderstood as not_understood:
        if not asker.duly.settings.model:
            raise
        await load("scheduler.agent.rewording")
        from scheduler.agent import rewording

        if (reworded := await rewording.restate(asker.duly, asker.actor, draft.typed)) is None:
            raise
        timing, task = reworded
        try:
            return await preview(asker, draft.but(when=timing, text=task or None).having(reworded=True))
        except NotUnderstood:
            raise not_understood from None


async def preview(asker: Asker, draft: Draft, *notes: str) -> Reply:
    at = now()
    if not draft.edits:
        if asker.zone is None and draft.options.tz is None and _depends_on_zone(draft):
            return await _ask_for_zone(asker, draft)
        draft = draft.but(tz=zone_for(asker, draft.options).key)
    try:
        checked = await draft.check(asker, at)
    except NeedsOwner:
        schedule = await asker.find(draft.edits or "", "edit")
        return Reply(text_card(await ask_owner(asker, schedule, draft.options)), private=True)
    except PrivateHost as refusal:
        return Reply(text_card(str(refusal), _ask_an_admin(await draft.keep(asker))))
    except Ambiguous as question:
        return await _ask_which(asker, draft, question)
    blueprint = checked.blueprint
    if draft.reworded:
        notes = (*notes, f"A model reworded your timing as “{draft.options.when}”. Check the dates.")
    if draft.edits:
        card = schedule_cards.change_card(
            checked.shown.name, _change_text(checked, *notes), await draft.keep(asker, at)
        )
        return Reply(card, private=True)
    draft_id = await draft.keep(asker, at)
    more = [Button("Answer now", f"now:{draft_id}")] if draft.answer_at and blueprint.plan.job == "agent" else []
    if blueprint.plan.job != "message":
        await load("bot.commands.drafts.preview_notes")
        from bot.commands.drafts import preview_notes

        notes = (*await preview_notes.outlook(asker, blueprint), *notes)
        more += [_ask_an_admin(draft_id)] if await preview_notes.not_yet_allowed(asker, blueprint.plan) else []
    card = schedule_cards.preview_card(blueprint, [*notes, *checked.notes], draft_id, *more)
    # One that was not typed here is made from something that only they may be able to see.
    return Reply(card, private=not draft.typed)


async def instead_of(asker: Asker, old: Draft, new: Draft, *notes: str) -> Reply:
    """Preview a draft in the place of another, whose buttons then stop working."""
    reply = await preview(asker, new, *notes)
    await asker.duly.write(old.close)
    return Reply(reply.card, replaces=True, private=reply.private)


async def ask_owner(asker: Asker, schedule: Schedule, options: Options) -> str:
    """Give the owner a draft of a change that only they can confirm, and return what to tell the asker."""

    def note(tx: Transaction, owner: Actor, checked: Checked) -> Note:
        draft_id = Draft(options=options, address=owner.account, edits=schedule.id).add(tx, owner.id)
        return Note(
            schedule_id=schedule.id,
            title=f"{asker.actor.name} proposes to change {schedule.name}",
            text=_change_text(checked, "It runs with your rights."),
            buttons={"Confirm": f"confirm:{draft_id}", "Cancel": f"drop:{draft_id}"},
        )

    await editing.ask_owner(asker, schedule, options, sentences, note)
    name = schedule.owner.name
    return f"Only its owner, {name}, can change what {schedule.name} does or where it goes. I've asked them to confirm."


def _change_text(checked: Checked, *more_notes: str) -> str:
    lines = schedule_cards.blueprint_lines(checked.shown, checked.first_run)
    return "\n".join([*(checked.changes or ["That changes nothing."]), "", *lines, *checked.notes, *more_notes])


@button("confirm")
async def _confirm(asker: Asker, draft_id: str) -> Reply:
    asker, draft = await Draft.open(asker, draft_id)
    # Checked again: rights and channels may have changed since the preview.
    checked = await draft.check(asker, read_at := draft.created_at)
    if checked.relative:
        checked = await draft.check(asker, read_at := now())
    elif _has_passed(checked.blueprint.recurrence, read_at, is_edit=bool(draft.edits)):
        return await instead_of(asker, draft, draft, "The time that I showed has passed, so here it is again.")
    if draft.edits:
        schedule = await asker.find(draft.edits, "edit")
        changed, _ = await editing.edit(asker, schedule, draft.options, sentences, draft.close, read_at)
        return Reply(schedule_cards.schedule_card(changed, "Changed"), replaces=True, private=True)
    schedule = await editing.add(asker, asker.actor.id, checked.blueprint, read_at, draft.close)
    card = schedule_cards.schedule_card(schedule, "Scheduled", await health.clock_warning(asker.duly))
    return Reply(card, replaces=True)


@button("allow")
async def _allow_with_approval(asker: Asker, draft_id: str) -> Reply:
    asker, draft = await Draft.open(asker, draft_id)
    return await instead_of(asker, draft, draft.but(writes="ask"))


def _ask_an_admin(draft_id: str) -> Button:
    return Button("Ask an admin", f"host:{draft_id}")


@button("host")
async def _ask_for_addresses(asker: Asker, draft_id: str) -> Reply:
    asker, draft = await Draft.open(asker, draft_id)
    await load("bot.commands.drafts.preview_notes")
    from bot.commands.drafts import preview_notes

    try:
        urls = await preview_notes.not_yet_allowed(asker, (await draft.check(asker, now())).blueprint.plan)
    except PrivateHost as refusal:
        urls = [refusal.url] if refusal.url else []
    if not urls:
        return Reply(text_card("That address is allowed now. Confirm your request, or type it again."), private=True)
    if not draft.admins_asked:
        await allowed_addresses.ask_admins(asker, urls, draft.having(admins_asked=True).rewrite)
    return Reply(text_card("I've asked the admins, and will tell you when one allows it."), private=True)


@button("try")
async def _rehearse(asker: Asker, draft_id: str) -> Reply:
    asker, draft = await Draft.open(asker, draft_id)
    await actions.rehearse(asker, (await draft.check(asker, draft.created_at)).blueprint)
    return Reply(text_card(schedule_cards.REHEARSING))


@button("now")
async def _answer_now(asker: Asker, draft_id: str) -> Reply:
    asker, draft = await Draft.open(asker, draft_id)
    if not (address := draft.answer_at):
        raise Refusal(CLOSED)
    await asker.duly.write(draft.close)
    await conversations.say(asker, draft.typed, address, address)
    return Reply(text_card("Nothing was scheduled. I'm answering it now."), replaces=True)


@button("drop")
async def _cancel(asker: Asker, draft_id: str) -> Reply:
    asker, draft = await Draft.open(asker, draft_id)
    await asker.duly.write(draft.close)
    return Reply(text_card(f"Cancelled. Nothing was {'changed' if draft.edits else 'scheduled'}."), replaces=True)


@prompting("retype")
async def _retype(asker: Asker, draft_id: str, text: str | None) -> Reply | Prompt:
    asker, draft = await Draft.open(asker, draft_id)
    if text is None:
        question = "When should it run, and what should it do?"
        return Prompt("Edit the request", question, f"retype:{draft.id}", masked(draft.typed))
    text = unmasked(text, draft.typed)
    retyped = draft_for(asker, text).but(mentions={**draft.options.mentions, **asker.mentions})
    reply = await propose(asker, retyped)
    await asker.duly.write(draft.close)
    return reply


@button("choose")
async def _choose(asker: Asker, draft_and_choice: str) -> Reply:
    draft_id, _, choice = draft_and_choice.partition(":")
    asker, draft = await Draft.open(asker, draft_id)
    readings = {str(number): reading for number, reading in enumerate(draft.readings)}
    if choice not in readings:
        raise Refusal(CLOSED)
    return await instead_of(asker, draft, draft.but(**{"when" if draft.options.when else "text": readings[choice]}))


@prompting("locate")
async def set_zone(asker: Asker, draft_id: str, text: str | None) -> Reply | Prompt:
    asker, draft = await Draft.open(asker, draft_id)
    if text is None:
        return Prompt(
            "Your time zone", "Which city or zone are you in? For example: Europe/Berlin", f"locate:{draft_id}"
        )
    zone = find_zone(text)
    await profile.set_zone(asker, zone.key)
    return await instead_of(asker, draft, draft.but(tz=zone.key))


async def awaiting_zone(asker: Asker) -> str | None:
    """Return the id of the draft whose question about the zone this person has not answered yet."""
    row = None if asker.zone else await asker.duly.db.read(drafts.latest_open, asker.actor.id, now())
    return row.id if row and Draft.model_validate_json(row.content).awaits_zone else None


async def _ask_for_zone(asker: Asker, draft: Draft) -> Reply:
    draft_id = await draft.having(awaits_zone=True).keep(asker)
    question = f"Which time zone are you in? I'll remember it. Press the button, or type: {asker.how_to('zone Berlin')}"
    return Reply(text_card(question, Button("Set time zone", f"locate:{draft_id}", "primary")))


async def _ask_which(asker: Asker, draft: Draft, question: Ambiguous) -> Reply:
    draft_id = await draft.having(readings=[reading.text for reading in question.readings]).keep(asker)
    lines = [str(question), *(_with_dates(reading, zone_for(asker, draft.options)) for reading in question.readings)]
    buttons = [Button(reading.label, f"choose:{draft_id}:{n}") for n, reading in enumerate(question.readings)]
    return Reply(text_card("\n".join(lines), *buttons, Button("Cancel", f"drop:{draft_id}")))


def _has_passed(recurrence: Recurrence, read_at: datetime, *, is_edit: bool) -> bool:
    """Return whether the previewed time is over. An edited schedule ran on meanwhile, so only its end matters."""
    first = recurrence.after(read_at)
    return first is not None and first <= now() and not (is_edit and recurrence.after(now()))


def _depends_on_zone(draft: Draft) -> bool:
    try:
        return read_timing(draft.options, ZoneInfo("UTC"), now()).needs_zone
    except NotUnderstood:
        raise
    except TimingError:
        # What is past in UTC may not be where they are.
        return True


def _with_dates(reading: Reading, zone: ZoneInfo) -> str:
    try:
        recurrence = read_timing(Options(text=reading.text), zone, now()).recurrence
    except TimingError:
        return f"• {reading.label}"
    return f"• {reading.label}: {schedule_cards.next_dates(recurrence, recurrence.after(now()))}"
