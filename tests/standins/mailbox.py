"""A real SMTP server on loopback, and what it has taken."""

import asyncio
from contextlib import asynccontextmanager
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP


class Mailbox:
    def __init__(self):
        self.url, self.letters, self.recipients = None, [], []
        self.refusals = []
        """Its next answers to a recipient."""
        self.hang_ups = 0
        """After how many of the next letters it hangs up, without saying that it has taken them."""

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if self.refusals:
            return self.refusals.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.letters.append(message_from_bytes(envelope.content, policy=policy.default))
        self.recipients += envelope.rcpt_tos
        if self.hang_ups:
            self.hang_ups -= 1
            server.transport.abort()
        return "250 OK"


@asynccontextmanager
async def mail_server():
    mailbox = Mailbox()
    async with await asyncio.get_running_loop().create_server(
        lambda: SMTP(mailbox, hostname="mail"), "127.0.0.1", 0
    ) as server:
        mailbox.url = f"smtp://127.0.0.1:{server.sockets[0].getsockname()[1]}?from=duly@example.com"
        yield mailbox
