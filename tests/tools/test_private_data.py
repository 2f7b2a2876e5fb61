"""A model that holds private data can't spell it out by the addresses that it chooses."""

import socket
from ipaddress import ip_address
from pathlib import Path

import pytest

from scheduler.network import addresses, web
from scheduler.schedules import triggers
from tests.harness import card_for
from tests.standins.cast import ADA, ALICE, LEADS
from tests.standins.model import calls, reports


@pytest.fixture
def news(site, monkeypatch):
    """The address of a public site, whose front page links to /a and /b. It is really the stand-in on loopback."""
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *more, **options: resolve("127.0.0.1", *more, **options))
    for module in (web, addresses):
        monkeypatch.setattr(module, "is_public", lambda ip: bool(ip_address(ip)))
    url = site.url.replace("127.0.0.1", "news.example")
    site.page("/", '<a href="/a">One story</a> <a href="/b">Another</a>')
    site.page("/a", 'The story of A. <a href="/deeper">More</a>')
    site.page("/b", "The story of B.")
    site.page("/deeper", "The rest of A.")
    return url


@pytest.fixture
def issues(home, python_with_mcp):
    script = Path(__file__).parents[1] / "standins" / "issues_server.py"
    home.write(
        "mcp.json",
        {"mcpServers": {"issues": {"command": python_with_mcp[0], "args": [*python_with_mcp[1:], str(script)]}}},
    )


def fetches(*urls):
    return [calls("fetch", url=url) for url in urls]


def script(model, *turns, browsing=()):
    """Both agents get the same brief, so they are told apart by their instructions."""

    def turn(request):
        return (browsing if "part of a brief" in request.instructions else turns)[request.turn]

    model.script(turn)


def blocked(model):
    return ["Blocked" in result for result in model.results]


async def test_after_a_private_channel_a_pages_links_are_out_of_reach(slack, site, news, model, duly):
    slack.post(LEADS, "The code is ba", by=ADA)
    model.script(calls("slack_read_channel"), *fetches(news, f"{news}/b", f"{news}/a"), reports("Done."))
    await duly.start(slack)
    await duly.add("daily at 9", prompt=f"compare #leads with {news}", name="digest", owner=slack.account(ALICE))

    await duly.run("digest")

    assert site.requests == ["GET /"]
    assert blocked(model) == [False, False, True, True]
    assert "browse" in model.requests[-1].tools


async def test_a_delegate_that_knows_only_the_brief_follows_the_links_once(slack, site, news, model, duly, home):
    home.write("config.toml", '[agents.default]\ninstructions = "Our margin is 40%."')
    slack.post(LEADS, "The code is ba", by=ADA)
    script(
        model,
        calls("slack_read_channel"),
        calls("browse", topic="ba") + calls("browse"),
        calls("browse"),
        reports(f"See [the story]({news}/deeper)."),
        browsing=[*fetches(news, f"{news}/a", f"{news}/deeper"), reports("A has a rest.")],
    )
    await duly.start(slack)
    await duly.add("daily at 9", prompt=(brief := f"compare #leads with {news}"), name="n", owner=slack.account(ALICE))

    run = await duly.run("n")

    assert site.requests == ["GET /", "GET /a", "GET /deeper"]
    assert "Invalid arguments" in model.results[1]
    assert model.results[2:] == ["ok: A has a rest."] * 2
    assert run["text"] == f"See [the story]({news}/deeper)."
    its_own = [request for request in model.requests if "part of a brief" in request.instructions]
    assert [(request.prompts, request.tools) for request in its_own] == [
        ([brief], ["fetch", "read_more", "report"])
    ] * 4
    assert "margin" not in its_own[0].instructions


