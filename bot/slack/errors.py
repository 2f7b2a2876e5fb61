"""Sort whatever the SDK raises into the kinds of `PlatformError`, and say how to mend it."""

from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import ClientConnectorError, ConnectionTimeoutError
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from scheduler.model.platform import Broken, Gone, PlatformError, Rejected, TryLater, Uncertain

# These are the bot scopes that duly needs, and what for. `manifest.yml` asks for exactly these.
SCOPES = {
    "app_mentions:read": "hear when it is mentioned",
    "channels:history": "read public channels",
    "channels:read": "check who is in a public channel",
    "chat:write": "post messages",
    "commands": "take the slash command",
    "files:read": "import an export that is sent to it",
    "files:write": "send a long result as a file",
    "groups:history": "read private channels",
    "groups:read": "check who is in a private channel",
    "im:history": "read direct messages to duly",
    "im:write": "start direct messages",
    "users:read": "look up names and time zones",
}


def advice(scope: str) -> str:
    return (
        f"The Slack app lacks the {scope} scope, which it needs to {SCOPES[scope]}. "
        "Add it under OAuth & Permissions at api.slack.com/apps, then reinstall the app."
    )


BOT_TOKEN, APP_TOKEN = "SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"
MENDING = {
    BOT_TOKEN: "set it to the Bot User OAuth Token (xoxb-…) under OAuth & Permissions at api.slack.com/apps",
    APP_TOKEN: "set it to an app-level token (xapp-…) with the connections:write scope, "
    "made under Basic Information at api.slack.com/apps",
}

_BAD_TOKEN = {
    "account_inactive",
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
}
_BUSY = {"ratelimited", "rate_limited"}
_PASSING = {
    "external_channel_migrating",
    "fetch_members_failed",
    "message_limit_exceeded",
    "org_login_required",
    "request_timeout",
    "service_unavailable",
    "team_added_to_org",
}
_HALF_DONE = {"fatal_error", "internal_error", "update_failed"}
_NO_REPLIES = {"cannot_reply_to_message", "restricted_action_non_threadable_channel", "restricted_action_thread_locked"}
_RESTRICTED = "its settings don't allow that. Ask one of Slack's admins to let {bot} in."
_CLOSED = {
    "app_access_restricted": _RESTRICTED,
    "channel_not_found": "it is private and I'm not a member, or it no longer exists. Type /invite {bot} there.",
    "ekm_access_denied": _RESTRICTED,
    "is_archived": "it is archived. Unarchive it, or choose another channel.",
    "messages_tab_disabled": "the app's Messages tab is off. Turn it on under App Home at api.slack.com/apps.",
    "missing_scope": "I only work in channels and in my own direct messages. Choose one of those.",
    "not_in_channel": "I'm not a member. Type /invite {bot} there.",
    "restricted_action": _RESTRICTED,
    "thread_not_found": "it has no such thread.",
    "user_disabled": "the account is deactivated.",
    "user_not_found": "the account does not exist.",
    "user_not_visible": "Slack hides that account from me.",
}


class ThreadClosed(Rejected):
    """The thread takes no replies, though its channel may take messages."""


class Closed(Gone):
    """Slack says that a place is closed. A caller that knows the place can say it better, with `explain`."""

    def __init__(self, code: str) -> None:
        self.code = code
        super().__init__(self.explain("use that conversation"))

    def explain(self, attempt: str, bot: str = "@duly") -> str:
        return f"I can't {attempt}: {_CLOSED[self.code].format(bot=bot)}"


def wrong_token(setting: str) -> Broken:
    return Broken(f"Slack does not accept {setting}: {MENDING[setting]}.")


@contextmanager
def translated(*, repeatable: bool, token: str = BOT_TOKEN) -> Iterator[None]:
    """A call with an unknown outcome is `TryLater` if it is safe to repeat, and otherwise `Uncertain`."""
    doubt = (TryLater if repeatable else Uncertain)("Slack did not answer properly. Try again in a moment.")
    # No cause is kept: the SDK's exceptions hold the request, and with it the token.
    try:
        yield
    except (ClientConnectorError, ConnectionTimeoutError):
        raise TryLater("I can't reach Slack. Try again in a moment.") from None
    except SlackApiError as error:
        raise _refusal(error.response, token) or doubt from None
    except Exception:
        raise doubt from None


def _refusal(response: object, token: str) -> PlatformError | None:
    if not isinstance(response, AsyncSlackResponse) or not isinstance(response.data, dict):
        return None
    code = str(response.data.get("error", ""))
    if response.status_code == 429 or code in _BUSY:
        wait = str(response.headers.get("Retry-After", ""))
        return TryLater("Slack asks me to slow down. Try again shortly.", seconds=int(wait) if wait.isdigit() else 30)
    if code in _PASSING:
        return TryLater(f"Slack is unavailable ({code}). Try again in a moment.")
    if response.status_code >= 500 or code in _HALF_DONE or not code:
        return None
    if code == "accesslimited":
        return TryLater("Slack limits calls from this network. Ask one of Slack's admins to allow it.")
    if code in _NO_REPLIES:
        return ThreadClosed(f"Slack takes no replies in that thread ({code}).")
    if code in _BAD_TOKEN or (code == "missing_scope" and token == APP_TOKEN):
        return wrong_token(token)
    if code == "missing_scope":
        needed, provided = (set(response.data.get(key, "").split(",")) for key in ("needed", "provided"))
        # A scope that duly never asks for, such as that of group DMs, closes one place and breaks nothing.
        if lacking := (needed & SCOPES.keys()) - provided:
            return Broken(advice(min(lacking)))
    reason = "restricted_action" if code.startswith("restricted_action") else code
    return Closed(reason) if reason in _CLOSED else Rejected(f"Slack refused the request ({code}).")
