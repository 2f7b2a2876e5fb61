"""Send email through DULY_SMTP_URL."""

import re
from collections.abc import Sequence
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from urllib.parse import parse_qs, unquote, urlsplit

import aiosmtplib

from scheduler.model.platform import Broken, Gone, Rejected, TryLater, Uncertain

MAILBOX = re.compile(r"[\w.+'-]+@(?:[\w-]+\.)+[a-z][\w-]+", re.IGNORECASE | re.ASCII)


def letter(smtp_url: str, to: Sequence[str], subject: str, text: str, tag: str | None = None) -> EmailMessage:
    """Two with the same `tag` have the same Message-ID, so a mailbox can tell a repeat."""
    server, message = urlsplit(smtp_url), EmailMessage()
    message["From"], message["To"] = parse_qs(server.query.replace("+", "%2B"))["from"][0], ", ".join(to)
    message["Subject"], message["Date"] = " ".join(subject.split()), formatdate()
    message["Message-ID"] = f"<{tag}@{server.hostname}>" if tag else make_msgid(domain=server.hostname)
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text)
    return message


async def send(smtp_url: str, message: EmailMessage) -> list[str]:
    """Make one attempt. Returns the recipients that the server refused, if it took others."""
    server = urlsplit(smtp_url)
    try:
        refused, _ = await aiosmtplib.send(
            message,
            hostname=server.hostname,
            port=server.port,
            username=server.username and unquote(server.username),
            password=server.password and unquote(server.password),
            use_tls=server.scheme == "smtps",
            # A password is never sent in the clear.
            start_tls=True if server.password and server.scheme == "smtp" else None,
        )
    except aiosmtplib.SMTPConnectError:
        raise TryLater("I can't reach the mail server. If this lasts, check DULY_SMTP_URL.") from None
    except (aiosmtplib.SMTPServerDisconnected, aiosmtplib.SMTPTimeoutError):
        raise Uncertain("The mail server did not answer.") from None
    except aiosmtplib.SMTPRecipientsRefused as error:
        first = error.recipients[0]
        kind = TryLater if first.code < 500 else Gone
        raise kind(f"The mail server refused {first.recipient} ({first.code} {first.message}).") from None
    except aiosmtplib.SMTPResponseException as error:
        said = f"The mail server answered {error.code} {error.message}."
        if error.code < 500:
            raise TryLater(said) from None
        if isinstance(error, aiosmtplib.SMTPDataError):
            raise Rejected(said) from None
        raise Broken(f"{said} Check DULY_SMTP_URL.") from None
    except (aiosmtplib.SMTPException, OSError) as error:
        raise Broken(f"I can't use the mail server: {str(error).rstrip('.')}. Check DULY_SMTP_URL.") from None
    return list(refused)
