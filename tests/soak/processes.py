"""`duly` processes on a make-believe machine, whose clock can jump and whose disk can fill."""

import asyncio
import ctypes
import multiprocessing
import os
import random
import resource
import sys
import threading
import time

import time_machine
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from bot.cli.main import main
from scheduler.runs import leases

# Each process is forked from one that has loaded the libraries, so that it is at work within moments of its start.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        __name__,
        "bot.cli.service",
        "bot.cli.serving",
        "bot.slack.adapter",
        "scheduler.leader.worker",
        "scheduler.jobs.agent",
    ]
    + [f"pydantic_ai.{module}" for module in ("models.openai", "providers.openai")]
    + ["openai.resources.chat", "mcp.client", "scheduler.mcp.connection", "scheduler.jobs.check"]
)
_FULL_AT = 32_768
"""Bytes. A short log fits, and a commit does not."""


class Machine(ctypes.Structure):
    """What all the processes share."""

    _fields_ = (("clock_offset", ctypes.c_double), ("is_full", ctypes.c_bool), ("loses_answers", ctypes.c_bool))


class Process:
    def __init__(self, arguments, log, machine):
        self.role, self._log, self.was_killed = arguments[0], log, False
        log.touch()
        self._process = _FORKS.Process(target=_run, args=(arguments, dict(os.environ), log, machine))
        self._process.start()

    @property
    def log(self):
        return self._log.read_text()

    @property
    def exit_code(self):
        return self._process.exitcode

    @property
    def leads(self):
        return self.log.count("Keeping time") and self.log.rfind("Keeping time") > self.log.rfind("lost the lead")

    async def ended(self):
        await asyncio.to_thread(self._process.join)

    async def kill(self):
        self.was_killed = self.exit_code is None
        self._process.kill()
        await self.ended()


class Processes:
    def __init__(self, folder):
        self.machine, self.all, self._folder = _FORKS.RawValue(Machine), [], folder

    def start(self, *arguments):
        self.all.append(process := Process(arguments, self._folder / f"{len(self.all)}.log", self.machine))
        return process

    def living(self, role):
        return [process for process in self.all if process.role == role and not process.was_killed]

    async def command(self, *arguments):
        process = self.start(*arguments)
        await process.ended()
        return process

    async def close(self):
        for process in self.all:
            if process.exit_code is None:
                await process.kill()


def _run(arguments, environment, log, machine):
    os.environ.clear()
    os.environ.update(environment)
    with log.open("a") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    began, offset = time.time() - time.monotonic(), machine.clock_offset
    clock = time_machine.travel(time.time() + offset).start()
    threading.Thread(target=_follow, args=(machine, clock, began, offset), daemon=True).start()
    _lose_answers(machine)
    # No leader here lasts ten seconds, so a killed worker's runs would sit out the soak.
    leases.LEASE_SECONDS, leases.OFFER_SECONDS = 1.5, 1
    sys.argv = ["duly", *arguments]
    main()


def _follow(machine, clock, began, offset):
    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    while True:
        if offset != machine.clock_offset:
            offset = machine.clock_offset
            clock.move_to(began + time.monotonic() + offset)
        resource.setrlimit(resource.RLIMIT_FSIZE, (_FULL_AT, unlimited[1]) if machine.is_full else unlimited)
        time.sleep(0.05)


def _lose_answers(machine):
    """The worst moment for a connection to break is too brief to hit by chance: after the commit, before its answer."""
    commit = Session.commit

    def commit_unheard(db):
        commit(db)
        if machine.loses_answers and random.random() < 0.2:
            raise OperationalError(None, None, ConnectionError("the answer to a commit was lost"))

    Session.commit = commit_unheard
