"""A machine loses the database, and nothing tells either end: the kernel drops the packets. See `make test-split`."""

import os
import subprocess

import pytest

from tests.harness import history, is_alive
from tests.standins.cast import ADA, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports
from tests.standins.postgresql import postgresql_server

FAR = "127.0.0.2"
"""The server's address for the machine that is cut off."""


class Cable:
    async def start(self, start):
        """A process whose way to the database can be cut. It still reaches the chat and the model."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("DULY_DATABASE_URL", os.environ["DULY_DATABASE_URL"].replace("127.0.0.1", FAR))
            return await start()

    def cut(self):
        rules = f"type filter hook input priority 0; ip daddr {FAR} drop; ip saddr {FAR} drop;"
        subprocess.run(["nft", f"add table ip split; add chain ip split lost {{ {rules} }}"], check=True)

    def mend(self):
        subprocess.run(["nft", "add table ip split; delete table ip split"], check=True)


@pytest.fixture(scope="module")
def postgresql():
    with postgresql_server(hosts=f"127.0.0.1,{FAR}") as cluster:
        yield cluster


@pytest.fixture
def cable():
    yield (cable := Cable())
    cable.mend()


async def test_a_leader_that_is_cut_off_gives_way_and_nothing_happens_twice(slack, model, tickets, cli, cable):
    model.script(calls("tickets_close", number=7), reports("All closed."))
    model.gate.clear()
    first = await cable.start(cli.serve)
    second = await cli.serve(until="Standing by")
    await cli("add", "in 1 second tidy", "--writes", "allow", "--to", slack.address(SUPPORT))
    await eventually(lambda: model.requests, 60)

    cable.cut()
    # Its agent now hears that it is to close the ticket.
    model.gate.set()
    await eventually(lambda: "Keeping time" in second.log())
    await cli("add", "in 1 second say hi", "--to", slack.address(SUPPORT))
    await history(cli, "ok", "ok")
    await eventually(lambda: len(slack.sockets.open) == 1, 40)
    assert "tidy" in (await slack.command("history", by=ADA)).text

    cable.mend()
    await eventually(lambda: "Standing by" in first.log(), 40)
    assert tickets.closed == [7]
    assert len(slack.messages(SUPPORT)) == 2
    assert "Traceback" not in first.log()


async def test_a_worker_that_is_cut_off_loses_its_runs_and_comes_back(slack, model, tickets, cli, cable, tmp_path):
    model.script(calls("tickets_close", number=7), reports("All closed."))
    model.gate.clear()
    worker, started = await cable.start(cli.worker), tmp_path / "started"
    await cli.serve()
    await cli("add", "--when", "in 1 second", "--command", f"echo $$ >> {started}; sleep 1000")
    child = await eventually(lambda: started.exists() and started.read_text(), 30)
    await cli("add", "in 1 second tidy", "--writes", "allow", "--to", slack.address(SUPPORT))
    await eventually(lambda: model.requests, 60)

    cable.cut()
    model.gate.set()
    await history(cli, "ok", "interrupted")
    cable.mend()

    await eventually(lambda: not is_alive(child) and worker.log().count("Ready for runs") == 2, 40)
    assert (started.read_text(), tickets.closed, len(slack.messages(SUPPORT))) == (child, [7], 1)
    assert "Traceback" not in worker.log()
