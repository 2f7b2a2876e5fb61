"""Send an email through DULY_SMTP_URL."""

from collections.abc import Sequence

from scheduler.model.platform import PlatformError, Uncertain
from scheduler.model.tool import Arguments, OutcomeUnknown, Tool, ToolError, object_schema
from scheduler.network import smtp
from scheduler.tools.builtin.setting import Setting

_SCHEMA = object_schema(
    to={"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": 50},
    subject={"type": "string", "maxLength": 300},
    body="Plain text.",
)


def tools(setting: Setting) -> Sequence[Tool]:
    duly = setting.attempt.duly
    if not (url := duly.settings.smtp_url):
        return []

    async def send(arguments: Arguments) -> str:
        if wrong := [address for address in arguments["to"] if not smtp.MAILBOX.fullmatch(address)]:
            raise ToolError(f"{wrong[0]!r} is not a plain email address.")
        subject, body = duly.mask.result(arguments["subject"]), duly.mask.result(arguments["body"])
        message = smtp.letter(url, arguments["to"], subject, body)
        try:
            refused = await smtp.send(url, message)
        except Uncertain as error:
            raise OutcomeUnknown(str(error)) from None
        except PlatformError as error:
            raise ToolError(f"Not sent: {error}") from None
        return f"Sent, except to {', '.join(refused)}, which the server refused." if refused else "Sent."

    return [Tool("send_email", "Send an email.", _SCHEMA, send, effect="write")]
