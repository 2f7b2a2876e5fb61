"""Send each notice as one email."""

import asyncio
from datetime import datetime
from email.message import EmailMessage

from aiolimiter import AsyncLimiter

from bot.markup import paragraph, plain_text
from bot.markup.html import to_html
from bot.notice_cards import card_for
from bot.pacing import FairQueue
from bot.plain_platform import PlainPlatform
from scheduler.model.address import Address
from scheduler.model.notices import Notice, Result
from scheduler.model.platform import Envelope
from scheduler.network import smtp

_SUBJECT_LENGTH = 150
_LETTERS_A_SECOND = 5
_MOST_CONNECTIONS = 3
"""Mail servers refuse a client that opens many at once."""
_REPEAT_LABEL = paragraph("Possible repeat: the mail server did not confirm this message the first time.", "italic")


class Mail(PlainPlatform):
    def __init__(self, smtp_url: str) -> None:
        self._url = smtp_url
        self._pace = FairQueue(AsyncLimiter(_LETTERS_A_SECOND, 1))
        self._connections = asyncio.Semaphore(_MOST_CONNECTIONS)
        self._turns_to_connect = FairQueue(self._connections)

    async def wait_turn(self, address: str, *, urgent: bool = False) -> None:
        await self._pace.take(urgent=urgent)

    async def send(self, envelope: Envelope, *, is_repeat: bool = False) -> str:
        await self._turns_to_connect.take(urgent=envelope.urgent)
        try:
            await smtp.send(self._url, await asyncio.to_thread(self._letter, envelope, is_repeat))
        finally:
            self._connections.release()
        return envelope.tag

    async def resend(self, envelope: Envelope, since: datetime) -> str:
        """A repeat has the same Message-ID, by which many mailboxes drop it."""
        return await self.send(envelope, is_repeat=True)

    def _letter(self, envelope: Envelope, is_repeat: bool) -> EmailMessage:
        notice = Notice.from_json(envelope.part)
        card = card_for(notice)
        text, is_typed = plain_text(card.blocks), isinstance(notice, Result) and notice.form == "typed"
        subject = (notice.schedule_name if is_typed else text.partition("\n")[0])[:_SUBJECT_LENGTH]
        blocks = [_REPEAT_LABEL, *card.blocks] if is_repeat else card.blocks
        to = [Address(envelope.address).local]
        message = smtp.letter(self._url, to, subject, plain_text(blocks), envelope.tag)
        message.add_alternative(f"<!doctype html>\n<html><body>\n{to_html(blocks)}\n</body></html>", subtype="html")
        for name, content in card.files.items():
            # As bytes, so that its line ends stay as they are.
            message.add_attachment(content.encode(), "application", "octet-stream", filename=name)
        return message
