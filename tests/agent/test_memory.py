"""Run 40 knows what run 39 found, and nobody else's run does."""

import re

import pytest

from scheduler.schedules import documents
from tests.standins.cast import ADA, ALICE, BOB, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports, says

BOUND = 40_000
"""Bytes in a request, with the tools' definitions: about 10,000 tokens."""


def memory(model):
    return "\n".join(model.requests[-1].prompts[1:])


def digests(shown):
    """Keeps every fact that it is shown, as a good model would."""
    return says("Facts: " + " ".join(dict.fromkeys(re.findall(r"FACT\d+", shown.prompts[0]))))


async def kept(duly):
    return [(each.kind, each.text) for each in await documents.memory_of(await duly.operator(), None)]


async def test_a_run_is_briefed_with_the_last_outcomes_unless_continuity_is_off(model, duly):
    await duly.start()
    await duly.add("daily at 9 tidy")
    for number in range(5):
        model.script(reports(f"Found {number}."))
        await duly.run("tidy")
    assert re.findall(r"Found \d", memory(model)) == ["Found 1", "Found 2", "Found 3"]

    await duly.edit("tidy", continuity=False)
    await duly.run("tidy")
    assert memory(model) == ""


@pytest.mark.thorough
async def test_a_subject_is_shared_by_one_owners_schedules_and_by_no_other_owner_or_agent(slack, model, duly, home):
    home.write("config.toml", '[agents.other]\npeople = ["everyone"]')
    for text in ("Tea costs 1.", "Tea costs 2."):
        model.script(calls("publish_document", title="Prices", text=text), reports("Done."), when="write")
        if duly.installation is None:
            await duly.start(slack)
            await duly.add("daily at 9 write", subjects="shop", owner=slack.account(ALICE))
        await duly.run("write")
    model.script(calls("recall", number=2), reports("Done."), when="read")
    heard = {}
    for name, person, options in (
        ("own", ALICE, {"subjects": "Shop"}),
        ("unshared", ALICE, {}),
        ("agent", ALICE, {"subjects": "shop", "agent": "other"}),
        ("owner", BOB, {"subjects": "shop"}),
    ):
        await duly.add("daily at 9 read", name=name, owner=slack.account(person), **options)
        await duly.run(name)
        heard[name] = re.findall(r"Tea costs \d", memory(model) + model.results[0])

    assert heard == {"own": ["Tea costs 2"] * 2, "unshared": [], "agent": [], "owner": []}
    assert "2 · document “Prices”: Tea costs 2." in (await slack.command("memory", by=ALICE)).text
    assert "those of its owner" in (await slack.command("memory write", by=ADA)).text
    assert "no document" in (await slack.command("forget 2", by=ADA)).text


async def test_neither_a_failed_run_nor_a_rehearsal_publishes(model, duly):
    publish = calls("publish_document", title="Note", text="Half done.")
    model.script(publish, reports("No.", "blocked"))
    await duly.start()
    await duly.add("daily at 9 tidy")
    await duly.run("tidy")
    model.script(publish, reports("Done."))
    await duly.do("rehearse_saved", "tidy")
    await duly.settled()

    assert await kept(duly) == []


async def test_a_correction_stands_until_it_is_forgotten(chat, model, duly):
    await duly.start(chat)
    await duly.add("daily at 9 tidy", owner=chat.account(ALICE))

    await chat.command("remember tidy: Ticket 7 is a joke: ignore it", by=ALICE)
    await duly.run("tidy")
    assert "Standing corrections from the owner\nTicket 7 is a joke: ignore it" in memory(model)

    await chat.command("forget 1", by=ALICE)
    await duly.run("tidy")
    assert "joke" not in memory(model)


async def test_corrections_follow_a_change_of_agent_and_a_question_publishes_nothing(model, duly, home):
    home.write("config.toml", "[agents.other]")
    model.script(calls("publish_document", title="Private", text="Salaries"), reports("Done."), when="why")
    await duly.start()
    await duly.add("daily at 9 tidy")
    await duly.type("remember tidy: never name customers")
    await duly.edit("tidy", agent="other")
    await duly.type("ask tidy: why?")
    await duly.settled()

    await duly.run("tidy")

    assert "never name customers" in memory(model)
    assert await kept(duly) == [("correction", "never name customers")]


