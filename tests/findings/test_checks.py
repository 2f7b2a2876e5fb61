"""The check job, and gates: watching with no model, or with few calls to it."""

import ssl
from datetime import UTC, datetime, timedelta

import pytest
import trustme

from scheduler.base.errors import Refusal
from tests.harness import closed_port, schedule
from tests.standins.cast import ADA, ALICE, BOB, SUPPORT
from tests.standins.model import calls, reports, says
from tests.standins.site import site_server

LISTED = '[network]\nhosts = ["localhost"]'


async def test_a_url_is_checked_with_no_model_and_pings_only_when_it_breaks(slack, site, duly, home):
    home.write("config.toml", LISTED)
    await duly.start(slack)
    request = f"every 5 minutes check {site.by_name}/health, ping @bob only if it breaks"
    site.page("/health")
    assert "Pings @bob if critical" in (await schedule(slack, request, by=ALICE, where=SUPPORT)).text

    for status in (200, 500, 200, 500, 503, 500, 500, 500, 500, 200):
        site.page("/health", status=status)
        await duly.live((await duly.listed())[0]["next_run_at"])
        if len(await duly.history()) == 5:
            assert [message.pings for message in slack.messages(SUPPORT)] == [[BOB]]
            assert "It answered with HTTP 503." in slack.messages(SUPPORT)[0].text

    assert await duly.statuses() == ["quiet"] * 4 + ["attention"] + ["quiet"] * 5
    assert [message.text[:8] for message in slack.messages(SUPPORT)] == ["Critical", "Resolved"]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"expect_text": "green"}, "It does not hold “green”."),
        ({"expect_status": 204}, "It answered with HTTP 200."),
        ({"max_latency": 0.000001}, "should take 1e-06 at most"),
        ({"expect_text": "red", "expect_status": 200, "max_latency": 30}, None),
    ],
)
async def test_a_check_tests_status_text_and_latency(site, duly, home, options, problem):
    home.write("config.toml", LISTED)
    site.page("/", "All red")
    await duly.start()
    await duly.add("every minute", check=site.by_name, name="site", failures=1, **options)

    run = await duly.run("site")

    assert run["status"] == ("attention" if problem else "quiet")
    assert (problem or "answered with HTTP 200") in run["text"]


async def test_a_host_that_takes_no_connections_is_a_finding(duly, home):
    home.write("config.toml", LISTED)
    await duly.start()
    await duly.add("every minute", check=f"http://localhost:{closed_port()}/", name="site", failures=1)

    assert "It takes no connections." in (await duly.run("site"))["text"]


async def test_a_certificate_that_is_about_to_expire_or_not_trusted_is_a_finding(duly, home, monkeypatch):
    home.write("config.toml", LISTED)
    authority, serving = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    # OpenSSL keeps the real time, so the certificate lasts long and duly's clock moves up to its end.
    expiry = datetime(2100, 1, 1, tzinfo=UTC)
    authority.issue_cert("localhost", not_after=expiry).configure_cert(serving)
    await duly.start()
    async with site_server(serving) as site:
        site.page("/")
        await duly.add("daily at 9", check=site.by_name, name="site", failures=1, cert_days=14, paused=True)
        assert "Its certificate is not valid" in (await duly.run("site"))["text"]

        trusting = ssl.create_default_context()
        authority.configure_trust(trusting)
        monkeypatch.setattr("aiohttp.connector._SSL_CONTEXT_VERIFIED", trusting)
        assert "answered with HTTP 200" in (await duly.run("site"))["text"]
        duly.jump((expiry - timedelta(days=9.5)).isoformat())
        assert "Its certificate expires in 9 days." in (await duly.run("site"))["text"]


async def test_a_gate_wakes_the_agent_only_for_a_change_and_shows_it(site, model, duly, home):
    home.write("config.toml", LISTED)
    await duly.start()
    await duly.add("daily at 9 explain", gate_url=f"{site.by_name}/prices")

    for page in ("tea 1\nmilk 2", "tea 1\nmilk 2", "tea 1\nmilk 3", "tea 1\nmilk 3"):
        site.page("/prices", page, "text/plain")
        await duly.run("explain")

    assert await duly.statuses() == ["ok", "quiet", "ok", "quiet"]
    assert model.requests[1].prompts[1].endswith(" tea 1\n-milk 2\n+milk 3")


async def test_a_change_is_not_used_up_by_a_run_that_failed(model, tickets, duly):
    await duly.start()
    await duly.add("daily at 9 explain", gate_tool='tickets_list_open {"repeat": 2}')
    model.fail_next(400)

    assert [(await duly.run("explain"))["status"] for _ in range(3)] == ["error", "ok", "quiet"]


@pytest.mark.parametrize("gate", [{"gate_command": "echo fine; exit 3"}, {"gate_tool": 'tickets_close {"number": 7}'}])
async def test_a_failing_gate_is_an_error_whatever_the_model_would_say(slack, model, tickets, duly, gate):
    await duly.start(slack)
    await duly.add("daily at 9 explain", writes="allow", **gate)

    assert (await duly.run("explain"))["status"] == "error"
    assert "Its gate failed" in slack.messages(ADA)[0].text
    assert (model.requests, tickets.calls) == ([], [])


