"""The installation's budget is shared, and all that asks a model draws on it."""

from bot.cli import doctor
from tests.agent.test_budgets import headlines
from tests.standins.cast import ADA, ALICE, BOB
from tests.standins.loopback import eventually
from tests.standins.model import calls, says


async def test_no_one_but_an_admin_can_take_more_than_a_quarter(slack, model, duly):
    model.script(says("Done.", usage={"cost": 12.5}))
    await duly.start(slack)
    for person, times in ((ALICE, 4), (ADA, 3), (BOB, 1)):
        await duly.add("daily at 9 tidy", name=person, owner=slack.account(person))
        for _ in range(times):
            await duly.run(person)

    assert await duly.statuses() == ["ok", "ok", "skipped", "skipped"] + ["ok"] * 4
    for person in (ALICE, ADA):
        assert headlines(slack, person).count("The monthly budget of Alice ($25) is used up") == 1
    assert "Monthly: $25.00 used of $25.00" in (await slack.command("budget", by=ALICE)).text


async def test_the_quarter_follows_the_installations_budget_until_a_person_is_given_their_own(slack, duly, home):
    home.write("config.toml", f'[budget.people."{slack.account(BOB)}"]\nmonthly_dollars = inf')
    await duly.start(slack)

    await slack.command("budget $400/month", by=ADA)
    assert "of $100.00" in (await slack.command("budget", by=ALICE)).text
    assert "$" not in (await slack.command("budget", by=BOB)).text
    await slack.command("budget @alice $300/month", by=ADA)
    assert "of $300.00" in (await slack.command("budget", by=ALICE)).text


async def test_runs_go_side_by_side_while_what_is_left_covers_their_turns(model, duly, home):
    home.set(DULY_MODEL="openai:gpt-4o")
    home.write("config.toml", "[budget]\nmonthly_dollars = 0.4\nmonthly_tokens = 100_000")
    model.gate.clear()
    await duly.start()
    for _ in range(10):
        await duly.add("daily at 9 tidy")

    duly.jump("2027-01-04T09:00+01:00")

    assert await eventually(lambda: len(model.requests) == 10)


async def test_the_cap_holds_for_many_runs_on_a_gateway_that_tells_its_cost_only_afterwards(slack, model, duly, home):
    home.write("config.toml", "[budget]\nmonthly_dollars = 0.25")
    model.script(says("Done.", usage={"cost": 0.1}))
    await duly.start(slack)
    for _ in range(10):
        await duly.add("daily at 9 tidy")

    await duly.live("2027-01-04T09:00+01:00")

    assert sorted(await duly.statuses()) == ["ok"] * 3 + ["skipped"] * 7
    assert headlines(slack, ADA).count("The monthly budget of this installation ($0.25) is used up") == 1


async def test_rewording_counts_against_the_askers_budget_and_stops_with_it(slack, model, duly, home):
    home.write("config.toml", "[budget.person]\ndaily_tokens = 100")
    model.script(calls("restate", timing="every Monday at 9", task="fasse zusammen"))
    await duly.start(slack)

    first, second = [await slack.command("jeden Montag um 9 fasse zusammen", by=ALICE) for _ in range(2)]

    assert ("A model reworded" in first.text, "A model reworded" in second.text) == (True, False)
    assert len(model.requests) == 1
    [person] = (await duly.usage())["people"]
    assert (person["name"], person["tokens"]) == ("Alice", 120)


async def test_doctor_counts_against_the_budget_and_stops_with_it(model, duly, home):
    home.write("config.toml", "[budget]\ndaily_tokens = 100")
    installation = (await duly.operator()).duly

    [first], [second] = [await doctor.check_model(installation, "scripted") for _ in range(2)]

    assert (first.passed, second.passed, len(model.requests)) == (True, False, 1)
    assert "It counts as free" in first.text
    assert "is used up until 5 January" in second.text
