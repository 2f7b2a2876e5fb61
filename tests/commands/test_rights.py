"""An owner, a teammate, an admin and an outsider try every verb and every button."""

import re

import pytest

from bot.chat import Origin, Reply
from bot.commands import registry
from bot.commands.dispatch import Dispatcher
from bot.commands.registry import BUTTONS
from bot.markup import plain_text
from storage.tables import Table
from tests.harness import card_for, closed_port, schedule
from tests.standins.cast import ADA, ALICE, BOB, OSCAR, SUPPORT
from tests.standins.model import calls, reports

SECRET = "zebra"
REFUSED = re.compile(
    r"You have no |Only (an admin|its owner|the person|full)|not yours|You may \w+ .* no more|not let in"
    r"|those of its owner|only what it delivered"
)
# What follows each verb, and the least that it takes. The owner has every right but "admin".
ON_A_SCHEDULE = {
    **dict.fromkeys(["show {}", "history {}", "why {}", "calendar {}", "audit {}", "export history {}"], "view"),
    **dict.fromkeys(["run {}", "cancel {}"], "run"),
    **dict.fromkeys(
        ["edit {} to 10:00", "skip {}", "pause {}", "resume {}", "revoke {}", "rename {} to zebra 2"], "edit"
    ),
    **dict.fromkeys(["unshare {} with Ada", "trigger {} off", "handover {} to Ada", "remove {}", "restore {}"], "own"),
    **dict.fromkeys(["rehearse {}", "memory {}", "remember {}: x", "consolidate {}", "ask {}: x"], "owner alone"),
    **dict.fromkeys(["share {} with Ada", "trigger {}"], "owner alone"),
    **dict.fromkeys(["trace {}", "duplicate {}"], "view"),
}
FOR_ADMINS = ["addresses", "invite", "people", "people admit Alice", "budget $500/month", "transfer Alice to Bob"]
ONES_OWN = [
    *("list", "history", "calendar", "health", "audit", "approvals", "findings", "usage", "memory", "export", "undo"),
    *("forget 1", "import []", "zone", "email", "link", "unlink", "here", "token", "tokens", "web", "away", "help"),
]
RIGHTS = ["view", "run", "edit", "own", "owner alone"]


async def set_up(chat, model, duly, home, where=None):
    """Alice has a schedule with an open finding and a write that waits, and a reminder."""
    home.set(DULY_HTTP=f"127.0.0.1:{closed_port()}")
    home.write("config.toml", '[tools.tickets]\npeople = ["everyone"]\n[limits]\ncommands_per_minute = 10000')
    model.script(calls("tickets_list_open"), reports(SECRET, "attention", findings=[{"key": "k", "title": SECRET}]))
    await duly.start(chat)
    for person in (BOB, ADA):
        await chat.command("list", by=person)
    await schedule(
        chat, f"daily at 9 {SECRET}, only if something is wrong, ask before changing anything", by=ALICE, where=where
    )
    await duly.run(SECRET)
    model.script(calls("tickets_close", number=1, comment=SECRET), reports("Done."))
    await duly.run(SECRET)
    await schedule(chat, f"daily at 9 remind me to feed the {SECRET}", by=ALICE)
    await duly.run(f"feed the {SECRET}")
    await chat.command(f"remember {SECRET}: {SECRET}", by=ALICE)
    return (await duly.show(SECRET))["id"]


async def everything(duly):
    """Apart from the asker's own drafts and tokens, and the bookkeeping of a running service."""
    passing = ("drafts", "tokens", "seen_events", "leadership", "audit", "invitations", "people", "accounts")
    tables = [table for table in Table.metadata.tables.values() if table.name not in passing]
    await duly.settled()
    return await duly.installation.db.read(
        lambda db: [sorted(map(str, db.execute(table.select()))) for table in tables]
    )


