"""The bot scopes that duly needs, and what for. `manifest.yml` asks for exactly these."""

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
