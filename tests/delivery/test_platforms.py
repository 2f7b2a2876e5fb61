"""A platform that duly has never heard of works from its spec alone, however its name sorts."""

import asyncio
import re
import subprocess
import sys

import pytest

from bot.chat import Origin, Presence, Typed
from bot.markup import plain_text
from bot.plain_platform import PlainPlatform
from scheduler.config.platforms import SPECS, PlatformSpec, is_account, is_mention, is_place
from scheduler.model.address import Address
from storage.access import people
from tests.standins.cast import ALICE

ACCOUNT = "aardvark:7"
HER = Origin(ACCOUNT, ACCOUNT, "Alice")


class Aardvark(PlainPlatform):
    """This chat lets anyone sign up, and its name sorts before Slack's."""

    def __init__(self):
        self.presence, self.sent, self._listening = Presence(), [], asyncio.Event()

    async def listen(self, desk):
        self.desk = desk
        self._listening.set()
        await asyncio.Future()

    async def connected(self):
        await self._listening.wait()

    async def close(self):
        pass

    async def invitation_link(self, code):
        return f"aardvark.test/?start={code}"

    async def send(self, envelope):
        self.sent.append((envelope.address, envelope.part.get("text")))
        return envelope.tag

    async def command(self, words):
        return plain_text((await self.desk.say(HER, Typed(words))).card.blocks)

    async def confirm(self, reply):
        return await self.desk.press(HER, reply.card.buttons[0].action)


@pytest.fixture
async def aardvark(monkeypatch, slack, duly):
    """Alice has linked her account there to the one that she has on Slack."""
    chat = Aardvark()
    spec = PlatformSpec(name="aardvark", make=lambda *_: chat, account=r"\d+", place=r"\d+")
    monkeypatch.setitem(SPECS, spec.name, spec)
    await duly.start(slack, chat)
    code = re.search(r"start=(\S+)", (await slack.command("link", by=ALICE)).text)[1]
    assert "Linked" in plain_text((await chat.confirm(await chat.desk.join(HER, code))).card.blocks)
    return chat


async def test_a_reminder_that_is_set_on_a_new_platform_arrives_there(aardvark, duly):
    await aardvark.confirm(await aardvark.desk.say(HER, Typed("daily at 9 remind me to stretch")))

    await duly.live(days=1)

    assert aardvark.sent == [(ACCOUNT, "stretch")]


async def test_leaving_slack_ends_the_access_of_a_linked_account_that_sorts_first(aardvark, slack):
    assert "No schedules yet" in await aardvark.command("list")

    slack.users[ALICE]["deleted"] = True

    assert "Only full members" in await aardvark.command("list")


async def test_unlinking_drops_the_linked_account_though_it_sorts_first(aardvark, slack, duly):
    alice = await duly.installation.db.read(people.with_account, ACCOUNT)
    own, linked = (account.address for account in alice.accounts)
    assert (Address(own).platform, linked) == ("slack", ACCOUNT)

    await slack.command("unlink", by=ALICE)

    assert await duly.installation.db.read(people.accounts, alice.id) == [own]
    assert "not let in" in await aardvark.command("list")


@pytest.mark.parametrize(
    ("address", "kinds"),
    [
        ("slack:U123", [is_account, is_place, is_mention]),
        ("slack:C123", [is_place]),
        ("slack:!here", [is_mention]),
        ("telegram:-100123/7", [is_place]),
        ("telegram:U123", []),
        ("email:alice@example.com", []),
        ("unknown:42", []),
        ("slack", []),
    ],
)
def test_each_platform_decides_what_its_addresses_look_like(address, kinds):
    assert [fits for fits in (is_account, is_place, is_mention) if fits(address)] == kinds


def test_the_specs_load_no_library_of_a_platform():
    program = "import sys, bot.slack, bot.telegram, bot.mail, bot.webhook; print(*sys.modules)"

    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()

    assert not {"slack_sdk", "slack_bolt", "telegram", "aiohttp", "aiosmtplib"} & set(loaded)
