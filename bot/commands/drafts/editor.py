"""Edit every field of a schedule or a draft: in one form where there are forms, and else field by field."""

import json
from collections.abc import Mapping
from zoneinfo import ZoneInfo

from bot.cards import Button, text_card
from bot.chat import Answer, Field, Form, Prompt, Reply
from bot.commands.context import Asker
from bot.commands.drafts import editor_fields, editor_timing, edits, previews
from bot.commands.drafts.draft import CLOSED, Draft
from bot.commands.language.sentences import read_timing
from bot.commands.registry import button, prompting
from bot.commands.schedules import schedule_cards
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.options import JOB_OPTIONS, Options
from scheduler.model.plan import options_of
from scheduler.schedules.plan_text import assumed
from scheduler.schedules.validation import with_secrets, zone_for
from storage.tables import Schedule

_WHAT = {"task", "text", *JOB_OPTIONS.values()}


@button("new")
async def new(asker: Asker, _: str = "") -> Answer:
    return await _open(asker, Draft(options=Options(), address=asker.address, shown=editor_fields.blank(asker)))


async def of_schedule(asker: Asker, schedule: Schedule) -> Answer:
    blueprint = Blueprint(schedule.name, *lifecycle.read(schedule))
    options = Options.of({"mentions": _labels(blueprint)})
    draft = Draft(
        options=options, address=asker.address, edits=schedule.id, shown=editor_fields.values_of(asker, blueprint)
    )
    return await _open(asker, draft)


async def in_words(asker: Asker, schedule: Schedule, words: str) -> Reply:
    options = edits.read(asker, words, *lifecycle.read(schedule))
    return await previews.preview(asker, Draft(options=options, address=asker.address, edits=schedule.id))


async def refreshed(asker: Asker, draft_id: str, values: Mapping[str, str]) -> Form:
    asker, draft = await Draft.open(asker, draft_id)
    return _form(asker, draft.id, draft, values)


@button("form")
async def _of_draft(asker: Asker, draft_id: str) -> Answer:
    asker, draft = await Draft.open(asker, draft_id)
    if not draft.shown:
        blueprint = (await draft.check(asker, draft.created_at)).shown
        draft = draft.having(options=_spelled_out(draft, blueprint), shown=editor_fields.values_of(asker, blueprint))
        await asker.duly.write_quietly(draft.rewrite)
    return _editor(asker, draft.id, draft)


@prompting("fill")
async def _submitted(asker: Asker, draft_id: str, values: str | None) -> Reply:
    return await _apply(*await Draft.open(asker, draft_id), json.loads(values or "{}"))


@prompting("field")
async def _one_field(asker: Asker, subject: str, text: str | None) -> Answer:
    draft_id, key, choice = (*subject.split(":", 2), "", "")[:3]
    asker, draft = await Draft.open(asker, draft_id)
    if (field := _by_button(asker, draft).get(key)) is None:
        raise Refusal(CLOSED)
    values = {str(number): value for number, value in enumerate(field.choices)}
    if field.choices and choice not in values:
        buttons = (Button(field.choices[value], f"field:{draft_id}:{key}:{number}") for number, value in values.items())
        return Reply(text_card(f"{field.label}:", *buttons), replaces=True, private=True)
    if text is None and not field.choices:
        question = f"{field.label}? {field.hint}".strip()
        return Prompt(field.label, question, f"field:{subject}", field.value, optional=key == "more")
    entered = {key: values[choice] if field.choices else text or ""}
    if key == "when":
        entered = {
            "repeat": "words",
            "when": editor_timing.amended(entered[key], field.value, ZoneInfo(draft.shown["tz"])),
        }
    return await _apply(asker, draft, entered)


async def _open(asker: Asker, draft: Draft) -> Answer:
    return _editor(asker, await draft.keep(asker), draft)


def _editor(asker: Asker, draft_id: str, draft: Draft) -> Answer:
    if asker.has_forms:
        return _form(asker, draft_id, draft, draft.entered)
    buttons = (Button(field.label, f"field:{draft_id}:{key}") for key, field in _by_button(asker, draft).items())
    return Reply(text_card("What do you want to change?", *buttons, title=draft.shown.get("name")), private=True)


def _by_button(asker: Asker, draft: Draft) -> dict[str, Field]:
    """Return the fields for a chat that has no forms, where the timing is typed in words."""
    found = editor_fields.all_for(asker, draft.shown | {"repeat": "words"}) if draft.shown else []
    return {field.key: field for field in found if field.key != "repeat"}


def _form(asker: Asker, draft_id: str, draft: Draft, entered: Mapping[str, str]) -> Form:
    values = {**draft.shown, **entered}
    try:
        options = Options.of({"when": editor_timing.words_for(values), "tz": values["tz"] or None})
        request = read_timing(options, zone_for(asker, options), now())
        lines = [
            *schedule_cards.timing_lines(request.recurrence, request.recurrence.after(now())),
            *assumed(request),
        ]
    except Refusal as refusal:
        lines = [str(refusal)]
    title = "Edit schedule" if draft.edits else "New schedule"
    return Form(title, f"fill:{draft_id}", editor_fields.all_for(asker, values), "\n".join(lines))


async def _apply(asker: Asker, draft: Draft, entered: Mapping[str, str]) -> Reply:
    try:
        changed = editor_fields.changed(draft.shown, entered, is_new=not (draft.edits or draft.options.when))
        earlier = draft.options.given(*(_WHAT if changed.keys() & _WHAT else ()))
        if not changed and draft.edits and earlier.keys() <= {"mentions"}:
            return Reply(text_card("Nothing was changed."))
        mentions = {"mentions": {**draft.options.mentions, **asker.mentions}}
        typed = "\n".join(value for value in draft.options.given().values() if isinstance(value, str))
        options = with_secrets(Options.of(earlier | changed | mentions), typed)
        return await previews.instead_of(asker, draft, draft.but().having(options=options))
    except Refusal as refusal:
        await asker.duly.write_quietly(draft.having(entered=dict(entered)).rewrite)
        return Reply(text_card(str(refusal), Button("Edit again", f"form:{draft.id}", "primary")), private=True)


def _spelled_out(draft: Draft, blueprint: Blueprint) -> Options:
    """Turn a sentence into separate options, so that one of them can change alone."""
    given = draft.options.given()
    whole = options_of(blueprint.name, blueprint.plan, blueprint.recurrence)
    if draft.edits:
        values = given | whole | {"task": None, "text": whole.get("text")} if given.keys() & {"text", "task"} else given
    else:
        values = whole | ({} if blueprint.name_is_chosen else {"name": None})
    return Options.of(values | {"mentions": draft.options.mentions | _labels(blueprint)})


def _labels(blueprint: Blueprint) -> dict[str, str]:
    """Return what its labels stand for, since a form gives them back as plain text."""
    plan = blueprint.plan
    written = {label: address for address, label in plan.destinations.items() if label.startswith("#")}
    return plan.mentions | plan.channels | written
