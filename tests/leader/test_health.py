"""Each way in which work can stop turns health red, in every place that reports it."""

import asyncio
import re
from datetime import UTC, datetime

import pytest
import time_machine

from scheduler import health
from scheduler.delivery import outbox
from scheduler.leader import upkeep
from scheduler.leader.executor import Executor
from scheduler.leader.leader import Leader
from scheduler.leader.runner import Runner
from storage.messaging import deliveries
from storage.operations import leadership
from tests.harness import Gated, card_for, schedule
from tests.standins.cast import ADA, ALICE, BOB, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports
from tests.web.conftest import web  # noqa: F401


@pytest.fixture(autouse=True)
def _prompt_notes(monkeypatch):
    monkeypatch.setattr(upkeep, "NOTE_EVERY", 0.02)


async def says(duly, words):
    """Wait until the health report has these words, and return it."""

    async def report():
        text = await duly.type("health")
        return text if words in text else None

    return await duly.until(report)


async def later(duly, **span):
    duly.jump(**span)
    await duly.until(duly._is_leading)


async def faults(duly):
    return {(each.part, each.level.name) for each in await health.problems(duly.installation) if each.is_fault}


async def never(*_):
    await asyncio.Event().wait()


async def fails(*_):
    raise RuntimeError("broken")


async def nothing(*_):
    pass


async def test_a_chat_that_is_down_is_reported_everywhere_until_it_is_back(slack, web, duly):  # noqa: F811
    await duly.start(slack)
    await web.ready(duly)
    signed_in = await web("POST", re.search(r"http\S+", await duly.type("web"))[0])
    cookie, token = signed_in.headers["Set-Cookie"].partition(";")[0], await web.operators_token(duly)
    slack.down = True
    await slack.disconnect()
    await eventually(lambda: duly.chats.all()["slack"].presence.down_since)
    assert await faults(duly) == set()

    await later(duly, seconds=45)
    await says(duly, "Slack is not connected")

    probe = await web("GET", "/healthz")
    assert (probe.status, probe.body) == (503, {"ok": False, "stale": ["slack"]})
    assert "Slack is not connected" in (await web("GET", "/health", cookie=cookie)).body
    assert "Slack is not connected" in (await web("GET", "/api/health", token)).body[0]
    slack.down = False
    await says(duly, "All is well.")


async def test_the_command_line_sees_an_outage_in_the_servers_process(slack, duly, cli):
    duly.jump(time_machine.escape_hatch.datetime.datetime.now(UTC).isoformat())
    await duly.start(slack)
    slack.down = True
    await slack.disconnect()
    presence = duly.chats.all()["slack"].presence
    await eventually(lambda: presence.down_since)
    presence.down_since -= 2 * health.STALE_AFTER
    await says(duly, "Slack is not connected")

    ended = await cli("health")

    assert (ended.code, "Slack is not connected" in ended.out) == (1, True)


