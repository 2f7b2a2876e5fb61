"""Chat with the operator, with buttons shown as numbered choices."""

import asyncio
import sys
import threading
from contextlib import suppress
from typing import NamedTuple
from uuid import uuid4

from bot.cards import Button, Card, text_card
from bot.chat import Answer, Desk, Origin, Prompt, Reply, Spoken, Typed
from bot.markup import code
from bot.notice_cards import card_for
from bot.plain_platform import PlainPlatform
from bot.terminal.screen import harmless, show
from scheduler.model.address import TERMINAL
from scheduler.model.notices import Notice
from scheduler.model.platform import Envelope

GREETING = "Say when and what, such as: in 5 seconds say hello\nType help for more, or quit."

_HERE = Origin(TERMINAL, TERMINAL)


class _Choice(NamedTuple):
    button: Button
    subject: str | None
    """This is the subject of its card, whose next showing takes its place."""
    is_current: bool = True


class Terminal(PlainPlatform):
    def __init__(self) -> None:
        self._choices: list[_Choice] = []
        self._prompt: Prompt | None = None
        self._interactive = sys.stdin.isatty()
        self.reached_end = False
        """The input ran out, as a pipe does, and nobody said quit."""

    def greet(self) -> None:
        self._show(text_card(GREETING, title="duly"))

    async def listen(self, desk: Desk) -> None:
        lines = _lines()
        while (line := await lines.get()) is not None:
            if not self._interactive:
                print(f"> {harmless(line)}")
            if line.lower() in ("quit", "exit"):
                return
            await self._take(desk, line)
        self.reached_end = not self._interactive

    async def _take(self, desk: Desk, line: str) -> None:
        prompt, self._prompt = self._prompt, None
        answer: Answer | None
        if prompt and (line or prompt.optional):
            answer = await desk.press(_HERE, prompt.action, line)
        elif not line:
            self._invite_input()
            return
        elif len(actions := self._chosen(line)) > 1:
            answer = Reply(text_card(f"Several cards offer {line}. Type its number."))
        elif actions:
            answer = await desk.press(_HERE, actions.pop())
            if isinstance(answer, Reply) and answer.replaces:
                self._choices.clear()
        else:
            is_command, typed = line.startswith("/schedule"), Typed(line.removeprefix("/schedule"))
            answer = await (desk.say(_HERE, typed) if is_command else desk.hear(_HERE, typed, Spoken()))
        if not isinstance(answer, Prompt | Reply):
            return
        if isinstance(answer, Prompt):
            self._prompt = answer
            # On one line, as the answer must be.
            initial = " ".join(each.strip() for each in answer.initial.splitlines())
            self._show(text_card(f"{answer.question}\n{initial}".strip()))
            return
        if answer.card.buttons:
            self._choices.clear()
        self._show(answer.card)

    def _chosen(self, line: str) -> set[str]:
        current = ((number, choice.button) for number, choice in enumerate(self._choices, 1) if choice.is_current)
        return {
            button.action for number, button in current if line.casefold() in (str(number), button.label.casefold())
        }

    def _show(self, card: Card, subject: str | None = None) -> None:
        """A card that arrives unasked gets new numbers, so that a choice being typed keeps its meaning."""
        if self._interactive:
            print("\r", end="")
        show([*card.blocks, *map(code, card.files.values())])
        if subject:
            self._choices = [
                each._replace(is_current=False) if each.subject == subject else each for each in self._choices
            ]
        if card.buttons:
            numbered = enumerate(card.buttons, len(self._choices) + 1)
            print(harmless("  ".join(f"[{number}] {button.label}" for number, button in numbered)))
            self._choices += (_Choice(button, subject) for button in card.buttons)
        print(flush=True)
        self._invite_input()

    def _invite_input(self) -> None:
        if self._interactive:
            print("> ", end="", flush=True)

    async def send(self, envelope: Envelope) -> str:
        notice = Notice.from_json(envelope.part)
        self._show(card_for(notice), notice.subject)
        return uuid4().hex

    async def update(self, envelope: Envelope, message_id: str) -> None:
        await self.send(envelope)


def _lines() -> asyncio.Queue[str | None]:
    """Queue the lines of input, then None. A daemon thread reads them, so that it can't hold up the exit."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str | None]()

    def read() -> None:
        # A reader of its own: Python aborts at exit if a thread is blocked inside sys.stdin.
        with suppress(RuntimeError), open(0, encoding="utf-8-sig", errors="replace", closefd=False) as stdin:
            for line in stdin:
                loop.call_soon_threadsafe(lines.put_nowait, line.strip())
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    return lines
