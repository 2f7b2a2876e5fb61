"""duly as the tests meet it: in this process under a clock that they move, or as the real command."""

import asyncio
import json
import os
import signal
import socket
import sys
import time
from contextlib import AsyncExitStack, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from signal import SIGKILL, SIGTERM
from subprocess import PIPE, STDOUT

from sqlalchemy import text

from bot.chat import Origin, Typed
from bot.cli import service
from bot.cli.database import open_database
from bot.cli.wiring import installed
from bot.commands.context import Asker
from bot.commands.dispatch import Dispatcher
from bot.commands.drafts.verbs import Add
from bot.commands.language import sentences
from bot.commands.runs import health, trace, usage
from bot.commands.runs.records import RunRecord
from bot.commands.schedules import queries
from bot.commands.schedules.records import ScheduleRecord
from bot.markup import plain_text
from scheduler.approvals import waiting
from scheduler.base.masking import Mask
from scheduler.config.settings import load_settings
from scheduler.core.access import OPERATOR
from scheduler.model.options import Options
from scheduler.runs.history import latest
from scheduler.schedules import actions, editing
from storage.execution import approvals, findings, runs
from storage.messaging import deliveries
from storage.scheduling import claims
from tests.standins.loopback import eventually

DULY = Path(sys.executable).with_name("duly")
MONDAY = datetime(2027, 1, 4, 6, tzinfo=UTC)