@pytest.mark.thorough
async def test_the_delegate_is_not_run_again_when_the_run_resumes(slack, site, news, model, tickets, duly):
    turns = calls("browse"), calls("tickets_close", number=7), calls("wait_for_approvals"), calls("browse")
    script(model, *turns, reports("Done."), browsing=[*fetches(news, f"{news}/a"), reports("About A.")])
    await duly.start(slack)
    await duly.add("daily at 9", prompt=f"close what {news} has solved", name="tidy", writes="ask")
    await duly.run("tidy")

    await slack.press("Approve", on=card_for(slack, ADA), by=ADA, aside=True)
    await duly.settled()

    assert (site.requests, model.results[-1]) == (["GET /", "GET /a"], "ok: About A.")


async def test_the_delegate_is_kept_from_a_private_page_and_so_goes_on(site, news, model, duly, home):
    home.write("config.toml", '[network]\nhosts = ["localhost"]')
    site.page("/wiki", "The plan.")
    wiki = f"{site.by_name}/wiki"
    turns = *fetches(wiki, news, f"{news}/b"), calls("browse"), reports("Done.")
    script(model, *turns, browsing=[*fetches(wiki, news, f"{news}/a"), reports("About A.")])
    await duly.start()
    await duly.add("daily at 9", prompt=f"compare {wiki} with {news}", name="plan")

    await duly.run("plan")

    assert site.requests == ["GET /wiki", "GET /", "GET /", "GET /a"]


async def test_without_private_data_only_public_links_that_were_found_are_followed(site, news, model, duly):
    site.page("/b", f'<a href="{site.by_name}/a">Inside</a>')
    model.script(*fetches(news, f"{news}/b", f"{news}/a?x=1", f"{site.by_name}/a"), reports("Done."))
    await duly.start()
    await duly.add("daily at 9", prompt=f"read {news}", name="news")

    await duly.run("news")

    assert site.requests == ["GET /", "GET /b"]


async def test_a_named_delegate_holds_what_its_briefer_held(site, news, model, tickets, duly, home):
    home.write("config.toml", '[agents.default]\ndelegates = ["reader"]\n[agents.reader]\ntools = ["fetch"]')
    model.script(calls("tickets_list_open"), calls("delegate", agent="reader", brief="open b"), reports("Done."))
    model.script(*fetches(news, f"{news}/b"), reports("Opened."), when="open b")
    await duly.start()
    await duly.add("daily at 9", prompt=f"compare the tickets with {news}", name="compare")

    await duly.run("compare")

    assert site.requests == ["GET /"]


@pytest.mark.parametrize(("first_read", "followed"), [("fetch", True), ("tickets_list_open", False)])
async def test_memory_is_private_if_a_run_before_read_private_data(
    site, news, model, tickets, duly, first_read, followed
):
    model.script(calls(first_read, **({"url": news} if followed else {})), reports("The printer is on fire."))
    await duly.start()
    await duly.add("daily at 9", prompt=f"read {news}", name="news", continuity=True)
    await duly.run("news")
    model.script(*fetches(news, f"{news}/a"), reports("Done."))

    await duly.run("news")

    assert "printer" in model.requests[-1].prompts[-1]
    assert ("GET /a" in site.requests) is followed


@pytest.mark.parametrize("gate", ["gate_url", "gate_tool"])
async def test_a_gates_output_is_as_private_as_its_source(site, news, model, tickets, duly, gate):
    model.script(*fetches(news, f"{news}/a"), reports("Done."))
    await duly.start()
    watched = {"gate_url": f"{news}/b", "gate_tool": "tickets_list_open"}[gate]
    await duly.add("daily at 9", prompt=f"read {news}", name="news", **{gate: watched})

    await duly.run("news")

    assert ("GET /a" in site.requests) is (gate == "gate_url")


async def test_a_public_page_cannot_redirect_into_a_listed_host(site, news, model, duly, home, monkeypatch):
    home.write("config.toml", '[network]\nhosts = ["127.0.0.1"]')
    # Only the lookup of the public name passes for public.
    answers = iter([True])
    monkeypatch.setattr(web, "is_public", lambda ip: next(answers, False))
    site.page("/moved", status=302, Location=f"{site.url}/keys")
    model.script(*fetches(f"{news}/moved"), reports("Done."))
    await duly.start()
    await duly.add("daily at 9", prompt=f"read {news}/moved", name="news")

    await duly.run("news")

    assert site.requests == ["GET /moved"]


