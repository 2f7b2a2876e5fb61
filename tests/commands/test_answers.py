"""Why, history, the calendar, health and App Home: all from the records, with no model."""

import json
import re

import pytest

from bot.commands.exchange import importing
from tests.harness import schedule
from tests.standins.cast import ADA, ALICE, BOB, OSCAR, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports


async def test_why_explains_a_run_its_delivery_and_a_day_without_one(slack, duly):
    await duly.start(slack)
    await schedule(slack, "every weekday at 9 say hello", by=ALICE, where=SUPPORT)

    async def why(words="hello"):
        return (await slack.command(f"why {words}", by=ALICE)).text

    assert "It has not run yet.\nIts next run is Mon 4 Jan 09:00." in await why()
    await duly.live("2027-01-04T09:00+01:00")
    assert "finished.\nIt was delivered to #support." in await why()
    await duly.stop()
    duly.jump("2027-01-11T12:00+01:00")
    slack.remove_bot(SUPPORT)
    await duly.start(slack)
    await duly.settled()

    assert re.search(r"started late.*\nNot delivered to #support\. .*not a member.*\nIt is paused", await why())
    assert "was not due on Sat 9 Jan" in await why("didn't hello run on Saturday?")
    assert "duly was not running, and missed 4 occurrences" in await why("hello Thursday")
    assert "did not exist on Fri 1 Jan" in await why("hello 1 Jan")


async def test_why_explains_a_monitors_silence(site, duly, home):
    home.write("config.toml", '[network]\nhosts = ["127.0.0.1"]')
    site.page("/", "fine")
    await duly.start()
    await duly.add(f"every 5 minutes check {site.url}/", name="site", to="terminal")
    await duly.run("site")

    assert "only alerts on what is new or worse" in await duly.type("why site")


async def test_history_filters_by_status_and_day_and_pages(duly):
    await duly.start()
    await duly.add("daily at 9", command="false", name="bad job")
    await duly.add("hourly say fine")
    for hours in range(1, 50, 3):
        await duly.live(f"2027-01-{4 + (hours + 8) // 24:02}T{(hours + 8) % 24:02}:00+01:00")

    async def days_in(words):
        return re.findall(r"(?m)^(bad job|fine) · \w+ (\d+) Jan", await duly.type(f"history {words}"))

    assert await days_in("failed") == [("bad job", "6"), ("bad job", "5"), ("bad job", "4")]
    assert await days_in("bad job since yesterday") == [("bad job", "6"), ("bad job", "5")]
    assert await days_in("error on Monday") == [("bad job", "4")]
    assert set(await days_in("fine ok 2027-01-05")) == {("fine", "5")}
    assert "No run fits" in await duly.type("history fine failed")
    assert "no schedule called “nope”" in await duly.type("history nope")


@pytest.mark.thorough
@pytest.mark.parametrize("words", ["", "hello", "ok since yesterday"])
@pytest.mark.parametrize("by", [ALICE, ADA])
async def test_older_runs_are_a_press_away(slack, duly, by, words):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=ALICE, where=SUPPORT)
    for _ in range(12):
        await duly.run("hello")

    first = await slack.command(f"history {words}", by=by)
    second = await slack.press("Older", on=first, by=by)

    assert re.findall(r"run (\d+)", first.text + second.text) == [str(number) for number in range(12, 0, -1)]


async def test_the_calendar_shows_what_ran_and_what_is_to_come_in_the_askers_zone(slack, duly):
    await duly.start(slack)
    await schedule(slack, "every Monday at 2am say rare", by=ALICE)
    await schedule(slack, "every 6 hours on Fridays say often", by=ALICE)
    await slack.command("share rare with @bob", by=ALICE)
    await duly.run("rare")

    january = await slack.command("calendar", by=ALICE)

    assert "Mon 4: 1 ok\nFri 8: 00:00 often (×4)\nMon 11: 02:00 rare" in january.text
    assert "Mon 1: 02:00 rare" in (await slack.press("February", on=january, by=ALICE)).text
    bobs = (await slack.command("calendar", by=BOB)).text
    assert ("Sun 10: 20:00 rare" in bobs, "often" in bobs) == (True, False)