class Home:
    """DULY_HOME, and the environment beside it."""

    def __init__(self, path, monkeypatch):
        self.path, self._monkeypatch = path, monkeypatch
        path.mkdir()
        self.set(DULY_HOME=str(path))

    def set(self, **variables):
        for name, value in variables.items():
            self._monkeypatch.setenv(name, value)

    def write(self, name, content):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(content if isinstance(content, str) else json.dumps(content))

    def make_due(self, name):
        """Have a schedule fall due now, for processes that run by the real clock."""
        self.sql("UPDATE schedules SET next_run_at = :now WHERE name = :name", now=time.time_ns() // 1000, name=name)

    def sql(self, statement, **values):
        """Go behind duly's back, on either database. Values are named like `:this`."""
        with closing(open_database(load_settings())) as database, database.writing() as db:
            result = db.execute(text(statement), values)
            return result.all() if result.returns_rows else None


class Duly:
    """`duly serve` in this process, with the operator's commands beside it."""

    def __init__(self, clock):
        self._clock, self._closing, self._serving = clock, AsyncExitStack(), None
        self.installation = self.chats = None

    async def operator(self):
        if self.installation is None:
            self.installation, self.chats = await self._closing.enter_async_context(installed(load_settings(), Mask()))
        return Asker(self.installation, OPERATOR)

    async def start(self, *chats):
        await self.operator()
        self._serving = asyncio.create_task(service.serve(self.installation, self.chats))
        await self.until(self._is_leading)
        for chat in chats:
            await chat.connected()

    async def stop(self):
        if self._serving:
            self._serving.cancel()
            with suppress(asyncio.CancelledError):
                await self._serving
        await self._closing.aclose()
        self.installation = self._serving = None

    async def ended(self):
        """Wait for the server to end by itself, and raise what ended it."""
        serving, self._serving = self._serving, None
        await asyncio.wait_for(serving, 30)

    async def restart(self, *chats):
        await self.stop()
        await self.start(*chats)

    def jump(self, to=None, **span):
        """Move the clock to an instant, or by a span."""
        self._clock.move_to(datetime.fromisoformat(to).astimezone(UTC) if to else datetime.now(UTC) + timedelta(**span))
        if self.installation:
            # The leader would notice the jump within half a second. This is the only time that a test wakes it.
            self.installation.wakeups.tick()

    async def live(self, to=None, **span):
        """Move the clock, and wait until all that falls due is done and sent."""
        self.jump(to, **span)
        await self.settled()

    async def settled(self):
        await self.until(lambda: self.installation.db.read(_is_idle, self.chats.names))

    async def until(self, condition):
        pause = 0.004
        async with asyncio.timeout(60):
            while not (value := await condition()):
                if self._serving and self._serving.done():
                    self._serving.result()
                # Each look costs queries, which on a busy machine would hold up what it waits for.
                await asyncio.sleep(pause := min(pause * 1.25, 0.1))
        return value

    async def reaches(self, name, *statuses):
        """Wait until a schedule's runs, oldest first, have these statuses."""

        async def has_them():
            return await self.statuses(name) == list(statuses)

        await self.until(has_them)

    async def add(self, text=None, **options):
        schedule = (await Add(options=Options.of({"text": text, **options})).perform(await self.operator())).schedule
        return ScheduleRecord.of(schedule).model_dump()

    async def do(self, verb, name, *details):
        asker = await self.operator()
        return await getattr(actions, verb)(asker, await asker.find(name, even_removed=True), *details)

    async def edit(self, name, /, **options):
        asker = await self.operator()
        return await editing.edit(asker, await asker.find(name, even_removed=True), Options.of(options), sentences)

    async def run(self, name, *instructions):
        await self.do("run", name, *instructions)
        await self.settled()
        return (await self.history(name))[-1]

    async def show(self, name):
        return ScheduleRecord.of(await (await self.operator()).find(name)).model_dump()

    async def listed(self):
        return [ScheduleRecord.of(schedule).model_dump() for schedule in await queries.listed(await self.operator())]

    async def history(self, name=None):
        """Oldest first."""
        asker = await self.operator()
        entries = await latest(asker, name and await asker.find(name, even_removed=True), 10_000)
        return [RunRecord.of(*entry).model_dump() for entry in reversed(entries)]

    async def trace(self, name):
        asker = await self.operator()
        return (await trace.trace(asker, await trace.run_number(asker, name))).model_dump()

    async def usage(self):
        return (await usage.usage(await self.operator())).model_dump()

    async def statuses(self, name=None):
        return [run["status"] for run in await self.history(name)]

    async def type(self, text):
        """In the terminal."""
        await self.operator()
        reply = await Dispatcher(self.installation).say(Origin("terminal", "terminal"), Typed(text))
        return plain_text(reply.card.blocks)

    async def _is_leading(self):
        return not await health.clock_warning(self.installation)


def _is_idle(db, platforms):
    now = datetime.now(UTC)
    if runs.still_running(db):
        return False
    due_at = claims.next_due_at(db)
    unsent = [at for address, at in deliveries.heads(db) if address.partition(":")[0] in platforms and at <= now]
    is_busy = runs.any_moving(db, None) or approvals.in_state(db, "approved", "executing")
    is_busy = is_busy or approvals.running_out(db, now, now + waiting.REMIND_BEFORE) or findings.due(db, now)
    return not ((due_at and due_at <= now) or unsent or is_busy)


@dataclass
class Ended:
    code: int
    out: str
    err: str


class Command:
    """The `duly` command, in processes of its own."""

    def __init__(self, folder, python=()):
        """With `python`, a command that is waited for starts through that, unless it has settings for Python itself."""
        self._folder, self._python, self._started = folder, python, []

    async def __call__(self, *arguments, typed="", **variables):
        pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
        python = () if any(name.startswith("PYTHON") for name in variables) else self._python
        process = await asyncio.create_subprocess_exec(*python, DULY, *arguments, env=os.environ | variables, **pipes)
        self._started.append(process)
        out, err = (text.decode() for text in await process.communicate(typed.encode()))
        assert "Traceback" not in out + err, err
        return Ended(process.returncode, out, err)

    async def json(self, *arguments, **variables):
        ended = await self(*arguments, "--json", **variables)
        assert ended.out, ended.err
        return json.loads(ended.out)

    async def serve(self, until="Keeping time"):
        return await self._fork("serve", until)

    async def worker(self):
        return await self._fork("worker", "Ready for runs")

    async def _fork(self, subcommand, until):
        pid_file = self._folder / f"process-{len(self._started)}.pid"
        process = await self.start(*self._python, DULY, subcommand, until=until, FORKED_PID_FILE=str(pid_file))
        if self._python:
            # Signals go to the fork. The process that stands for it ends when it does.
            process.pid = int(pid_file.read_text())
            process.send_signal = lambda number: process.returncode is None and os.kill(process.pid, number)
            process.terminate, process.kill = (partial(process.send_signal, each) for each in (SIGTERM, SIGKILL))
        return process

    async def start(self, *command, until="", **variables):
        path = self._folder / f"process-{len(self._started)}.log"
        with path.open("w") as log:
            process = await asyncio.create_subprocess_exec(
                *command, stdout=log, stderr=STDOUT, env=os.environ | variables
            )
        self._started.append(process)
        process.log = path.read_text
        await eventually(lambda: until in process.log(), 40)
        return process

    async def freeze(self, process):
        """Stop it between two writes: in the middle of one, it would hold up all others for half a minute."""
        with closing(open_database(load_settings())) as database:
            while True:
                process.send_signal(signal.SIGSTOP)
                written = asyncio.create_task(database.write(lambda db: None))
                if (await asyncio.wait([written], timeout=1))[0]:
                    return
                process.send_signal(signal.SIGCONT)
                await written

    async def close(self):
        for process in self._started:
            await kill(process)


class Gated:
    """A command that goes on until it is let through."""

    def __init__(self, folder):
        folder.mkdir()
        self._begun, self.gate = folder / "begun", folder / "gate"
        self.command = f"touch {self._begun}; until [ -e {self.gate} ]; do sleep 0.02; done; rm {self.gate}; echo done"

    async def begun(self):
        await eventually(self._begun.exists, 40)
        self._begun.unlink()


async def history(cli, *statuses):
    """Wait until the runs have these statuses, and nothing is still being sent."""
    async with asyncio.timeout(60):
        while True:
            runs = await cli.json("history")
            sent = all(each["status"] == "sent" for run in runs for each in run["deliveries"])
            if sent and [run["status"] for run in runs] == list(statuses):
                return runs
            await asyncio.sleep(0.2)


async def kill(process):
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()


def is_alive(pid):
    """A process that has ended but was not collected does not count."""
    with os.popen(f"ps -o stat= -p {int(pid)}") as state:
        return state.read().strip()[:1] not in ("", "Z")


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


async def schedule(chat, request, *, by, where=None, **details):
    """Type a request in a chat, and confirm it."""
    preview = await chat.command(request, by=by, where=where, **details)
    assert "Confirm" in preview.buttons, preview.text
    confirmed = await chat.press("Confirm", on=preview, by=by)
    assert "Scheduled" in confirmed.text, confirmed.text
    return confirmed


def card_for(chat, where):
    """The latest card of approvals or questions in a chat or a person's direct messages."""
    return next(message for message in reversed(chat.messages(where)) if "Open until" in message.text)