async def watching(slack, site, duly, home, **options):
    home.write("config.toml", LISTED)
    await duly.start(slack)
    brief = f"watch {site.by_name}/a and {site.by_name}/b"
    await duly.add("daily at 9", prompt=brief, name="watch", mode="alert", to="#support", **options)


def headlines(slack):
    return [message.text.splitlines()[0] for message in slack.messages(SUPPORT)]


DOWN = [{"key": "db", "title": "db is down", "severity": "critical"}]


async def test_one_named_url_that_works_does_not_hide_another_that_fails(slack, site, model, duly, home):
    site.page("/a")
    model.script(calls("fetch", url=f"{site.by_name}/a") + calls("fetch", url=f"{site.by_name}/b"), reports("Fine."))
    await watching(slack, site, duly, home)

    await duly.run("watch")

    assert f"Could not read {site.by_name}/b: HTTP 404" in slack.messages(SUPPORT)[0].text


async def test_a_gate_does_not_excuse_reads_that_all_failed(slack, site, model, duly, home):
    site.page("/a")
    model.script(calls("fetch", url=f"{site.by_name}/b"), reports("Fine."))
    await watching(slack, site, duly, home, gate_url=f"{site.by_name}/a")

    assert (await duly.run("watch"))["status"] == "blocked"


async def test_a_gated_monitor_sees_what_has_not_changed_and_wakes_after_an_unconfirmed_look(
    slack, site, model, duly, home
):
    model.script(
        lambda shown: reports("Looked.", findings=DOWN if "now shows this.\n\ndb DOWN" in shown.prompts[1] else [])
    )
    await watching(slack, site, duly, home, gate_url=f"{site.by_name}/a")

    async def sees(db, last_line):
        site.page("/a", "\n".join([db, *"abcdefghij", last_line]), "text/plain")
        await duly.run("watch")

    await sees("db up", "1")
    model.verdicts = [says("Who knows?")]
    await sees("db DOWN", "1")
    await sees("db up", "1")
    assert headlines(slack) == ["Critical: db is down", "Resolved: db is down"]

    duly.jump(days=4)
    await duly.settled()
    await sees("db DOWN", "1")
    await sees("db DOWN", "2")
    assert headlines(slack)[2:] == ["Critical: db is down"]


async def test_editing_a_schedule_into_a_check_alerts_and_another_url_is_no_recovery(slack, site, duly, home):
    home.write("config.toml", LISTED)
    site.page("/well")
    await duly.start(slack)
    await duly.add("daily at 9 say hi", to="#support")

    await duly.edit("hi", text=f"every 5 minutes check {site.by_name}/ill after 1 failure, ping me only if it breaks")
    await duly.run("hi")
    await duly.edit("hi", check=f"{site.by_name}/well")
    await duly.run("hi")

    [card] = slack.messages(SUPPORT)
    assert "Closed: the schedule no longer watches this" in card.text


async def test_only_the_operator_gates_on_a_command(slack, model, duly):
    with pytest.raises(Refusal, match="Only the operator"):
        await duly.add("daily at 9 explain", gate_command="id", owner=slack.account(ADA))


WEEK = 7 * 24 * 3
INCIDENT, WORSE, OVER = 125, 133, 143
OUTAGE = range(300, 303)


@pytest.mark.long
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("gated", [False, True])
async def test_a_week_with_an_incident_and_an_outage_is_five_messages(slack, site, model, duly, home, gated):
    def judge(shown):
        state = shown.results[0]
        found = [{"key": "api", "title": "API is slow", "severity": state}] if state in ("warning", "critical") else []
        return reports("All clear." if not found else "Slow.", findings=found)

    home.write("config.toml", LISTED)
    url = f"{site.by_name}/status"
    model.script(calls("fetch", url=url), judge)
    await duly.start(slack)
    options = {"mode": "alert", "to": "#support", "name": "api", "gate_url": url if gated else None}
    first = datetime.fromisoformat((await duly.add("*/20 * * * *", prompt=f"watch {url}", **options))["next_run_at"])
    heard = []

    for slot in range(WEEK):
        state = "fine" if not INCIDENT <= slot < OVER else "warning" if slot < WORSE else "critical"
        site.page("/status", state, "text/plain", 503 if slot in OUTAGE else 200)
        await duly.live((first + slot * timedelta(minutes=20)).isoformat())
        heard += [(slot, message.text.splitlines()[0]) for message in slack.messages(SUPPORT)[len(heard) :]]

    assert heard == [
        (INCIDENT, "Warning: API is slow"),
        (WORSE, "Critical: API is slow"),
        (OVER, "Resolved: API is slow"),
        (OUTAGE.start, "Critical: Could not check"),
        (OUTAGE.stop, "Resolved: Could not check"),
    ]
    assert slack.messages(ADA) == []
    assert (await duly.show("api"))["status"] == "active"
    assert len({run["due_at"] for run in await duly.history()}) == WEEK
    assert len(model.requests) + len(model.checks) == (12 if gated else 3 * WEEK - len(OUTAGE))
