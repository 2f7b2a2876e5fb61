"""What a test does to Slack: act as a person, change the workspace, or make it fail."""

import secrets

from tests.standins.loopback import eventually
from tests.standins.slack.api import MANIFEST, SENDS, WebApi
from tests.standins.slack.interaction import Interactions
from tests.standins.slack.message import Home
from tests.standins.slack.sockets import Sockets
from tests.standins.slack.workspace import APP_ID, APP_TOKEN, BOT, BOT_TOKEN, TEAM_ID, Workspace


class SlackServer(Workspace):
    """The app is installed from `manifest.yml`: it has those scopes and gets those events, and no others."""

    def __init__(self, *, paced):
        super().__init__()
        self.url = None
        self.down = False
        self.retry_after = 1
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.used_scopes = set()
        self.calls = []
        self.uploads = {}
        self.interactions = Interactions()
        self.api = WebApi(self, paced)
        self.sockets = Sockets(self)

    @property
    def env(self):
        return {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN, "DULY_SLACK_API_URL": f"{self.url}/api/"}

    async def connected(self):
        await eventually(lambda: self.sockets.open)

    async def command(self, text, *, by, where=None, escaped=False):
        """With `escaped`, the text is already as Slack would send it."""
        interaction = await self._begin(by, self.channels[where or by])
        payload = {
            "command": MANIFEST["features"]["slash_commands"][0]["command"],
            "text": text if escaped else self.escape(text, names=True),
            "team_id": TEAM_ID,
            "user_id": self.users[by]["id"],
            "user_name": by,
            "channel_id": interaction.channel.id,
            "channel_name": interaction.channel.name,
            "response_url": self._response_url(interaction),
        }
        self.used_scopes.add("commands")
        return await self._ask("slash_commands", interaction, payload)

    def handle(self, person):
        return f"@{person}"

    async def tell(self, text, *, by, where=None, reply_to=None, file=None):
        """Write a message, and wait for no answer. A `file` is its bytes, or the address of an external one."""
        channel, thread = (
            (reply_to.channel, reply_to.thread or reply_to.id) if reply_to else (self.channels[where or by], None)
        )
        message = self.store(channel, {"text": self.escape(text, names=False)}, author=by, thread=thread)
        event = {"user": self.users[by]["id"], "channel": channel.id, "ts": message.id, **message.body}
        event |= {"thread_ts": thread} if thread else {}
        if reply_to and not reply_to.thread and reply_to.author == BOT:
            event["parent_user_id"] = self.users[BOT]["id"]
        event |= {"subtype": "file_share", "files": [self._shared(file)]} if file else {}
        await self.connected()
        await self.event("message", channel_type=channel.kind.removesuffix("s"), **event)
        if channel.kind != "im" and f"@{BOT}" in text:
            self.used_scopes.add("app_mentions:read")
            await self.event("app_mention", **event)
        return message

    async def say(self, text, *, by, where=None, reply_to=None, file=None):
        """Write a message, by default to the bot in its DM, and return the answer."""
        interaction = await self._begin(by, reply_to.channel if reply_to else self.channels[where or by])
        await self.tell(text, by=by, where=where, reply_to=reply_to, file=file)
        return await eventually(lambda: interaction.answer)

    async def open_home(self, *, by):
        interaction = await self._begin(by, self.channels[by])
        await self.event("app_home_opened", user=self.users[by]["id"], channel=interaction.channel.id, tab="home")
        return await eventually(lambda: interaction.answer)

    async def enter(self, label, value, *, into):
        """Change one field of a modal, and wait for it to be redrawn if it asks for that."""
        block, before = into.enter(label, value), into.view
        if block["dispatch_action"]:
            payload = {**self._interactive("block_actions", into.opener.person), "view": into.to_json()}
            payload |= {"container": {"type": "view"}, "actions": [{"action_id": block["element"]["action_id"]}]}
            await self.sockets.deliver("interactive", {**payload, "api_app_id": APP_ID, "trigger_id": "unused"})
            await eventually(lambda: into.view is not before)

    async def submit(self, modal):
        for block in modal.inputs:
            assert block.get("optional") or modal.values[block["label"]["text"]], (
                "Slack submits no empty required input"
            )
        interaction = await self._begin(modal.opener.person, modal.opener.channel, modal.opener.card)
        interaction.aside = modal.opener.aside
        payload = {
            **self._interactive("view_submission", interaction.person),
            "view": modal.to_json(),
            "response_urls": [],
        }
        return await self._ask("interactive", interaction, payload)

    async def press(self, label, *, on, by, aside=False):
        """With `aside`, a change to the pressed card does not count as the answer."""
        assert label in on.ever_offered, f"No {label} button under: {on.text}"
        assert on.viewer in (None, by), f"{by} cannot see {on.viewer}'s ephemeral card"
        interaction = await self._begin(by, on.channel, on)
        interaction.aside = aside
        if isinstance(on, Home):
            in_home = {"container": {"type": "view"}, "view": on.view, "actions": [on.ever_offered[label]]}
            return await self._ask("interactive", interaction, {**self._interactive("block_actions", by), **in_home})
        container = {"message_ts": on.id, "channel_id": on.channel.id, "is_ephemeral": bool(on.viewer)}
        payload = {
            **self._interactive("block_actions", by),
            "container": {"type": "message", **container, **({"thread_ts": on.thread} if on.thread else {})},
            "channel": {"id": on.channel.id, "name": on.channel.name},
            "actions": [{"block_id": "b1", **on.ever_offered[label]}],
            "response_url": self._response_url(interaction),
            **({} if on.viewer else {"message": {"type": "message", "ts": on.id, **on.body}}),
        }
        return await self._ask("interactive", interaction, payload)

    async def answer(self, text, *, to, by):
        assert by == to.opener.person, f"{by} cannot see {to.opener.person}'s modal"
        to.enter(to.input["label"]["text"], text)
        return await self.submit(to)

    async def event(self, kind, *, times=1, **fields):
        """Send an event, again and again if `times` says so. It is lost if no bot listens."""
        subscription = f"message.{fields['channel_type']}s".replace("ims", "im") if kind == "message" else kind
        if not self.sockets.open or subscription not in MANIFEST["settings"]["event_subscriptions"]["bot_events"]:
            return
        payload = {"type": "event_callback", "team_id": TEAM_ID, "event_id": f"Ev{secrets.token_hex(6)}"}
        for attempt in range(times):
            await self.sockets.deliver(
                "events_api", {**payload, "event": {"type": kind, **fields}}, retry_attempt=attempt
            )

    async def deactivate(self, person):
        self.users[person]["deleted"] = True
        await self.event("user_change", user=self.users[person])

    async def leave(self, person, place):
        self.channels[place].members.remove(person)
        await self.event("member_left_channel", user=self.users[person]["id"], channel=self.channels[place].id)

    async def disconnect(self, reason=None):
        await self.sockets.close(reason)

    def fail_next_send(self, kind, times=1):
        """store_then_drop, store_then_stall, drop, 429, 500, reject, or one of Slack's error codes."""
        self.api.faults += [(SENDS, kind)] * times

    def fail_next(self, method, kind, times=1):
        """As `fail_next_send`, for any method or for `response_url`."""
        self.api.faults += [((method,), kind)] * times

    def _shared(self, file):
        if isinstance(file, str):
            return {"is_external": True, "size": 0, "url_private": file}
        self.uploads[file_id := f"F{len(self.uploads):06}"] = {"content": file}
        return {"is_external": False, "size": len(file), "url_private": f"{self.url}/files/{file_id}"}

    async def _begin(self, person, channel, card=None):
        await self.connected()
        return self.interactions.begin(person, channel, card)

    async def _ask(self, kind, interaction, payload):
        await self.sockets.deliver(kind, {**payload, "api_app_id": APP_ID, "trigger_id": interaction.id})
        return await eventually(lambda: interaction.answer)

    def _interactive(self, kind, person):
        user = self.users[person]
        return {"type": kind, "team": {"id": TEAM_ID}, "user": {key: user[key] for key in ("id", "name", "team_id")}}

    def _response_url(self, interaction):
        return f"{self.url}/respond/{interaction.id}"