async def test_health_names_what_fails_was_stopped_or_learns_nothing(model, tickets, duly):
    model.script(calls("tickets_list_open"), reports("Same."))
    await duly.start()
    await duly.add("daily at 23:00", command="false", name="failing")
    await duly.add("daily at 23:00 look", name="idle")
    await duly.add("daily at 23:00 dawdle", name="slow", deadline=1)
    await duly.run("failing")
    for _ in range(5):
        await duly.run("idle")
    assert "idle" not in await duly.type("health")
    await duly.run("idle")
    model.gate.clear()
    await duly.do("run", "slow")
    await duly.reaches("slow", "running")
    await duly.live(minutes=2)
    model.gate.set()
    await duly.run("slow")

    lines = sorted((await duly.type("health")).splitlines())

    assert [line[:38] for line in lines] == [
        "failing: Failing: The command exited w",
        "idle: Its last 6 runs all saw the same",
        "slow: The watchdog closed a run on Mon",
    ]


async def test_app_home_shows_status_warnings_requests_and_findings_and_answers_in_place(slack, model, tickets, duly):
    model.script(calls("tickets_close", number=1), reports("Done."), when="tidy")
    found = [{"key": "disk", "title": "The disk is full"}]
    model.script(calls("tickets_list_open"), reports("Bad.", "attention", findings=found), when="watch")
    await duly.start(slack)
    assert "No schedules yet" in (await slack.open_home(by=ALICE)).text
    await schedule(slack, "daily at 9 tidy, ask before changing anything", by=ALICE)
    await schedule(slack, "daily at 8 watch, only if something is wrong", by=ALICE, where=SUPPORT)
    slack.remove_bot(SUPPORT)
    await duly.run("tidy")
    await duly.run("watch")

    home = await slack.open_home(by=ALICE)

    for part in ("Waiting for you\n1. tidy: tickets_close", "The disk is full", "Last: waiting", "⚠ Not delivered"):
        assert part in home.text
    assert (await slack.press("Pause", on=home, by=ALICE)).text.startswith("Paused: tidy")
    form = await slack.press("Edit", on=home, by=ALICE)
    await slack.enter("Name", "tidy up", into=form)
    assert "Changed: tidy up" in (await slack.press("Confirm", on=await slack.submit(form), by=ALICE)).text
    assert "tidy" not in (await slack.open_home(by=BOB)).text
    assert "Only full members" in (await slack.open_home(by=OSCAR)).text


@pytest.mark.thorough
async def test_every_card_fits_slacks_limits_with_500_schedules_and_the_longest_names(slack, model, duly):
    def entry(number):
        name = f"{number:03}" + "🧑‍🚀<&>" * 12
        return {"name": name.ljust(80, "x"), "when": f"daily at 9:{number % 60:02}", "prompt": "<!channel> " * 400}

    await duly.start(slack)
    owned = [entry(number) | {"owner": slack.account(ALICE), "to": "dm"} for number in range(500)]
    [first, *_] = (await importing.import_all(await duly.operator(), json.dumps(owned))).made
    await duly.run(first.id)

    home, seen = await slack.open_home(by=ALICE), set()
    while seen.update(re.findall(r"(\d{3})🧑", home.text)) or "Next" in home.buttons:
        home = await slack.press("Next", on=home, by=ALICE)
    for verb in ("list", "calendar", "history", "audit", "health", "usage", "export", "export calendar", "help"):
        await slack.command(verb, by=ALICE)
    for verb in ("show", "edit", "why", "trace", "duplicate", "skip", "pause", "resume", "calendar"):
        assert (await slack.command(f"{verb} {first.id}", by=ALICE)).text
    await slack.deactivate(ALICE)
    card = (await eventually(lambda: slack.messages(ADA)))[0]
    await slack.press("Transfer to me", on=card, by=ADA)
    await duly.settled()

    assert len(seen) == 500
    assert [message.buttons for message in slack.messages(ADA) if "hand you 500" in message.text] == [
        ["Accept", "Decline"]
    ]
    assert (slack.violations, [ping for message in slack.stored for ping in message.pings]) == ([], [])