async def test_an_outage_ends_with_the_leader_that_had_it(duly, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(upkeep, "LONGEST_ROUND", 0.5)
        patch.setattr(Leader, "_attend_to_findings", fails)
        await duly.start()
        await says(duly, "keeps failing")
        await duly.stop()

    await duly.start()

    assert await faults(duly) == set()


@pytest.mark.parametrize("trouble", [fails, never])
async def test_a_loop_that_keeps_failing_or_hangs_is_named(trouble, duly, monkeypatch):
    monkeypatch.setattr(upkeep, "LONGEST_ROUND", 0.1)
    monkeypatch.setattr(Leader, "_attend_to_findings", trouble)

    await duly.start()

    await says(duly, f"A loop of duly's ({trouble.__name__}) hangs or keeps failing")
    assert await faults(duly) == {("leader", "STUCK")}


async def test_a_chore_that_keeps_failing_is_named_until_it_works(duly, monkeypatch):
    monkeypatch.setattr(upkeep, "LONGEST_ROUND", 0.1)
    monkeypatch.setattr(upkeep, "_LOOK_TO_PRUNE_EVERY", 0.02)
    monkeypatch.setattr("storage.messaging.events.is_new", lambda *_: 1 / 0)
    await duly.start()
    await says(duly, "prune_if_due")

    monkeypatch.setattr("storage.messaging.events.is_new", lambda *_: False)

    await says(duly, "All is well.")


async def test_a_leader_that_died_before_the_clock_was_set_back_is_not_taken_for_alive(duly):
    await (await duly.operator()).duly.db.write(leadership.beat, datetime.now(UTC))

    duly.jump(hours=-1)

    assert "Nothing is keeping time" in await duly.type("health")


@pytest.mark.parametrize(
    ("step", "level"), [("scheduler.delivery.outbox.Outbox.look", "STUCK"), ("bot.slack.adapter.Slack.send", "BEHIND")]
)
async def test_delivery_that_stalls_with_no_error_is_reported(step, level, slack, duly, home, monkeypatch):
    monkeypatch.setattr(step, nothing if level == "STUCK" else never)
    await duly.start(slack)
    await duly.add("daily at 23:00 say hi", name="hi", to=[slack.address(SUPPORT)])
    await duly.do("run", "hi")
    state = "pending" if level == "STUCK" else "sending"
    await eventually(lambda: home.sql("SELECT state FROM deliveries") == [(state,)])
    assert await faults(duly) == set()

    await later(duly, minutes=3)

    assert "Delivery by Slack is held up: 1 message waiting, for up to 3 minutes." in await duly.type("health")
    assert await faults(duly) == {("delivery", level)}


async def test_a_message_in_a_queue_that_moves_is_a_fault_only_once_it_is_late(slack, duly, home, monkeypatch):
    send = outbox.send_next_part

    async def all_but_support(installation, delivery, *rest):
        is_passed_over = delivery.address == slack.address(SUPPORT)
        return await (never() if is_passed_over else send(installation, delivery, *rest))

    async def send_another():
        sent = len(slack.messages(ALICE))
        await duly.do("run", "other")
        await eventually(lambda: len(home.sql("SELECT 1 FROM deliveries WHERE state = 'sent'")) > sent)

    monkeypatch.setattr(outbox, "send_next_part", all_but_support)
    await duly.start(slack)
    await duly.add("daily at 23:00 say hi", name="hi", to=[slack.address(SUPPORT)])
    await duly.add("daily at 23:00 say ho", name="other", to=[slack.account(ALICE)])
    await duly.do("run", "hi")
    await duly.reaches("hi", "ok")

    await later(duly, minutes=3)
    await send_another()
    assert await faults(duly) == set()

    await later(duly, minutes=13)
    await send_another()
    assert await faults(duly) == {("delivery", "BEHIND")}


async def test_a_platform_that_refuses_everything_is_a_fault_that_no_restart_mends(slack, duly):
    await duly.start(slack)
    await duly.add("daily at 23:00 say hi", name="hi", to=[slack.address(SUPPORT)])
    slack.down = True
    await duly.run("hi")
    assert await faults(duly) == {("destinations", "FAILING")}

    await later(duly, minutes=3)

    assert await faults(duly) == {("destinations", "FAILING"), ("delivery", "BEHIND")}


async def test_runs_that_nothing_starts_are_reported(duly, monkeypatch):
    monkeypatch.setattr(Runner, "_start_next", nothing)
    await duly.start()
    await duly.add("daily at 23:00", command="true", name="job")
    await duly.do("run", "job")
    assert await faults(duly) == set()

    await later(duly, minutes=3)

    assert await faults(duly) == {("runs", "STUCK")}


async def test_a_run_that_waits_for_room_is_a_fault_only_once_it_is_late(duly, tmp_path, monkeypatch):
    slow = Gated(tmp_path / "slow")
    await duly.start()
    await duly.add("daily at 23:00", command=slow.command, name="slow", deadline=60)
    await duly.add("daily at 23:00", command="true", name="job")
    await duly.do("run", "slow")
    await slow.begun()
    monkeypatch.setattr(Runner, "_start_next", nothing)
    await duly.do("run", "job")

    await later(duly, minutes=3)
    assert await faults(duly) == set()

    await later(duly, minutes=13)
    assert ("runs", "BEHIND") in await faults(duly)


async def test_a_schedule_whose_runs_are_being_skipped_is_named(duly, tmp_path):
    slow = Gated(tmp_path / "slow")
    await duly.start()
    await duly.add("every 5 minutes", command=slow.command, name="slow", deadline=60)
    duly.jump(minutes=5, seconds=30)
    await slow.begun()
    duly.jump(minutes=5)
    await duly.reaches("slow", "running", "queued")
    await duly.do("skip", "slow")
    await later(duly, minutes=5)
    assert await faults(duly) == set()

    duly.jump(minutes=5)

    await says(duly, "slow: Its runs are being skipped")


async def test_an_approved_call_that_is_not_executed_is_reported(slack, model, tickets, duly, monkeypatch):
    monkeypatch.setattr(Executor, "look", nothing)
    model.script(calls("tickets_close", number=7), reports("Closed."))
    await duly.start(slack)
    await schedule(slack, "daily at 9 tidy, ask before changing anything", by=ALICE, where=SUPPORT)
    await duly.live("2027-01-04T09:00+01:00")
    await later(duly, minutes=10)
    await slack.press("Approve", on=card_for(slack, ALICE), by=ALICE)
    await duly.until(lambda: duly.installation.db.read(lambda db: not deliveries.heads(db)))
    assert await faults(duly) == set()

    await later(duly, minutes=3)

    assert await faults(duly) == {("approvals", "BEHIND")}


async def test_a_schedule_that_paused_itself_is_red_but_restarts_nothing(web, duly, home):  # noqa: F811
    await duly.start()
    await web.ready(duly)
    await duly.add("daily at 23:00 say hi", name="resting")
    await duly.do("pause", "resting")
    await duly.add("in 5 minutes say hi", name="garbled")
    home.sql("UPDATE schedules SET plan = 'x' WHERE name = 'garbled'")
    await duly.live(minutes=6)

    assert (await says(duly, "paused itself")).startswith("garbled: It paused itself, and will not run. Its stored")
    probe = await web("GET", "/healthz")
    assert (probe.status, probe.body) == (200, {"ok": False, "stale": ["schedules"]})
    assert (await web("GET", "/healthz?strict=true")).status == 503
    await duly.do("remove", "garbled")
    await says(duly, "All is well.")


async def test_a_schedule_that_its_budget_stops_is_named(model, duly, home):
    home.write("config.toml", "[budget]\ndaily_tokens = 1\n")
    model.script(reports("Fine."))
    await duly.start()
    await duly.add("daily at 23:00 look", name="costly")
    await duly.run("costly")

    assert (await duly.run("costly"))["status"] == "skipped"
    assert await faults(duly) == {("schedules", "FAILING")}


async def test_a_clock_that_stays_behind_the_time_that_duly_has_seen_is_reported(duly, home):
    await duly.start()
    await duly.add("daily at 23:00 say hi")
    await duly.live(hours=1)
    await eventually(lambda: home.sql("SELECT 1 FROM leadership WHERE clock_reached IS NOT NULL"))

    duly.jump(days=-3)

    await says(duly, "behind a time that duly has already seen")


async def test_the_watcher_is_pinged_only_while_duly_gets_its_work_done(slack, site, duly, home, monkeypatch):
    monkeypatch.setattr(upkeep, "PING_EVERY", 3600)
    home.set(DULY_PING_URL=f"{site.url}/alive")
    await duly.start(slack)
    await eventually(lambda: site.requests == ["GET /alive"])
    await duly.add("daily at 23:00", command="false", name="failing")
    await duly.run("failing")
    await upkeep.ping(duly.installation)
    assert len(site.requests) == 2

    monkeypatch.setattr(Runner, "_start_next", nothing)
    await duly.do("run", "failing")
    await later(duly, minutes=3)
    await upkeep.ping(duly.installation)

    assert len(site.requests) == 2


async def test_many_lesser_troubles_do_not_hide_a_failure(duly, home, monkeypatch):
    monkeypatch.setattr(health, "MOST_NAMED", 2)
    await duly.start()
    for number in range(5):
        await duly.add("daily at 23:00 say hi", name=f"idle {number}")
    home.sql("UPDATE schedules SET learned_nothing = 9")
    await duly.add("daily at 23:00", command="false", name="failing")
    await duly.run("failing")

    assert (await duly.type("health")).startswith("failing: Failing")


async def test_each_person_reads_only_the_words_that_they_may(slack, duly, home):
    await duly.start(slack)
    await schedule(slack, "remind me every day at 9 to call the clinic", by=ALICE)
    home.sql("UPDATE schedules SET status = 'paused', pause_kind = 'fault', pause_reason = 'The clinic is gone.'")

    owner, member, admin = [(await slack.command("health", by=person)).text for person in (ALICE, BOB, ADA)]

    assert "The clinic is gone." in owner
    assert "All is well." in member
    assert ("It paused itself" in admin, "clinic" in admin) == (True, False)


async def test_a_failing_schedule_that_its_owner_pauses_is_no_longer_a_fault(duly):
    await duly.add("daily at 9", command="false", name="broken")
    await duly.start()
    await duly.run("broken")
    assert await faults(duly) == {("schedules", "FAILING")}

    await duly.do("pause", "broken")

    assert await faults(duly) == set()


async def test_a_missed_alert_is_no_longer_a_fault_once_its_chat_has_heard_that_it_is_resolved(slack, duly, tmp_path):
    await duly.start(slack)
    await duly.add("on demand", command=f"test -e {tmp_path}/up", name="up", mode="alert", to=slack.address(SUPPORT))
    slack.fail_next_send("reject", times=100)
    await duly.run("up")
    slack.api.faults.clear()
    assert ("schedules", "FAILING") in await faults(duly)

    (tmp_path / "up").touch()
    await duly.run("up")

    assert await faults(duly) == set()
