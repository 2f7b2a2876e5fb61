"""An answer that its provider stopped is neither a report nor a call."""

from dataclasses import replace

import pytest

from tests.standins.model import calls, reports, says

OPENAI, ANTHROPIC = ("openai:gpt-4o", "/v1"), ("anthropic:claude-future", "")


@pytest.fixture
def run_on(model, duly, home):
    async def run_on(provider, **options):
        home.set(DULY_MODEL=provider[0], DULY_MODEL_URL=model.url + provider[1])
        await duly.start()
        await duly.add("daily at 9 tidy", **options)
        return await duly.run("tidy")

    return run_on


@pytest.mark.parametrize(("provider", "stop"), [(OPENAI, "length"), (OPENAI, "error"), (ANTHROPIC, "max_tokens")])
async def test_a_call_that_was_cut_off_is_not_made(model, tickets, run_on, provider, stop):
    model.script(replace(says("Closing 78.") + calls("tickets_close", number=7), stop=stop), reports("Done."))

    run = await run_on(provider, writes="allow")

    assert (run["text"], tickets.calls) == ("Done.", [])
    assert "cut off" in model.requests[1].prompts[-1]


@pytest.mark.parametrize(("provider", "stop"), [(OPENAI, "content_filter"), (ANTHROPIC, "refusal")])
async def test_a_refusal_is_an_error_and_its_first_words_are_no_report(model, run_on, provider, stop):
    model.script(says("All is well, except", stop=stop))

    run = await run_on(provider)

    assert (run["status"], run["text"], len(model.requests)) == ("error", None, 1)
    assert "declined to answer" in run["error"]


async def test_a_fallback_takes_over_from_a_refusal_whose_tokens_still_count(model, run_on, duly, home):
    home.write("config.toml", '[agents.triage]\nfallback_models = ["openai:spare"]')
    model.script(lambda shown: reports("Done.") if shown.model == "spare" else says("No", stop="content_filter"))

    run = await run_on(OPENAI, agent="triage")

    [step] = (await duly.trace("tidy"))["steps"]
    assert (run["text"], step["name"], step["input_tokens"]) == ("Done.", "spare", 200)
