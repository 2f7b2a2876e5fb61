"""Spending has bounds. Each of the scripted model's turns takes 120 tokens, which at gpt-4o's price is $0.00045."""

import pytest

from scheduler.base.errors import Refusal
from tests.harness import schedule
from tests.standins.cast import ADA, ALICE, BOB, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports

LOOPS = calls("recall", number=0)


def headlines(chat, person):
    return [message.text.splitlines()[0] for message in chat.messages(person)]


@pytest.mark.thorough
async def test_a_model_that_loops_stops_at_the_cap_and_runs_are_skipped_until_it_starts_afresh(slack, model, duly):
    model.script(LOOPS)
    await duly.start(slack)
    await duly.add("on 1 June at 9 tidy", budget="1.2k/day,5M/day", owner=slack.account(ALICE))

    for _ in range(7):
        await duly.run("tidy")
    assert await duly.statuses() == ["error"] + ["skipped"] * 6
    assert (len(model.requests), (await duly.usage())["tokens"]) == (10, 1200)
    whose = "The daily budget of tidy (1,200 tokens)"
    assert headlines(slack, ALICE) == [f"{whose} is 80% used", f"{whose} is used up"]

    duly.jump("2027-01-05T00:01+01:00")
    model.script(reports("Done."))
    assert (await duly.run("tidy"))["text"] == "Done."


async def test_a_run_stops_at_its_own_limit_in_money_and_its_cost_is_counted(model, duly, home):
    home.set(DULY_MODEL="openai:gpt-4o")
    home.write("config.toml", "[agents.default]\nmax_dollars = 0.001")
    model.script(LOOPS)
    await duly.start()
    await duly.add("daily at 9 tidy")

    assert "limit of $0.001" in (await duly.run("tidy"))["error"]
    assert (await duly.usage())["dollars"] == pytest.approx(3 * 0.00045)


async def test_parallel_runs_cannot_all_pass_the_same_check(slack, model, duly, home):
    home.write("config.toml", "[budget]\nmonthly_tokens = 240\nperson.monthly_tokens = inf")
    model.gate.clear()
    await duly.start(slack)
    for _ in range(6):
        await duly.add("daily at 9 tidy", owner=slack.account(ALICE))

    duly.jump("2027-01-04T09:00+01:00")
    await eventually(lambda: model.requests)
    await duly.reaches(None, *["running"] * 6)
    model.gate.set()
    await duly.settled()

    assert sorted(await duly.statuses()) == ["ok"] * 2 + ["skipped"] * 4
    told = ["The monthly budget of this installation (240 tokens) is used up"]
    assert headlines(slack, ALICE) == headlines(slack, ADA) == told


async def test_a_cap_below_a_runs_limit_does_not_make_runs_go_one_at_a_time(model, duly, home):
    home.write("config.toml", "[budget]\ndaily_tokens = 900_000")
    model.gate.clear()
    await duly.start()
    for _ in range(3):
        await duly.add("daily at 9 tidy")

    duly.jump("2027-01-04T09:00+01:00")

    assert await eventually(lambda: len(model.requests) == 3)


async def test_one_persons_budget_stops_nobody_else(slack, model, duly, home):
    home.write(
        "config.toml",
        f'[budget.person]\ndaily_tokens = 100\n[budget.people."{slack.account(BOB)}"]\ndaily_tokens = 999',
    )
    await duly.start(slack)
    for person in (ALICE, BOB):
        await duly.add("daily at 9 tidy", name=person, owner=slack.account(person))
        for _ in range(2):
            await duly.run(person)

    assert await duly.statuses() == ["ok", "skipped", "ok", "ok"]


async def test_a_monitor_that_is_over_budget_says_that_it_cannot_check(slack, model, duly):
    model.script(calls("slack_read_channel"), reports("Fine."))
    await duly.start(slack)
    await duly.add("daily at 9", prompt="watch #support", name="watch", mode="alert", budget="0.36k/day", to="#support")

    assert [(await duly.run("watch"))["status"] for _ in range(3)] == ["quiet", "skipped", "skipped"]
    assert headlines(slack, SUPPORT) == ["Critical: Could not check"]


async def test_the_preview_projects_the_cost_and_usage_shows_each_person_their_own(slack, model, duly, home):
    home.set(DULY_MODEL="openai:gpt-4o")
    await duly.start(slack)
    preview = await slack.command("every weekday at 9 tidy", by=ALICE)
    assert "Cost: roughly $1.25 a month, if a run takes 20,000 tokens." in preview.text
    await slack.press("Confirm", on=preview, by=ALICE)
    await schedule(slack, "daily at 9 Berlin time sweep", by=BOB)
    await duly.live("2027-01-04T09:00+01:00")
    model.script(LOOPS, lambda shown: model.fail_next(400) or LOOPS)
    await duly.run("sweep")

    everyones, own = [(await slack.command("usage", by=person)).text for person in (ADA, ALICE)]

    for line in (": 360 tokens, $0.001", "Private schedule", "Bob: 360 tokens", "gpt-4o: 480 tokens, $0.0018"):
        assert line in everyones
    for line in ("tidy: 120 tokens", "gpt-4o: 120 tokens"):
        assert line in own
    assert "sweep" not in own + everyones


async def test_a_budget_that_cannot_be_read_is_refused(model, duly):
    with pytest.raises(Refusal, match=r"write a budget like \$5/day"):
        await duly.add("daily at 9 tidy", budget="5")
