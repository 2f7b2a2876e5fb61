"""A model is not taken at its word."""

import json

import pytest

from tests.harness import closed_port
from tests.standins.cast import ALICE, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports, says

LIST = calls("tickets_list_open")


def objection(missing):
    return calls("verdict", complete=False, missing=missing)


async def checked(duly, **options):
    await duly.start()
    await duly.add("daily at 9 tidy", **options)
    return await duly.run("tidy")


async def test_a_claim_that_no_tool_bears_out_is_sent_back_twice_and_then_marked(slack, model, tickets, duly):
    model.script(LIST, reports("I closed both tickets."))
    model.verdicts = [objection("No ticket was closed.")] * 3

    run = await checked(duly, to="#support")

    assert run["text"] == "I closed both tickets.\n\nUnconfirmed: No ticket was closed."
    assert "Unconfirmed" in slack.messages(SUPPORT)[0].text
    assert (len(model.requests), len(model.checks)) == (4, 3)
    case = json.loads(model.checks[0].prompts[0])
    assert (case["brief"], case["calls"][0]["result"]) == ("tidy", "7: Printer on fire\n8: Login is slow\n")
    steps = (await duly.trace("tidy"))["steps"]
    assert ["No ticket was closed." in step["result"] for step in steps if "check" in step["key"]] == [True] * 3


async def test_a_claim_made_with_no_call_at_all_is_checked_and_can_be_made_good(model, tickets, duly, home):
    home.write("config.toml", '[agents.default]\ncheck_model = "auditor"')
    model.script(reports("Two are open."), LIST, reports("Two are open."))
    model.verdicts = [objection(["Nothing was read."])]

    assert (await checked(duly))["text"] == "Two are open."
    assert "Nothing was read." in model.requests[1].results[0]
    assert [shown.model for shown in model.checks] == ["auditor"] * 2


async def test_a_report_invented_after_every_read_failed_is_blocked_and_not_delivered(slack, model, duly, home):
    home.write("config.toml", '[network]\nhosts = ["localhost"]')
    url = f"http://localhost:{closed_port()}"
    model.script(calls("fetch", url=url), reports("Sales are up 12%."))
    await duly.start()
    await duly.add("daily at 9", prompt=f"read {url}", name="sales", to="#support")

    run = await duly.run("sales")

    assert run["status"] == "blocked"
    assert f"{url}: It takes no connections." in slack.messages(SUPPORT)[0].text
    assert "Sales" not in slack.messages(SUPPORT)[0].text + run["text"]
    assert model.checks == []


async def test_one_failed_call_that_was_recovered_from_is_no_failure(model, tickets, duly):
    model.script(calls("tickets_list_open", repeat="x"), LIST, reports("Two are open."))

    run = await checked(duly)

    assert (run["status"], run["text"]) == ("ok", "Two are open.")


async def test_an_all_clear_with_no_looking_is_blocked(model, duly):
    model.script(calls("publish_document", title="Note", text="Looked."), reports("All clear."))

    run = await checked(duly, mode="alert")

    assert (run["status"], run["text"]) == ("blocked", "The agent read nothing, so it can't say that all is well.")


@pytest.mark.parametrize("verdict", [objection("It read the wrong queue."), says("Looks fine to me.")])
async def test_an_all_clear_that_stays_unconfirmed_is_blocked(model, tickets, duly, verdict):
    model.script(LIST, reports("All clear."))
    model.verdicts = [verdict] * 3

    assert (await checked(duly, mode="alert"))["status"] == "blocked"


@pytest.mark.parametrize(
    ("turns", "options"),
    [([LIST, reports("I have no access.", "blocked")], {}), ([LIST, reports("Done.")], {"verify": False})],
)
async def test_an_honest_failure_is_accepted_and_the_check_can_be_turned_off(model, tickets, duly, turns, options):
    model.script(*turns)

    assert (await checked(duly, **options))["text"] == turns[1].calls[0][1]["text"]
    assert model.checks == []


async def test_a_standard_schedule_delivers_each_all_clear_and_no_control_word(slack, model, duly):
    model.script(says("Nothing is wrong.\n\nNO_REPLY"))
    await checked(duly, to="#support")
    await duly.run("tidy")

    assert [message.text for message in slack.messages(SUPPORT)] == ["tidy\n\nNothing is wrong."] * 2


SCHEMA = {"type": "object", "properties": {"open": {"type": "integer"}}, "required": ["open"]}


async def test_data_must_fit_the_output_schema_or_the_run_is_flagged(model, duly):
    model.script(reports("Two.", data={"open": "two"}), reports("Two.", data={"open": 2}))
    run = await checked(duly, output_schema=json.dumps(SCHEMA))
    assert (run["status"], run["data"]) == ("ok", {"open": 2})

    model.script(reports("Two."))
    run = await duly.run("tidy")
    assert (run["status"], run["data"]) == ("attention", None)
    assert "does not fit the output schema" in run["text"]


async def test_a_checklist_shows_live_and_decides_nothing(chat, model, duly):
    def items(*done):
        return calls("checklist", items=[{"text": text, "done": text in done} for text in ("Read", "Write")])

    def then_waits(shown):
        model.gate.clear()
        return items("Read")

    model.script(items(), then_waits, reports("Done."))
    await duly.start(chat)
    await duly.add("daily at 9 tidy", checklist=True, owner=chat.account(ALICE))
    await chat.command("run tidy", by=ALICE, where=SUPPORT)
    [card] = await eventually(lambda: [each for each in chat.messages(ALICE) if "☑ Read" in each.text])
    assert card.text == "tidy · running\n☑ Read\n☐ Write"

    model.gate.set()
    await duly.settled()

    assert card.text == "tidy · ok\n☑ Read\n☐ Write"


async def test_an_agent_is_asked_to_plan_again_every_so_many_steps(model, tickets, duly):
    model.script(LIST, LIST, LIST, LIST, reports("Done."))

    await checked(duly, replan_every=2)

    assert [sum("your plan" in prompt for prompt in shown.prompts) for shown in model.requests] == [0, 0, 1, 1, 2]
