"""Show the desk's answer to the person who asked."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from telegram import ForceReply, User

from bot.cards import Card
from bot.chat import Answer, Form, Origin, Prompt
from bot.markup import Block, Span
from bot.telegram import posting
from bot.telegram.addresses import Target, address_of
from bot.telegram.api import Api
from bot.telegram.pace import Pace
from bot.telegram.parts import Post, as_answer, as_repeat, plainer, posts_for
from bot.telegram.prompts import Asked, prompt_posts
from scheduler.model.platform import Gone, Passing, Rejected, TryLater, Uncertain

_RETRIES = 6
"""With back-off, they take a minute."""


@dataclass(frozen=True)
class Asker:
    user: User
    target: Target
    message: int
    """This is what they wrote, or the card that they pressed."""

    @property
    def origin(self) -> Origin:
        return Origin(
            address_of(self.user.id),
            self.target.address,
            self.user.full_name,
            f"@{self.user.username}" if self.user.username else "",
        )


class Answers:
    def __init__(self, api: Api, pace: Pace, retry_seconds: float) -> None:
        self._api = api
        self._pace = pace
        self._retry_seconds = retry_seconds

    async def show(self, asker: Asker, answer: Answer, *, card: int | None = None) -> None:
        """`card` is the message whose button this goes back to."""
        assert not isinstance(answer, Form)
        if isinstance(answer, Prompt):
            await self._ask(asker, answer, card or asker.message)
        elif answer.private and not asker.target.is_private:
            await self._tell_privately(asker, answer.card)
        elif answer.replaces and card == asker.message:
            await self._replace(asker, answer.card)
        else:
            if answer.replaces and card:
                # After a prompt the card has scrolled up, where an edit would go unseen.
                await self._retire(asker.target.chat, card)
            await self.tell(asker.target, answer.card, reply_to=asker.message)

    async def tell(self, target: Target, card: Card, *, reply_to: int | None = None) -> None:
        await self._send(target, await asyncio.to_thread(posts_for, card), reply_to)

    async def _ask(self, asker: Asker, prompt: Prompt, card: int) -> None:
        link = Asked(prompt.action, prompt.optional, card).link(await self._api.link())
        in_group = not asker.target.is_private
        *posts, last = prompt_posts(prompt, link, mention=asker.user if in_group else None)
        await self._send(asker.target, posts, None)
        box = ForceReply(selective=in_group, input_field_placeholder=prompt.title or None)
        await self._retry(partial(posting.send, self._api, asker.target, reply_to=asker.message, force_reply=box), last)

    async def _tell_privately(self, asker: Asker, card: Card) -> None:
        chat = Span("our private chat", link=await self._api.link())
        try:
            await self.tell(Target(asker.user.id), card)
            pointer = (Span("I've answered in "), chat, Span("."))
        except Gone:
            pointer = (Span("That answer is for you alone. Open "), chat, Span(", press Start, and ask me again."))
        await self.tell(asker.target, Card([Block(pointer)]), reply_to=asker.message)

    async def _replace(self, asker: Asker, card: Card) -> None:
        target = asker.target
        first, *rest = await asyncio.to_thread(posts_for, card)
        try:
            await self._retry(partial(posting.edit, self._api, target.chat, asker.message), _marked(first, target))
        except Rejected:
            await self._retire(target.chat, asker.message)
            rest.insert(0, first)
        await self._send(target, rest, asker.message)

    async def _retire(self, chat: int, card: int) -> None:
        with suppress(Rejected, TryLater):
            await self._api.call(lambda bot: bot.edit_message_reply_markup(chat, card), chat=chat)

    async def _send(self, target: Target, posts: Sequence[Post], reply_to: int | None) -> None:
        for index, post in enumerate(posts):
            # A person is waiting, so the first message does not queue behind results.
            if index:
                await self._pace.wait(target, urgent=True)
            try:
                await self._retry(partial(posting.send, self._api, target, reply_to=reply_to), _marked(post, target))
            except Rejected:
                if not (plain := plainer(post)):
                    raise
                await self._send(target, plain, reply_to)
            reply_to = None

    async def _retry(self, attempt: Callable[[Post], Awaitable[object]], post: Post) -> object:
        sent = post
        for retries in range(_RETRIES):
            try:
                return await attempt(sent)
            except Passing as fault:
                sent = as_repeat(post) if isinstance(fault, Uncertain) else sent
                await asyncio.sleep(fault.seconds or self._retry_seconds * 2**retries)
        return await attempt(sent)


def _marked(post: Post, target: Target) -> Post:
    # In a private chat every message is for the bot, so no mark is needed.
    return post if target.is_private else as_answer(post)
