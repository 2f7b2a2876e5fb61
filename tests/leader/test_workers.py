"""Workers on PostgreSQL, as real processes. These tests live on the real clock."""

import signal

import pytest

from scheduler.runs import leases
from tests.harness import Gated, card_for, history, is_alive, kill
from tests.standins.cast import ADA, ALICE, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports

pytestmark = pytest.mark.usefixtures("postgresql")


@pytest.fixture
def clock():
    return None


@pytest.fixture
def _short_leases(monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 3)
    monkeypatch.setattr(leases, "OFFER_SECONDS", 1)


async def test_a_run_on_a_worker_and_one_that_waits_outlive_their_leader(slack, model, tickets, cli):
    model.script(calls("tickets_close", number=7), reports("All closed."))
    worker, leader = await cli.worker(), await cli.serve()
    places = ("--owner", slack.account(ALICE), "--to", slack.address(SUPPORT))
    await cli("add", "in 1 second tidy", "--writes", "ask", *places)
    await eventually(lambda: slack.messages(ALICE), 60)
    await kill(leader)
    leader = await cli.serve()
    model.gate.clear()
    await slack.press("Approve", on=card_for(slack, ALICE), by=ALICE, aside=True)
    await eventually(lambda: len(model.requests) == 3, 60)

    await kill(leader)
    await cli.serve()
    model.gate.set()

    await history(cli, "ok")
    assert (tickets.closed, len(model.requests)) == ([7], 3)
    assert ["All closed." in message.text for message in slack.messages(SUPPORT)] == [True]
    assert "run 1: ok" in worker.log()
    assert "ERROR" not in worker.log()


@pytest.mark.usefixtures("_short_leases")
@pytest.mark.parametrize(("ending", "cut_offs"), [(signal.SIGKILL, 1), (signal.SIGTERM, 0)])
async def test_when_the_last_worker_ends_the_leader_goes_on_with_its_run(
    slack, model, cli, duly, home, ending, cut_offs
):
    worker = await cli.worker()
    await duly.start(slack)
    model.gate.clear()
    await duly.add("in 1 second check", to="#support")
    await eventually(lambda: model.requests, 60)

    worker.send_signal(ending)
    await worker.wait()
    model.gate.set()

    await duly.reaches("check", "ok")
    await duly.settled()
    assert len(slack.messages(SUPPORT)) == 1
    assert home.sql("SELECT attempt, cut_offs FROM runs") == [(2, cut_offs)]
    assert "Traceback" not in worker.log()


@pytest.mark.usefixtures("_short_leases")
async def test_a_frozen_worker_loses_its_command_and_kills_it_when_it_thaws(slack, cli, duly, tmp_path):
    worker, started = await cli.worker(), tmp_path / "started"
    await duly.start(slack)
    await duly.add("in 1 second", command=f"echo $$ >> {started}; sleep 1000", name="slow")
    child = await eventually(lambda: started.exists() and started.read_text())

    await cli.freeze(worker)
    await duly.reaches("slow", "interrupted")
    worker.send_signal(signal.SIGCONT)

    await eventually(lambda: not is_alive(child))
    assert started.read_text() == child
    assert "was not repeated" in (await eventually(lambda: slack.messages(ADA)))[0].text


@pytest.mark.usefixtures("_short_leases")
async def test_a_full_database_costs_no_worker_its_command(cli, duly, home, tmp_path, caplog):
    slow = Gated(tmp_path / "slow")
    await cli.worker()
    await duly.start()
    await duly.add("in 1 second", command=slow.command, name="slow")
    await slow.begun()

    home.sql("CREATE FUNCTION is_full() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$")
    home.sql("CREATE TRIGGER is_full BEFORE UPDATE ON runs FOR EACH STATEMENT EXECUTE FUNCTION is_full()")
    [(lease,)] = home.sql("SELECT lease_until FROM runs")
    await eventually(lambda: "The database failed" in caplog.text, 30)
    home.sql("DROP TRIGGER is_full ON runs")
    await eventually(lambda: home.sql("SELECT lease_until FROM runs") != [(lease,)])
    slow.gate.touch()

    await duly.reaches("slow", "ok")


@pytest.mark.usefixtures("_short_leases")
async def test_a_command_that_no_worker_takes_is_run_by_the_leader(cli, duly):
    worker = await cli.worker()
    await duly.start()
    await duly.add("daily at 9", command="echo hi", name="hi")

    await cli.freeze(worker)
    run = await duly.run("hi")

    assert (run["status"], run["text"]) == ("ok", "hi")


async def test_after_a_crash_of_the_server_all_go_on_where_they_were(postgresql, cli, tmp_path):
    leader, go = await cli.serve(), tmp_path / "go"

    async def start_slow(name):
        waits = f"echo >> {tmp_path / name}; until [ -e {go} ]; do sleep 0.05; done"
        await cli("add", "in 1 second", "--name", name, "--command", waits)
        await eventually((tmp_path / name).exists)

    await start_slow("on-leader")
    worker = await cli.worker()
    await start_slow("on-worker")

    postgresql.stop()
    go.touch()
    await eventually(lambda: all("The database failed" in each.log() for each in (leader, worker)))
    postgresql.start()

    await eventually(lambda: worker.log().count("Ready for runs") == 2)
    await cli("add", "in 1 second", "--name", "later", "--command", "true")
    await history(cli, "ok", "ok", "ok")
    assert [(tmp_path / name).read_text() for name in ("on-leader", "on-worker")] == ["\n", "\n"]
    assert "later, run" in worker.log()
    assert "Traceback" not in leader.log() + worker.log()


async def test_a_frozen_leader_is_replaced_and_stops_acting_when_it_thaws(slack, cli):
    first = await cli.serve()
    second = await cli.serve(until="Standing by")

    await cli.freeze(first)
    await eventually(lambda: "Keeping time" in second.log())
    await cli("add", "in 1 second say hi", "--to", slack.address(SUPPORT))
    first.send_signal(signal.SIGCONT)

    await eventually(lambda: "Standing by" in first.log())
    await history(cli, "ok")
    assert len(slack.messages(SUPPORT)) == len(slack.sockets.open) == 1
