"""The operator's own network is reached only at addresses that a person named."""

import pytest

from tests.standins.cast import ADA, ALICE, BOB
from tests.standins.model import calls, reports

LISTED = '[network]\nhosts = ["localhost"]'


async def allowed_by_ada(chat, duly, request):
    """Returns the answer to Ada's press."""
    refusal = await chat.command(request, by=ALICE)
    await chat.press("Ask an admin", on=refusal, by=ALICE)
    await duly.settled()
    return await chat.press("Allow this address", on=chat.messages(ADA)[0], by=ADA)


async def test_a_listed_host_is_reached_only_where_the_brief_says(site, model, tickets, duly, home):
    home.write("config.toml", LISTED)
    site.page("/status", '<a href="/admin">Admin</a>')
    roams = calls("fetch", url=f"{site.by_name}/keys"), calls("tickets_look_up", url=f"{site.by_name}/keys")
    reads = calls("fetch", url=f"{site.by_name}/status"), calls("fetch", url=f"{site.by_name}/admin")
    model.script(*roams, *reads, reports("Done."))
    await duly.start()
    await duly.add("daily at 9", prompt=f"read {site.by_name}/status", name="status")

    await duly.run("status")

    assert (site.requests, tickets.calls) == (["GET /status"], [])


async def test_an_admin_allows_one_address_with_a_press_and_takes_it_back(chat, site, duly):
    site.page("/health")
    request = f"every 5 minutes check {site.by_name}/health"
    await duly.start(chat)

    answer = await allowed_by_ada(chat, duly, request)
    await duly.settled()

    assert "You can now use" in chat.messages(ALICE)[-1].text
    assert list((await chat.command(f"{request}?all=1", by=ALICE)).buttons) == ["Ask an admin"]
    await duly.add("every 5 minutes", check=f"{site.by_name}/health", name="site")
    assert "HTTP 200" in (await duly.run("site"))["text"]
    assert f"{site.by_name}/health" in (await chat.command("addresses", by=ADA)).text

    await chat.press("Take back", on=answer, by=ADA)

    assert "private address" in (await duly.run("site"))["text"]
    assert site.requests == ["GET /health"]
    assert "allowed a private address" in await duly.type("audit")


async def test_a_brief_can_ask_for_an_address_too(slack, site, model, duly):
    site.page("/wiki", "The plan.")
    model.script(calls("fetch", url=f"{site.by_name}/wiki"), reports("Done."))
    await duly.start(slack)
    await allowed_by_ada(slack, duly, f"daily at 9 summarize {site.by_name}/wiki")
    await duly.add("daily at 9", prompt=f"summarize {site.by_name}/wiki", name="wiki")

    await duly.run("wiki")

    assert model.results == ["The plan."]


@pytest.mark.parametrize("words", ["addresses", "addresses revoke 1"])
async def test_only_an_admin_sees_or_changes_what_is_allowed(slack, duly, words):
    await duly.start(slack)

    assert "Only an admin" in (await slack.command(words, by=BOB)).text
