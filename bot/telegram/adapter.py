"""Put Telegram's pieces together as a `Chat`."""

from collections.abc import Mapping, Sequence
from contextlib import aclosing
from datetime import datetime

from telegram import Bot

from bot.chat import Check, Desk, Presence
from bot.notice_cards import card_for
from bot.telegram import places, posting
from bot.telegram.addresses import Target
from bot.telegram.answers import Answers
from bot.telegram.api import Api
from bot.telegram.backlog import Backlog
from bot.telegram.faults import WEBHOOK_SET
from bot.telegram.inbox import Inbox
from bot.telegram.pace import Pace, Rate
from bot.telegram.parts import Post, as_repeat, plainer, posts_for
from bot.telegram.polling import Poller
from scheduler.model.notices import Notice
from scheduler.model.platform import Envelope, Part, Period, Place, PlatformError, Profile, Rejected, TryLater
from scheduler.model.tool import Tool


class Telegram:
    # With their bursts, these stay within 1 a second in a chat, 20 a minute in a group, and 30 a second in all.
    chat_rate = Rate(1, seconds=1)
    group_rate = Rate(5, seconds=20)
    overall_rate = Rate(2.75, seconds=0.1)

    timeout_seconds = 30.0
    retry_seconds = 1.0
    press_seconds = 2.0
    """A press may stay unacknowledged this long, in the hope of answering it with an alert."""
    store_after_seconds = 0.1
    """The next poll waits this long for the updates in hand. Those that take longer are stored."""

    def __init__(self, token: str, *, api_url: str | None = None) -> None:
        self.presence = Presence()
        self._api = Api(token, api_url, self.timeout_seconds)
        self._pace = Pace(chat=self.chat_rate, group=self.group_rate, overall=self.overall_rate)

    async def listen(self, desk: Desk) -> None:
        answers = Answers(self._api, self._pace, self.retry_seconds)
        inbox = Inbox(self._api, answers, desk, self.press_seconds)
        poller = Poller(self._api, self.presence, self.retry_seconds)
        source = f"telegram:{(await poller.connect()).id}"
        async with aclosing(Backlog(desk, source, inbox.handle, self.store_after_seconds)) as backlog:
            await backlog.resume()
            await poller.run(backlog.take, desk.tenure)

    async def invitation_link(self, code: str) -> str:
        return f"{await self._api.link()}?start={code}"

    async def diagnose(self) -> list[Check]:
        try:
            me = await self._api.call(Bot.get_me)
            webhook = await self._api.call(Bot.get_webhook_info)
        except TryLater as fault:
            return [Check(False, f"{fault} Check the network, and DULY_TELEGRAM_API_URL if you have set it.")]
        except PlatformError as fault:
            return [Check(False, str(fault))]
        return [
            Check(True, f"Telegram accepts the token of @{me.username}."),
            Check(False, WEBHOOK_SET) if webhook.url else Check(True, "No webhook takes the Telegram bot's messages."),
        ]

    async def close(self) -> None:
        await self._api.close()

    async def profile(self, account: str) -> Profile | None:
        return None

    async def inspect(self, address: str, account: str | None) -> Place:
        return await places.inspect(self._api, address, account)

    async def find_channel(self, name: str) -> str | None:
        return None

    def readers(self, account: str | None, channels: Mapping[str, str], period: Period) -> Sequence[Tool]:
        return ()

    def render(self, notice: Notice) -> list[Part]:
        return [post.to_part() for post in posts_for(card_for(notice))]

    def simplify(self, part: Part) -> list[Part]:
        return [post.to_part() for post in plainer(Post.from_part(part))]

    async def wait_turn(self, address: str, *, urgent: bool = False) -> None:
        await self._pace.wait(Target.parse(address), urgent=urgent)

    async def send(self, envelope: Envelope) -> str:
        return await self._post(envelope, Post.from_part(envelope.part))

    async def resend(self, envelope: Envelope, since: datetime) -> str:
        """A bot cannot read a chat back, so an unconfirmed message is sent again with a label."""
        return await self._post(envelope, as_repeat(Post.from_part(envelope.part)))

    async def update(self, envelope: Envelope, message_id: str) -> None:
        chat, number = map(int, message_id.split(":"))
        if chat != Target.parse(envelope.address).chat:
            raise Rejected("That message was left behind when its group became a supergroup.")
        await posting.edit(self._api, chat, number, Post.from_part(envelope.part))

    async def _post(self, envelope: Envelope, post: Post) -> str:
        target = Target.parse(envelope.address)
        chat, _, number = (envelope.reply_to or "").partition(":")
        # In the supergroup that a group has become, the same number is another message.
        reply_to = int(number) if chat == str(target.chat) and not envelope.first_id else None
        async with self._pace.sending(urgent=envelope.urgent):
            return target.id_of(await posting.send(self._api, target, post, reply_to=reply_to))