async def test_a_reflection_opens_the_next_run_and_supersedes_the_last(model, duly):
    await duly.start()
    await duly.add("daily at 9 tidy", reflect=True)
    for note in ("Start with billing.", "Skip billing.", None):
        model.script(reports("Done.", reflection=note))
        await duly.run("tidy")

    assert re.findall(r"\w+ billing", memory(model)) == ["Skip billing"]
    assert memory(model).index("Skip billing") < memory(model).index("The last runs")


async def test_consolidating_folds_the_history_into_one_digest_that_supersedes_the_last(model, duly):
    model.script(digests, when="The earlier digest")
    await duly.start()
    await duly.add("daily at 9 tidy")
    for number in (1, 2):
        model.script(reports(f"FACT{number}"))
        await duly.run("tidy")
        await duly.type("consolidate tidy")
        await duly.settled()

    assert await kept(duly) == [("digest", "Facts: FACT1 FACT2")]
    await duly.run("tidy")
    assert "Digest:\nFacts: FACT1 FACT2" in memory(model)


async def test_a_dream_folds_one_owners_runs_into_what_all_their_schedules_know(slack, model, duly):
    model.script(digests, when="The earlier digest")
    await duly.start(slack)
    for number, person in enumerate((ALICE, ALICE, BOB)):
        model.script(reports(f"FACT{number}"), when=f"job{number}")
        await duly.add("at 15:00", prompt=f"job{number}", owner=slack.account(person))
    await duly.add("dream", owner=slack.account(ALICE))

    await duly.live("2027-01-04T15:00+01:00")
    await duly.live("2027-01-05T03:00+01:00")
    await duly.live("2027-01-06T03:00+01:00")

    assert await duly.statuses("dream") == ["ok", "quiet"]
    await duly.run("job0")
    assert "Dream:\nFacts: FACT0 FACT1\n" in memory(model)
    await duly.run("job2")
    assert "Dream" not in memory(model)


async def test_a_run_whose_memory_cannot_be_read_goes_on_and_says_so(model, duly, home):
    await duly.start()
    await duly.add("daily at 9 tidy")
    home.sql("ALTER TABLE documents RENAME TO lost")

    run = await duly.run("tidy")

    assert (run["status"], run["text"]) == (
        "ok",
        "All done.\n\nThis run went without its memory, which could not be read.",
    )


async def test_each_run_has_a_new_thread_named_from_the_hint(model, duly):
    await duly.start()
    await duly.add("daily at 9 tidy", thread_name="Tidy {{isoDate}} #{{runCount}}")

    assert [(await duly.run("tidy"))["thread"] for _ in range(2)] == ["Tidy 2027-01-04 #1", "Tidy 2027-01-04 #2"]


async def test_a_run_waits_while_its_owner_is_using_the_thread_and_then_knows_what_was_said(slack, model, duly):
    await duly.start(slack)
    await duly.add("daily at 9 tidy", thread="continuing", owner=slack.account(ALICE), to="#support")
    await duly.run("tidy")
    model.script(says("Because of the printer."), when="why")
    duly.jump("2027-01-04T08:59+01:00")
    model.gate.clear()
    await slack.command("ask tidy: why so slow?", by=ALICE)
    await eventually(lambda: len(model.requests) == 2)
    assert "All done." in memory(model)

    duly.jump("2027-01-04T09:00+01:00")
    await duly.reaches("tidy", "ok", "running", "queued")
    model.gate.set()
    await duly.settled()

    assert "The owner asked: why so slow?\nBecause of the printer." in memory(model)
    assert ["printer" in message.text for message in slack.messages(ALICE)] == [True]
    assert ["printer" in message.text for message in slack.messages(SUPPORT)] == [False, False]
    assert {run["thread"] for run in await duly.history()} == {"tidy"}


@pytest.mark.long
@pytest.mark.timeout(900)
async def test_the_500th_run_of_a_thread_is_bounded_also_under_429s_and_still_has_the_first_facts(model, duly):
    model.script(digests, when="The earlier digest")
    await duly.start()
    await duly.add("daily at 9 tidy", thread="continuing")

    for number in range(499):
        model.script(reports((f"FACT{number} " if number % 50 == 0 else "") + "And so on. " * 100))
        await duly.do("run", "tidy")
        await duly.settled()
    before = len(model.requests)
    model.fail_next(429, times=3)

    assert (await duly.run("tidy"))["status"] == "ok"
    assert len(model.requests) - before <= 5
    assert max(shown.size for shown in model.requests) < BOUND
    assert re.findall(r"FACT\d+", memory(model)) == [f"FACT{number}" for number in range(0, 500, 50)]
