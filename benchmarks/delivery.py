"""Messages to 200 chats, all due at once. The stand-ins refuse a bot that is too fast, and that fails the benchmark."""

import asyncio
from typing import Any

from benchmarks import seeding
from benchmarks.rig import judge, scratch, time_of
from scheduler.model.plan import Plan
from tests.standins.slack import slack_server
from tests.standins.slack.message import id_of
from tests.standins.slack.workspace import BOT, Channel
from tests.standins.telegram import telegram_server, world

CHATS = 200
SLACK_ALLOWS = 5
"""A second. This is duly's assumption: Slack has a limit for a workspace, and gives no number for it."""
TELEGRAM_ALLOWS = 30


def slack_chats(slack: Any) -> list[str]:
    names = [f"room{number}" for number in range(CHATS)]
    slack.channels |= {name: Channel(id_of("C", name), name, [BOT]) for name in names}
    return names


def telegram_chats(telegram: Any) -> list[str]:
    bot = {world.BOT["id"]: {"status": "member"}}
    rooms = {f"room{number}": world.Room(1000 + number, "private", "Someone", bot) for number in range(CHATS)}
    telegram.world.named |= rooms
    telegram.world.rooms |= {room.id: room for room in rooms.values()}
    return list(rooms)


async def measure(platform: str, server: Any, add_chats: Any, each: int, allowed: float) -> None:
    async with server(paced=True) as chat, scratch(**chat.env) as (duly, home):
        places = add_chats(chat)

        def plan(number: int) -> Plan:
            place = places[number % CHATS]
            return seeding.message(number).but(destinations={chat.address(place): place})

        ids = await seeding.seed(CHATS * each, 0, plan, all_active=True)
        await seeding.hand_to_operator()
        await duly.serve()
        await seeding.bring_due(ids)
        await time_of(home, f"count(*) >= {len(ids)} FROM deliveries WHERE state = 'sent'", every=0.5)
        arrivals = sorted(message.at for place in places for message in chat.messages(place))
    # What the first seconds let through in a burst says nothing of the pace.
    paced = [at for at in arrivals if at > arrivals[0] + 2]
    rate = (len(paced) - 1) / (paced[-1] - paced[0])
    figure = f"{platform}: {len(arrivals)} of {len(ids)} arrived, at {rate:.1f} a second, with no 429"
    judge(figure, f"at least 90% of {allowed} a second", len(arrivals) == len(ids) and rate >= 0.9 * allowed)


def main() -> None:
    asyncio.run(measure("Telegram", telegram_server, telegram_chats, 3, TELEGRAM_ALLOWS))
    asyncio.run(measure("Slack", slack_server, slack_chats, 1, SLACK_ALLOWS))
