"""A provider's 429 slows that model alone."""

import time

import pytest
from aiohttp import web

from tests.standins.loopback import eventually
from tests.standins.model import KEY, model_server, reports

ASKED_FOR = 3


@pytest.fixture
async def other(home):
    async with model_server() as other:
        home.set(OTHER_KEY=KEY)
        named = f'[models.other]\nname = "other"\nurl = "{other.url}/v1"\nkey_variable = "OTHER_KEY"'
        home.write("config.toml", f'{named}\n[agents.hasty]\nfallback_models = ["other"]')
        yield other


@pytest.fixture
async def asked_at(model, other, duly):
    """When the default model got each request. It has just refused the first."""
    times = []

    def refuse_the_first(request):
        if request.model == "sibling":
            return reports("Done.")
        times.append(time.monotonic())
        if len(times) == 1:
            raise web.HTTPTooManyRequests(headers={"Retry-After": str(ASKED_FOR)})
        return reports("Done.")

    model.script(refuse_the_first)
    await duly.start()
    await duly.add("daily at 9 tidy")
    await duly.add("daily at 9 sweep")
    await duly.add("daily at 9 beside", model="sibling")
    await duly.add("daily at 9 elsewhere", model="other")
    await duly.add("daily at 9 hasty", agent="hasty")
    await duly.run("elsewhere")
    await duly.do("run", "tidy", None)
    client = await duly.installation.models.client(None)
    await eventually(lambda: client.backoff.seconds_left)
    return times


@pytest.mark.thorough
async def test_all_runs_on_a_model_heed_its_retry_after_and_others_go_on(model, duly, asked_at):
    await duly.do("run", "sweep", None)
    await duly.do("run", "beside", None)

    await duly.reaches("beside", "ok")
    assert len(asked_at) == 1
    await duly.settled()

    assert await duly.statuses() == ["ok"] * 4
    assert sorted(request.model for request in model.requests) == ["scripted"] * 3 + ["sibling"]
    assert min(asked_at[1:]) - asked_at[0] >= ASKED_FOR


async def test_a_run_with_a_fallback_neither_waits_nor_asks(other, duly, asked_at):
    await duly.do("run", "hasty", None)

    await duly.reaches("hasty", "ok")

    assert (len(asked_at), len(other.requests)) == (1, 2)


@pytest.mark.parametrize(
    ("status", "hint", "outcome"),
    [(409, "", ("ok", 2)), (400, "true", ("ok", 2)), (500, "false", ("error", 1)), (400, "", ("error", 1))],
)
async def test_a_request_is_repeated_where_the_providers_sdk_would_repeat_it(model, duly, status, hint, outcome):
    model.fail_next(status, headers={"x-should-retry": hint})
    await duly.start()
    await duly.add("daily at 9 tidy")

    assert ((await duly.run("tidy"))["status"], len(model.requests)) == outcome
