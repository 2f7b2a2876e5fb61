"""Take the lead for good, beside a terminal, for one pass, or for one run."""

import asyncio
import logging
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from sqlalchemy.exc import OperationalError

from bot.chat import Chat
from bot.cli.wiring import Chats
from bot.commands.dispatch import Dispatcher
from bot.terminal.chat import Terminal
from scheduler.base.loading import load
from scheduler.base.loops import LOOK_EVERY, Faults, first_of, in_background, until
from scheduler.base.moments import now
from scheduler.core.installation import Installation
from scheduler.delivery.outbox import Outbox
from scheduler.jobs.execute import execute
from scheduler.leader import upkeep
from scheduler.leader.leader import GRACE, Leader, executing_under_lease, lead_or_stand_by, leading
from scheduler.leader.runner import SingleRun
from scheduler.model.address import TERMINAL
from scheduler.model.platform import Broken
from storage.database import LostLeadership
from storage.execution import runs
from storage.tables import OPERATOR_ID

log = logging.getLogger(__name__)

STARTING_SECONDS = 30
LISTEN_AGAIN_SECONDS = 60
SENDING_SECONDS = 5
SINGLE_RUNS_LEAD_FOR = 1.0
"""A command that waits for a run takes the lead again and again, for this many seconds at a time."""
PIPE_LINGERS = timedelta(minutes=1)


async def serve(duly: Installation, chats: Chats, *, needs_a_chat: bool = True) -> None:
    connected = chats.all()

    async def lead(leader: Leader) -> None:
        chores = (
            upkeep.keep_pruning(duly),
            upkeep.keep_noting_outages(duly, lambda: {name: it.presence.down_since for name, it in connected.items()}),
            upkeep.every(upkeep.PING_EVERY, upkeep.ping, duly),
        )
        await leader.serve(_listen(leader, connected.values(), needs_a_chat), _serve_http(duly), *chores)

    await lead_or_stand_by(duly, chats.names, lead)


async def chat(duly: Installation, chats: Chats) -> None:
    terminal = Terminal()
    duly = replace(duly, find_platform=lambda name: terminal if name == TERMINAL else chats.get(name))
    # The terminal reads its own rows, whoever leads.
    outbox = Outbox(duly, [TERMINAL])

    async def caught_up() -> None:
        while not await outbox.is_idle(0):
            await asyncio.sleep(0.01)

    async def converse() -> None:
        began_at = now()
        terminal.greet()
        await caught_up()
        await terminal.listen(Dispatcher(duly))
        while terminal.reached_end and await duly.db.read(
            runs.any_imminent, OPERATOR_ID, began_at, now() + PIPE_LINGERS
        ):
            await asyncio.sleep(LOOK_EVERY / 5)
        await caught_up()

    try:
        await first_of(converse(), duly.wakeups.keep_calling(outbox.look), serve(duly, chats, needs_a_chat=False))
    finally:
        await outbox.queues.stop(GRACE)


async def run_due(duly: Installation, chats: Chats) -> bool:
    """Make one pass, or return False if another process leads, and so does this already."""

    async def ping_if_it_lasts() -> None:
        await asyncio.sleep(upkeep.PING_EVERY)
        await upkeep.every(upkeep.PING_EVERY, upkeep.ping, duly)

    async with leading(duly, chats.names, patience=SINGLE_RUNS_LEAD_FOR) as leader:
        if leader:
            await first_of(leader.run_due(), ping_if_it_lasts(), upkeep.keep_pruning(duly))
            await upkeep.prune_if_due(duly)
            await upkeep.ping(duly)
    return leader is not None


async def finished(duly: Installation, chats: Chats, schedule_id: str, run_id: int) -> None:
    """Wait until a run ends or needs a person. With no leader, or if it dies, see to this schedule alone."""
    faults, outbox = Faults(OperationalError), Outbox(duly, chats.names, schedule_id)

    async def lead_once() -> bool:
        with suppress(LostLeadership), faults.logged():
            async with leading(duly, chats.names, single_run) as leader:
                if leader:
                    await leader.start_single_run()
                    return True
        return False

    async def is_over() -> bool:
        return not (leased_runs.is_busy or await duly.db.read(runs.is_under_way, run_id))

    async def see_it_end() -> None:
        async with in_background(until(is_over)) as ending:
            while not ending.done():
                await lead_once()
                await asyncio.wait([ending], timeout=2 * LOOK_EVERY)
            ending.result()

    async def see_it_sent() -> None:
        """Wait for the result to be sent.

        Whoever leads now may be seeing to a single run too, and send only its result.
        """
        give_up_at = time.monotonic() + SENDING_SECONDS
        while not (await lead_once() or await outbox.is_idle(0)) and time.monotonic() < give_up_at:
            await asyncio.sleep(LOOK_EVERY / 10)

    async with executing_under_lease(duly, execute) as leased_runs:
        single_run = SingleRun(schedule_id, run_id, leased_runs)
        while True:
            await see_it_end()
            await see_it_sent()
            # An earlier run of the schedule may have been ready to go on.
            if not leased_runs.is_busy:
                return


async def _listen(leader: Leader, chats: Collection[Chat], needs_a_chat: bool) -> None:
    """One platform's bad token stops no other. If none works from the start, there is no point in going on."""
    began, broken = time.monotonic(), dict[Chat, str]()

    async def listen(chat: Chat) -> None:
        desk = Dispatcher(leader.duly, leader.tenure)
        chat.presence.down()
        while True:
            try:
                await chat.listen(desk)
            except Broken as error:
                chat.presence.down()
                told, broken[chat] = broken.get(chat), str(error)
                if needs_a_chat and len(broken) == len(chats) and time.monotonic() - began < STARTING_SECONDS:
                    raise
                if told != str(error):
                    log.error("%s", error)
            # A platform, or a proxy on the way, can refuse a good token for a while.
            await asyncio.sleep(LISTEN_AGAIN_SECONDS)

    await first_of(_forever(), *map(listen, chats))


async def _serve_http(duly: Installation) -> None:
    if duly.settings.http:
        await load("bot.web.server")
        from bot.web import server

        await server.serve(duly, *duly.settings.http)
    await _forever()


async def _forever() -> None:
    await asyncio.Event().wait()