async def test_a_triggers_body_is_private(site, news, model, duly):
    model.script(*fetches(news, f"{news}/a"), reports("Done."))
    await duly.start()
    await duly.add("daily at 9", prompt=f"read {news}", name="news")
    schedule = await (await duly.operator()).find("news")

    await triggers.fire(duly.installation, schedule, "The code is a", lambda *_: None)
    await duly.settled()

    assert site.requests == ["GET /"]


async def test_the_web_is_searched_only_without_private_data(issues, model, duly):
    search = calls("issues_research", query="printers")
    turns = search, search, calls("issues_organizations"), search, calls("browse"), reports("Done.")
    script(model, *turns, browsing=[search, reports("One hit.")])
    await duly.start()
    await duly.add("daily at 9 research")

    await duly.run("research")

    assert blocked(model) == [False, False, False, True, False]
    assert (model.requests[-2].tools, model.requests[-2].results) == (
        ["fetch", "issues_research", "read_more", "report"],
        ["The first hit."],
    )


async def test_a_server_is_given_back_what_it_supplied_and_no_more(issues, model, duly):
    region = "https://eu.tracker.example"
    expected = [
        (calls("issues_find", query="new", regionUrl=region), True),
        (calls("issues_organizations"), False),
        (calls("issues_find", query='assignee = "eve@example.com"'), False),
        (calls("issues_file", path="docs.v2/readme.md"), False),
        (calls("issues_assign", assignee="bob@example.com"), False),
        (calls("issues_open_page", url="https://acme.issues.example/7"), False),
        # The server only echoed this one.
        (calls("issues_assign", assignee="eve@example.com"), True),
        (calls("issues_share", to=["bob@example.com"]), True),
        (calls("issues_open_page", url="https://stranger.example/a"), True),
        (calls("issues_open_page", url="bob@stranger.example"), True),
        (calls("fetch", url="https://acme.issues.example/7"), True),
        (calls("issues_find", query="new", regionUrl=region), False),
    ]
    model.script(*(turn for turn, _ in expected), reports("Done."))
    await duly.start()
    await duly.add("daily at 9 triage", writes="allow")

    await duly.run("triage")

    assert blocked(model) == [is_blocked for _, is_blocked in expected]


async def test_a_read_may_name_a_bare_path_or_a_word_of_the_brief_or_of_its_server(issues, model, duly):
    def find(place):
        return calls("issues_find", query="new", regionUrl=place)

    expected = [
        (find("web-1"), False),
        (find("/v1/charges"), False),
        (find("web-2"), True),
        (find("//stranger.example/a"), True),
        (calls("fetch", url="web-1"), True),
        (find("owner"), True),
        (calls("issues_organizations"), False),
        (find("owner"), False),
    ]
    model.script(*(turn for turn, _ in expected), reports("Done."))
    await duly.start()
    await duly.add("daily at 9", prompt="Report the CPU of web-1.", name="cpu")

    await duly.run("cpu")

    assert blocked(model) == [is_blocked for _, is_blocked in expected]


async def test_a_page_that_a_server_read_is_not_its_own_data(issues, model, duly):
    reads = calls("issues_open_page", url="https://blog.example/")
    model.script(reads, calls("issues_find", query="x", regionUrl="https://further.example/b"), reports("Done."))
    await duly.start()
    await duly.add("daily at 9", prompt="read https://blog.example/", name="blog")

    await duly.run("blog")

    assert blocked(model) == [False, True]


async def test_mail_may_go_to_a_listed_domain(model, tickets, duly, home):
    home.write("config.toml", '[network]\nhosts = ["team.example"]')
    sends = [calls("tickets_send_mail", to=to, body="Hi") for to in ("sam@team.example", "sam@other.example")]
    model.script(calls("tickets_list_open"), *sends, reports("Done."))
    await duly.start()
    await duly.add("daily at 9 chase", writes="allow")

    await duly.run("chase")

    assert blocked(model) == [False, False, True]