def test_this_story_knows_every_verb():
    assert {words.split()[0] for words in (*ON_A_SCHEDULE, *FOR_ADMINS, *ONES_OWN)} == {
        word for word, verb in registry.verbs().items() if "chat" in verb.surfaces
    }


async def test_a_teammate_and_an_outsider_learn_and_change_nothing(chat, model, tickets, duly, home):
    key = await set_up(chat, model, duly, home)
    before = await everything(duly)

    for words in ON_A_SCHEDULE:
        theirs, unknown = [(await chat.command(words.format(each), by=BOB)).text for each in (key, "zzzzzz")]
        assert theirs.replace(key, "zzzzzz") == unknown, words
    for words in FOR_ADMINS:
        assert "Only an admin" in (await chat.command(words, by=BOB)).text, words
    for words in ONES_OWN:
        assert SECRET not in (await chat.command(words, by=BOB)).text, words
    for words in (*ON_A_SCHEDULE, *FOR_ADMINS, *ONES_OWN):
        assert re.search("Only full members|not let in", (await chat.command(words.format(key), by=OSCAR)).text), words

    assert await everything(duly) == before
    assert SECRET not in str([(each.text, each.file) for person in (BOB, OSCAR) for each in chat.messages(person)])


@pytest.mark.thorough
async def test_no_button_works_for_a_teammate_or_an_outsider_whatever_its_value(chat, model, tickets, duly, home):
    key = await set_up(chat, model, duly, home)
    await chat.command(f"edit {SECRET} to 11:00", by=ALICE)
    await chat.command(f"handover {SECRET} to Ada", by=ALICE)
    drafts = await duly.installation.db.read(lambda db: db.scalars(Table.metadata.tables["drafts"].select()).all())
    before, desk = await everything(duly), Dispatcher(duly.installation)

    for person in (BOB, OSCAR):
        for name in {*BUTTONS, *(word for word, verb in registry.verbs().items() if "button" in verb.surfaces)} - {
            "new"
        }:
            for subject in (key, "1", "3", "1:all", "2:me", *drafts[-2:], f"{drafts[-2]}:mode:1"):
                origin = Origin(chat.account(person), chat.account(person), person.title())
                answer = await desk.press(origin, f"{name}:{subject}", "{}")
                assert isinstance(answer, Reply)
                assert not re.search(f"{SECRET}|unexpected", plain_text(answer.card.blocks)), (name, subject)

    assert await everything(duly) == before
    assert tickets.closed == []


@pytest.mark.thorough
async def test_each_level_of_sharing_the_admin_and_the_owner_get_what_is_theirs(chat, model, tickets, duly, home):
    key = await set_up(chat, model, duly, home, where=SUPPORT)

    for person, right in ((BOB, "view"), (BOB, "run"), (BOB, "edit"), (ADA, "own"), (ALICE, "owner alone")):
        if person == BOB:
            await chat.command(f"share {key} with Bob to {right}", by=ALICE)
        for words, needs in ON_A_SCHEDULE.items():
            answer = await chat.command(words.format(key), by=person)
            assert "unexpected" not in answer.text
            assert bool(REFUSED.search(answer.text)) == (RIGHTS.index(needs) > RIGHTS.index(right)), (
                right,
                words,
                answer.text,
            )
            await duly.settled()
    for words in FOR_ADMINS:
        assert not REFUSED.search((await chat.command(words, by=ADA)).text), words
        assert "Only an admin" in (await chat.command(words, by=ALICE)).text, words


@pytest.mark.thorough
async def test_sharing_gives_no_say_over_a_write(chat, model, tickets, duly, home):
    await set_up(chat, model, duly, home)
    await chat.command(f"share {SECRET} with Bob to edit", by=ALICE)

    assert "Nothing waits for you" in (await chat.command("approvals", by=BOB)).text
    await chat.press("Approve", on=card_for(chat, ALICE), by=ALICE, aside=True)
    await duly.settled()
    assert tickets.closed == [1]
