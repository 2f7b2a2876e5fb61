"""Sort the SDK's errors into the kinds of `PlatformError`, and say what to tell a person."""

from datetime import timedelta

import httpx
from telegram.error import BadRequest, ChatMigrated, Conflict, Forbidden, InvalidToken, RetryAfter

from bot.telegram.addresses import address_of
from scheduler.model.platform import Broken, Gone, Moved, PlatformError, Rejected, TryLater, Uncertain

WRONG_TOKEN = "Telegram does not accept TELEGRAM_BOT_TOKEN: set it to the token that @BotFather gives for your bot."
WEBHOOK_SET = (
    "Telegram sends this bot's messages to a webhook, so I get none. "
    "Remove it with the Bot API's deleteWebhook, or give me a bot of my own."
)
_OTHER_POLLER = "Another program is reading this Telegram bot's messages. Stop it, or give me a bot of my own."

_NEVER_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.UnsupportedProtocol)
_CLOSED_CHAT = ("chat not found", "peer_id_invalid", "chat was deactivated", "channel_private")
_CLOSED_TOPIC = ("thread not found", "topic_closed", "topic_deleted")
_MUTED = ("rights to send text", "no rights to send", "need administrator", "chat_write_forbidden", "chat_restricted")


class Contested(TryLater):
    """Something else takes this bot's updates."""


class Unchanged(Rejected):
    """An edit would change nothing."""


def classify(error: Exception, *, chat: int | None, repeatable: bool) -> PlatformError:
    match error:
        case InvalidToken():
            return Broken(WRONG_TOKEN)
        case RetryAfter(retry_after=wait):
            seconds = wait.total_seconds() if isinstance(wait, timedelta) else wait
            return TryLater("Telegram asked me to slow down.", seconds=seconds)
        case Conflict():
            return Contested(WEBHOOK_SET if "webhook" in error.message.lower() else _OTHER_POLLER)
        case ChatMigrated() if chat:
            return Moved(address_of(chat), address_of(error.new_chat_id))
        case Forbidden() if chat:
            return _shut_out(chat)
        case BadRequest() | Forbidden():
            return _refusal(error.message, chat)
    if isinstance(error.__cause__, _NEVER_CONNECTED):
        return TryLater("I can't reach Telegram at the moment.")
    if repeatable:
        return TryLater("Telegram is not answering properly at the moment.")
    return Uncertain("Telegram did not confirm the message, so it may not have arrived.")


def _refusal(description: str, chat: int | None) -> PlatformError:
    def says(*phrases: str) -> bool:
        return any(phrase in description.lower() for phrase in phrases)

    if chat and says(*_CLOSED_CHAT):
        return _shut_out(chat)
    if chat and says(*_CLOSED_TOPIC):
        return Gone(f"That topic of {address_of(chat)} is closed or deleted. Reopen it, or choose another place.")
    if chat and says(*_MUTED):
        return muted(address_of(chat))
    kind = Unchanged if says("message is not modified") else Rejected
    return kind(f"Telegram refused it: {description}.")


def muted(label: str) -> Gone:
    return Gone(f"I'm not allowed to post in {label}. Ask one of its admins to let me send messages.")


def _shut_out(chat: int) -> Gone:
    if chat > 0:
        return Gone(f"I can't write to {address_of(chat)} until they open my chat in Telegram and press Start.")
    return Gone(f"I can't post in {address_of(chat)}: I'm not a member. Add me to that chat, then try again.")
