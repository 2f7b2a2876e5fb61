"""The verbs that change a schedule."""

import re
from typing import Literal

from bot.cards import Button, text_card
from bot.chat import Answer, Reply
from bot.commands.background import now_or_later
from bot.commands.context import Asker, Unfit
from bot.commands.drafts import editor, previews
from bot.commands.drafts.options import LONGEST_NAME, Options, options_of
from bot.commands.drafts.stored_drafts import Wish
from bot.commands.language import days
from bot.commands.registry import button, verb
from bot.commands.schedules import actions, bulk, records, schedule_cards, triggers
from scheduler.base.errors import Conflict, NotAllowed, Refusal
from scheduler.base.masking import secrets_in
from scheduler.base.moments import counted, day_and_time
from scheduler.core import visibility
from scheduler.lifecycle import lifecycle
from storage.scheduling import audit, schedules
from storage.tables import Schedule

_ALL = re.compile(
    r"(?i)all(?:\s+(?:(mine|(?:of\s)?my\sschedules)|schedules|(?:(?:by|of|for|with)\s+)?(?:(owner|agent|model)\s+)?(\S.*)))?"
)


@verb("run", "changing", "NAME", "run it now; instructions may follow a colon")
@button("run")
async def _run(asker: Asker, words: str) -> Reply:
    schedule, instructions = await asker.find_before_colon(words, "run")
    await actions.run(asker, schedule, instructions or None)
    plan, _ = lifecycle.read(schedule)
    where = ", ".join(plan.destinations.values()) or "the history"
    what = "Anything new" if plan.alerts else "The result"
    where = where if schedule.owner_id == asker.actor.id else "its usual place"
    return Reply(text_card(f"{schedule.name} is running now. {what} goes to {where}."), private=True)


@verb("edit", "changing", "NAME [to 9:15]", "change its timing, task, place or any option")
@button("edit")
async def _edit(asker: Asker, words: str) -> Answer:
    schedule, change = await asker.find_first(words, "edit")
    return await (editor.in_words(asker, schedule, change) if change else editor.of_schedule(asker, schedule))


@button("new")
async def _new(asker: Asker, _: str) -> Answer:
    return await editor.new(asker)


@verb("rename", "changing", "NAME to NEW", "give it another name")
async def _rename(asker: Asker, words: str) -> Reply:
    schedule, rest = await asker.find_first(words, "edit")
    if not rest.lower().startswith("to "):
        raise Unfit(f"Give the new name, as in: {asker.how_to('rename digest to Weekly digest')}")
    renamed, _ = await actions.edit(asker, schedule, Options.of({"name": rest[3:].strip('"“” ')}))
    return _changed(renamed, "Renamed")


@verb("pause", "changing", "NAME|all [until DAY]", "stop it for now")
@button("pause")
async def _pause(asker: Asker, words: str) -> Reply:
    news = "Paused {}. To undo that: " + asker.how_to(f"resume {words}")
    if reply := await _for_all(asker, "pause", words, news):
        return reply
    schedule, until = await asker.find_first(words, "edit")
    return _changed(
        await actions.pause(asker, schedule, days.end_in(until, asker.zone_or_utc) if until else None), "Paused"
    )


@verb("resume", "changing", "NAME|all", "let it go on")
@button("resume")
async def _resume(asker: Asker, words: str) -> Reply:
    news = "Resumed {}. Any that were paused one by one stay paused."
    return await _for_all(asker, "resume", words, news) or _changed(
        await actions.resume(asker, await asker.find(words, "resume")), "Resumed"
    )


@verb("skip", "changing", "NAME [DAY]", "pass over its next run")
@button("skip")
async def _skip(asker: Asker, words: str) -> Reply:
    schedule, day = await asker.find_first(words, "edit")
    if day.lower() not in ("", "once", "next run", "next time") and (next_run := schedule_cards.next_run_at(schedule)):
        zone, following = asker.zone_or_utc, lifecycle.read(schedule)[1].after(next_run)
        meant = days.coming_day(day, zone)
        if next_run.astimezone(zone).date() != meant or (following and following.astimezone(zone).date() == meant):
            raise Conflict(
                f"I can skip only its next run, which is on {day_and_time(next_run, zone)}. "
                f"For more, type: {asker.how_to('pause NAME until DAY')}"
            )
    return _changed(await actions.skip(asker, schedule), "Skipped its next run")


@verb("cancel", "changing", "NAME", "stop the run that is under way")
@button("cancel")
async def _cancel(asker: Asker, name: str) -> Reply:
    schedule = await asker.find(name, "run")
    ended = await actions.cancel(asker, schedule)
    news = f"Cancelled {counted(len(ended), 'run')} of {schedule.name}. Its later runs go on."
    return Reply(text_card(news), private=True, data=ended)


