"""Making or changing a schedule in chat: questions, the preview, and Confirm."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bot.cards import Button, text_card
from bot.chat import Prompt, Reply
from bot.commands.context import Asker
from bot.commands.drafts import address_verbs, owner_consent
from bot.commands.drafts.sentences import read_timing, with_usual_timing
from bot.commands.drafts.stored_drafts import CLOSED, Opened, Wish, open_draft
from bot.commands.memory import conversations
from bot.commands.registry import button, prompting
from bot.commands.schedules import actions, queries, records, schedule_cards
from scheduler.base.errors import PrivateHost, Refusal
from scheduler.base.loading import load
from scheduler.base.masking import masked, unmasked
from scheduler.base.moments import now
from scheduler.core.transaction import Transaction
from scheduler.model.options import Options
from scheduler.schedules.validation import NeedsOwner, zone_for
from scheduler.timing import Ambiguous, NotUnderstood, Reading, Recurrence, TimingError, find_zone
from storage.access import people
from storage.scheduling import drafts
from storage.tables import Schedule


def wish_for(asker: Asker, text: str) -> Wish:
    options = with_usual_timing(Options.of({"text": text, "mentions": asker.mentions}))
    return Wish(typed=text, options=options, address=asker.address)


async def propose(asker: Asker, wish: Wish) -> Reply:
    """A preview, for which a model may reword the timing."""
    try:
        return await preview(asker, wish)
    except NotUnderstood as not_understood:
        if not asker.duly.settings.model:
            raise
        rewording = await load("scheduler.agent.rewording")
        if (reworded := await rewording.restate(asker.duly, asker.actor, wish.typed)) is None:
            raise
        timing, task = reworded
        try:
            return await preview(asker, wish.but(when=timing, text=task or None).having(reworded=True))
        except NotUnderstood:
            raise not_understood from None


async def preview(asker: Asker, wish: Wish, *notes: str) -> Reply:
    at = now()
    if not wish.edits:
        if asker.zone is None and wish.options.tz is None and _depends_on_zone(wish):
            return await _ask_for_zone(asker, wish)
        wish = wish.but(tz=zone_for(asker, wish.options).key)
    try:
        proposal = await wish.proposal(asker, at)
    except NeedsOwner:
        schedule = await asker.find(wish.edits or "", "edit")
        return Reply(text_card(await owner_consent.ask_owner(asker, schedule, wish.options)), private=True)
    except PrivateHost as refusal:
        return Reply(text_card(str(refusal), address_verbs.ask_an_admin(await wish.keep(asker))))
    except Ambiguous as question:
        return await _ask_which(asker, wish, question)
    blueprint = proposal.blueprint
    if wish.reworded:
        notes = (*notes, f"A model reworded your timing as “{wish.options.when}”. Check the dates.")
    if wish.edits:
        card = schedule_cards.change_card(
            proposal.shown.name, owner_consent.change_text(proposal, *notes), await wish.keep(asker, at)
        )
        return Reply(card, private=True)
    if blueprint.plan.job != "message":
        notes = (*await (await load("bot.commands.drafts.preview_notes")).outlook(asker, blueprint), *notes)
    draft_id = await wish.keep(asker, at)
    more = [Button("Answer now", f"now:{draft_id}")] if wish.answer_at and blueprint.plan.job == "agent" else []
    if blueprint.plan.has_brief and await (await load("bot.commands.drafts.preview_notes")).not_yet_allowed(
        asker, blueprint.plan
    ):
        more.append(address_verbs.ask_an_admin(draft_id))
    card = schedule_cards.preview_card(blueprint, [*notes, *proposal.notes], draft_id, *more)
    # One that was not typed here is made from something that only they may be able to see.
    return Reply(card, private=not wish.typed)


async def instead_of(draft: Opened, wish: Wish, *notes: str) -> Reply:
    reply = await preview(draft.asker, wish, *notes)
    await draft.asker.duly.write(draft.close)
    return Reply(reply.card, replaces=True, private=reply.private)


@button("confirm")
async def _confirm(asker: Asker, draft_id: str) -> Reply:
    draft = await open_draft(asker, draft_id)
    asker, wish = draft.asker, draft.wish
    # Checked again: rights and channels may have changed since the preview.
    proposal = await wish.proposal(asker, read_at := draft.created_at)
    if proposal.relative:
        proposal = await wish.proposal(asker, read_at := now())
    elif _has_passed(proposal.blueprint.recurrence, read_at, is_edit=bool(wish.edits)):
        return await instead_of(draft, wish, "The time that I showed has passed, so here it is again.")
    if wish.edits:
        changed, _ = await actions.edit(asker, await asker.find(wish.edits, "edit"), wish.options, draft.close, read_at)
        return Reply(schedule_cards.schedule_card(changed, "Changed"), replaces=True, private=True)

    def save(tx: Transaction) -> Schedule:
        draft.close(tx)
        return actions.create(tx, asker, asker.actor.id, [proposal.blueprint], read_at)[0]

    schedule = await asker.duly.write(save)
    card = schedule_cards.schedule_card(schedule, "Scheduled", await queries.clock_warning(asker.duly))
    return Reply(card, replaces=True, data=records.schedule_record(schedule))


@button("allow")
async def _allow_with_approval(asker: Asker, draft_id: str) -> Reply:
    draft = await open_draft(asker, draft_id)
    return await instead_of(draft, draft.wish.but(writes="ask"))


@button("try")
async def _rehearse(asker: Asker, draft_id: str) -> Reply:
    draft = await open_draft(asker, draft_id)
    await actions.rehearse(draft.asker, (await draft.wish.proposal(draft.asker, draft.created_at)).blueprint)
    return Reply(text_card(schedule_cards.REHEARSING))


@button("now")
async def _answer_now(asker: Asker, draft_id: str) -> Reply:
    draft = await open_draft(asker, draft_id)
    if not (address := draft.wish.answer_at):
        raise Refusal(CLOSED)
    await asker.duly.write(draft.close)
    await conversations.say(draft.asker, draft.wish.typed, address, address)
    return Reply(text_card("Nothing was scheduled. I'm answering it now."), replaces=True)


@button("drop")
async def _cancel(asker: Asker, draft_id: str) -> Reply:
    draft = await open_draft(asker, draft_id)
    await asker.duly.write(draft.close)
    return Reply(text_card(f"Cancelled. Nothing was {'changed' if draft.wish.edits else 'scheduled'}."), replaces=True)


@prompting("retype")
async def _retype(asker: Asker, draft_id: str, text: str | None) -> Reply | Prompt:
    draft = await open_draft(asker, draft_id)
    if text is None:
        question = "When should it run, and what should it do?"
        return Prompt("Edit the request", question, f"retype:{draft.id}", masked(draft.wish.typed))
    text = unmasked(text, draft.wish.typed)
    wish = wish_for(draft.asker, text).but(mentions={**draft.wish.options.mentions, **asker.mentions})
    reply = await propose(draft.asker, wish)
    await asker.duly.write(draft.close)
    return reply


@button("choose")
async def _choose(asker: Asker, draft_and_choice: str) -> Reply:
    draft_id, _, choice = draft_and_choice.partition(":")
    draft = await open_draft(asker, draft_id)
    readings = {str(number): reading for number, reading in enumerate(draft.wish.readings)}
    if choice not in readings:
        raise Refusal(CLOSED)
    return await instead_of(draft, draft.wish.but(**{"when" if draft.wish.options.when else "text": readings[choice]}))


@prompting("locate")
async def set_zone(asker: Asker, draft_id: str, text: str | None) -> Reply | Prompt:
    draft = await open_draft(asker, draft_id)
    if text is None:
        return Prompt(
            "Your time zone", "Which city or zone are you in? For example: Europe/Berlin", f"locate:{draft_id}"
        )
    zone = find_zone(text)
    await asker.duly.db.write(people.change, asker.actor.id, zone=zone.key)
    return await instead_of(draft, draft.wish.but(tz=zone.key))


async def awaiting_zone(asker: Asker) -> str | None:
    """The draft whose question about the zone this person has not answered yet."""
    draft = None if asker.zone else await asker.duly.db.read(drafts.latest_open, asker.actor.id, now())
    return draft.id if draft and Wish.model_validate_json(draft.content).awaits_zone else None


async def _ask_for_zone(asker: Asker, wish: Wish) -> Reply:
    draft_id = await wish.having(awaits_zone=True).keep(asker)
    question = f"Which time zone are you in? I'll remember it. Press the button, or type: {asker.how_to('zone Berlin')}"
    return Reply(text_card(question, Button("Set time zone", f"locate:{draft_id}", "primary")))


async def _ask_which(asker: Asker, wish: Wish, question: Ambiguous) -> Reply:
    draft_id = await wish.having(readings=[reading.text for reading in question.readings]).keep(asker)
    lines = [str(question), *(_with_dates(reading, zone_for(asker, wish.options)) for reading in question.readings)]
    buttons = [Button(reading.label, f"choose:{draft_id}:{n}") for n, reading in enumerate(question.readings)]
    return Reply(text_card("\n".join(lines), *buttons, Button("Cancel", f"drop:{draft_id}")))


def _has_passed(recurrence: Recurrence, read_at: datetime, *, is_edit: bool) -> bool:
    """A schedule that is being edited has gone on running meanwhile, so only its end matters."""
    first = recurrence.after(read_at)
    return first is not None and first <= now() and not (is_edit and recurrence.after(now()))


def _depends_on_zone(wish: Wish) -> bool:
    try:
        return read_timing(wish.options, ZoneInfo("UTC"), now()).needs_zone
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
