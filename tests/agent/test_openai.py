"""`openai:` works with every name, at OpenAI and behind a gateway that has either of its APIs."""

import pytest

from tests.standins.loopback import eventually
from tests.standins.model import calls, reports, says

CHAT, RESPONSES = "/v1/chat/completions", "/v1/responses"
LOOKS = says("Let me look.", thinking="The list will tell.") + calls("tickets_list_open")
TICKETS = "7: Printer on fire\n8: Login is slow"


def paths(model):
    return [request.path for request in model.requests]


@pytest.fixture
def run_on(model, duly, home):
    async def run_on(name):
        home.set(DULY_MODEL=f"openai:{name}")
        await duly.start()
        await duly.add("daily at 9 tidy")
        return await duly.run("tidy")

    return run_on


@pytest.mark.parametrize("name", ["gpt-5.6", "gpt-6.2-sol"])
async def test_a_current_model_calls_tools_and_gets_its_reasoning_back(model, tickets, run_on, name):
    model.script(LOOKS, calls("tickets_list_open"), lambda shown: reports(shown.results[0]))

    run = await run_on(name)

    assert (run["status"], run["text"]) == ("ok", TICKETS)
    assert [(request.path, request.reasonings) for request in model.requests] == [(RESPONSES, n) for n in range(3)]
    assert len(model.checks) == 1


@pytest.mark.parametrize(
    ("name", "has_responses", "path"),
    [("gpt-4o", True, CHAT), ("gpt-4o", False, CHAT), ("gpt-5.6", False, CHAT), ("gpt-9", True, RESPONSES)],
)
async def test_a_gateway_is_asked_through_the_api_that_serves_the_model(model, run_on, name, has_responses, path):
    model.has_responses = has_responses
    model.script(calls("recall", number=0), reports("Done."))

    assert (await run_on(name))["text"] == "Done."
    assert paths(model) == [path, path]


async def test_with_no_gateway_an_older_model_uses_the_responses_api_too(model, home, run_on):
    home.set(DULY_MODEL_URL="", OPENAI_BASE_URL=f"{model.url}/v1")

    assert (await run_on("gpt-4o"))["status"] == "ok"
    assert paths(model) == [RESPONSES]


@pytest.mark.parametrize(("before", "after"), [(RESPONSES, RESPONSES), (CHAT, RESPONSES), (RESPONSES, CHAT)])
async def test_a_half_finished_run_goes_on_whichever_api_gave_its_steps(model, duly, home, before, after):
    home.set(DULY_MODEL="openai:gpt-5.6")
    model.has_responses = before == RESPONSES
    first = says("Let me look.", thinking="It may be known.") + calls("recall", number=0)
    model.script(lambda shown: model.gate.clear() or first, reports("Done."))
    await duly.start()
    await duly.add("daily at 9 tidy")
    await duly.do("run", "tidy", None)
    await eventually(lambda: len(model.requests) == 2)

    await duly.stop()
    model.has_responses = after == RESPONSES
    model.gate.set()
    await duly.start()
    await duly.reaches("tidy", "ok")

    assert paths(model) == [before, before, after]
    assert len(model.results) == 1
    assert model.requests[-1].reasonings == (before == after)


async def test_an_answer_that_ended_while_the_model_reasoned_is_not_sent_back_as_reasoning(model, run_on):
    model.script(says(None, thinking="First,", cut_off=True), says(None), reports("Done."))

    assert (await run_on("gpt-5.6"))["text"] == "Done."