@verb("duplicate", "changing", "NAME", "make a copy that is yours")
@button("duplicate")
async def _duplicate(asker: Asker, name: str) -> Reply:
    schedule = await asker.find(name, "view")
    if visibility.is_withheld(schedule):
        raise NotAllowed(f"You can't read where {schedule.name} goes, so you can't copy it. Ask its owner.")
    if schedule.owner_id != asker.actor.id and secrets_in(lifecycle.read(schedule)[0].with_secrets):
        raise NotAllowed(f"{schedule.name} holds a password or key, so only its owner can copy it. Ask them.")
    options = options_of(f"{schedule.name[: LONGEST_NAME - 10]} copy", *lifecycle.read(schedule))
    theirs = {account.address for account in schedule.owner.accounts}
    options["to"] = ["dm" if address in theirs else address for address in options["to"]]
    options.setdefault("reads", [])
    options["name"] = await asker.duly.write_quietly(lifecycle.free_name, asker.actor.id, options["name"])
    return await previews.preview(asker, Wish(options=Options.of(options), address=asker.address))


@verb("remove", "changing", "NAME", "stop it for good")
@button("remove")
async def _remove(asker: Asker, name: str) -> Reply:
    return _changed(await actions.remove(asker, await asker.find(name)), "Removed")


@verb("restore", "changing", "NAME", "undo a removal")
@button("restore")
async def _restore(asker: Asker, name: str) -> Reply:
    named = await asker.duly.db.read(audit.last_removed, asker.actor.id, schedules.name_key(name))
    return _changed(
        await actions.restore(asker, await asker.find(named[0].id if named else name, even_removed=True)), "Restored"
    )


@verb("undo", "changing", "", "bring back the last that you removed")
async def _undo(asker: Asker, _: str) -> Reply:
    if not (removed := await asker.duly.db.read(audit.last_removed, asker.actor.id)):
        raise Refusal(
            f"I can undo only a removal, and you have removed nothing. To see what was done: {asker.how_to('audit')}"
        )
    schedule, was_last = await asker.shown(removed[0]), removed[1]
    if was_last:
        return await _restore(asker, schedule.id)
    text = f"I can undo only a removal, and you have done other things since you removed {schedule.name}."
    return Reply(text_card(text, Button("Restore it", f"restore:{schedule.id}")), private=True)


@verb("trigger", "changing", "NAME [new|off]", "make a secret URL that starts it")
async def _trigger(asker: Asker, words: str) -> Reply:
    schedule, rest = await asker.find_first(words, "own")
    if rest.lower() not in ("", "new", "off"):
        raise Unfit(f"To start it now, type: {asker.how_to('run NAME')}")
    if schedule.trigger_hash and not rest:
        raise Conflict(
            f"{schedule.name} has a trigger address. To start it now, type `run NAME`. "
            "To end that address and get another, type `trigger NAME new`."
        )
    if not (url := await triggers.set_up(asker, schedule, on=rest.lower() != "off")):
        return Reply(text_card(f"{schedule.name} has no trigger any more."), private=True)
    text = f"A POST to this address starts {schedule.name}. I show it only now, and any earlier one has ended."
    return Reply(schedule_cards.secret_card(text, url), private=True, data={"url": url})


def _changed(schedule: Schedule, news: str) -> Reply:
    return Reply(
        schedule_cards.schedule_card(schedule, news),
        replaces=True,
        private=True,
        data=records.schedule_record(schedule),
    )


async def _for_all(asker: Asker, word: Literal["pause", "resume"], words: str, news: str) -> Reply | None:
    """None unless the words mean several. A schedule whose name begins with “all” comes first."""
    if not (said := _ALL.fullmatch(words)) or await asker.names_one(words):
        return None
    owner_id, which = asker.actor.id if said[1] else asker.actor.sees_only, {}
    if (said[2] or "").lower() in ("agent", "model"):
        which[said[2].lower()] = said[3]
    elif said[3]:
        if re.match(r"(?i)until\s|for\s", words[4:]) and not said[3].startswith("@"):
            raise Refusal("`pause all` takes no end. Pause them, and later type: resume all")
        if (owner_id := (await asker.person(said[3])).id) != asker.actor.id:
            asker.must_be_admin("pause or resume someone else's schedules")

    async def change_them() -> Reply:
        number = await (bulk.pause if word == "pause" else bulk.resume)(asker, owner_id, **which)
        text = news.replace("{}", counted(number, "schedule"), 1)
        return Reply(text_card(text), private=True, data={"schedules": number})

    return await now_or_later(asker, f"{word} {words}", change_them)
