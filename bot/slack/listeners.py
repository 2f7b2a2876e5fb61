"""Bring what people do in Slack to the desk. Slack waits three seconds, so the work follows the acknowledgement."""

import asyncio
import json
import logging
import re
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult

from bot.cards import text_card
from bot.chat import Answer, Attachment, Desk, Form, Prompt, Reply, Spoken, Typed
from bot.slack import forms, modals
from bot.slack.addresses import Scene, address_of
from bot.slack.api import SILENT, Api, Json
from bot.slack.blockkit import home_view
from bot.slack.escapes import Decoder
from bot.slack.forms import Redrawer
from bot.slack.parts import Page, pages_of
from bot.slack.replies import Replier
from bot.slack.workspace import Workspace
from scheduler.model.platform import PlatformError
from storage.database import LostLeadership

log = logging.getLogger(__name__)

_OWN_MESSAGES = "D"
"""This stands for the channel of a person's direct messages with duly, which App Home does not name."""
EVENTS = (
    "app_home_opened",
    "app_mention",
    "channel_id_changed",
    "channel_left",
    "group_left",
    "member_left_channel",
    "message",
    "user_change",
)

_WRITTEN_BY_HAND = (None, "file_share", "thread_broadcast")
_FAULT = Reply(text_card("Something went wrong on my side. Try again, and tell an admin if it keeps happening."))
_CUT_OFF = Reply(text_card("I was cut off, so this may not have been done. Check in a moment, and try again if not."))
_LAST_WORD_SECONDS = 3

Handler = Callable[[Json], Coroutine[Any, Any, None]]


@dataclass(frozen=True)
class Listeners:
    desk: Desk
    api: Api
    replier: Callable[[Scene], Replier]
    tasks: asyncio.TaskGroup
    """Work in hand outlives a connection, and ends with `listen`."""
    redrawer: Redrawer

    def app(self, command: str) -> AsyncApp:
        app = AsyncApp(
            name="duly",
            client=self.api.client,
            authorize=_authorize,
            logger=SILENT,
            ignoring_self_events_enabled=False,
        )
        app.command(command)(self._listener(self._on_command))
        app.action(re.compile(".*"))(self._listener(self._on_press))
        for view in (modals, forms):
            app.view(view.CALLBACK_ID)(self._listener(self._on_submit))
        for event in EVENTS:
            app.event(event)(self._listener(self._on_event))
        return app

    def _listener(self, handle: Handler) -> Callable[..., Awaitable[None]]:
        async def listener(ack: AsyncAck, body: Json) -> None:
            await ack()
            self.tasks.create_task(_contained(handle, body))

        return listener

    async def _on_command(self, body: Json) -> None:
        scene = Scene(body["user_id"], body["channel_id"], body.get("channel_name", ""), body["response_url"])

        async def said() -> Answer:
            return await self.desk.say(scene.origin, await self._decoded(scene, body.get("text", "")))

        await self._answer(scene, said(), body.get("trigger_id", ""))

    async def _on_press(self, body: Json) -> None:
        card, user = body["container"], body["user"]["id"]
        if card["type"] != "view":
            scene = Scene(
                user=user,
                channel=card["channel_id"],
                channel_name=body.get("channel", {}).get("name", ""),
                response_url=body["response_url"],
                card=card["message_ts"],
                ephemeral=card.get("is_ephemeral", False),
                thread=card.get("thread_ts"),
            )
        elif body["view"]["type"] == "home":
            scene = Scene(user, _OWN_MESSAGES, home_page=int(body["view"]["private_metadata"]))
        else:
            return await self.redrawer.redraw(user, body["view"])
        name, _, page = (action := body["actions"][0]["value"]).partition(":")
        if name == "home":
            return await self._show_home(replace(scene, home_page=int(page)))
        return await self._answer(scene, self.desk.press(scene.origin, action), body["trigger_id"])

    async def _on_submit(self, body: Json) -> None:
        if body["view"]["callback_id"] == forms.CALLBACK_ID:
            opened, action, values = forms.entered(body["view"])
            text = json.dumps(values)
        else:
            opened, action, text = modals.submitted(body["view"])
        scene = replace(opened, user=body["user"]["id"])
        await self._answer(scene, self.desk.press(scene.origin, action, text), body["trigger_id"])

    async def _on_event(self, body: Json) -> None:
        event = body["event"]
        if event["type"] in ("message", "app_mention"):
            return await self._on_message(event)
        if event["type"] == "app_home_opened":
            return (
                await self._show_home(Scene(event["user"], _OWN_MESSAGES, home_page=0))
                if event.get("tab") == "home"
                else None
            )
        if not await self.desk.is_new(address_of(body["event_id"])):
            return None
        match event:
            case {"type": "channel_id_changed", "old_channel_id": old, "new_channel_id": new}:
                await self.desk.moved(address_of(old), address_of(new))
            case (
                {"type": "user_change", "user": {"id": user}}
                | {"type": "member_left_channel", "user": user}
                | {"type": "channel_left" | "group_left", "actor_id": user}
            ) if user:
                await self.desk.review(address_of(user))
        return None

    async def _on_message(self, event: Json) -> None:
        if (
            event.get("bot_id")
            or event.get("subtype") not in _WRITTEN_BY_HAND
            or event.get("edited")
            or "user" not in event
        ):
            return
        scene, me = Scene(event["user"], event["channel"], thread=event.get("thread_ts")), await self.api.identity()
        text, mentions = re.subn(rf"<@{me.user_id}(?:\|[^>]*)?>[:,]?", "", event.get("text", ""))

        async def heard() -> Answer | None:
            # A mention arrives twice, as two events, so it is the message that must be new.
            if not await self.desk.is_new(address_of(f"{scene.channel}:{event['ts']}")):
                return None
            spoken = Spoken(scene.thread, scene.thread or (None if scene.direct else event["ts"]), bool(mentions))
            typed = replace(await self._decoded(scene, text), attachment=self._attachment(event))
            return await self.desk.hear(scene.origin, typed, spoken)

        async def heard_in_thread(thread: str) -> Answer | None:
            return await heard() if await self.desk.follows(scene.origin.address, thread) else None

        if scene.direct or mentions:
            await self._answer(scene, heard())
        elif scene.thread and event.get("parent_user_id") == me.user_id:
            await self._answer(scene, heard_in_thread(scene.thread))
        elif scene.thread and await self.desk.follows(scene.origin.address, scene.thread):
            await self._answer(scene, heard())

    def _attachment(self, event: Json) -> Attachment | None:
        match event.get("files"):
            # The address of an external file is somebody else's, and must not be given the token.
            case [{"is_external": False, "size": size, "url_private": url}, *_]:
                return Attachment(size, partial(self.api.download, url))
        return None

    async def _decoded(self, scene: Scene, text: str) -> Typed:
        return await Decoder(Workspace(self.api), scene.origin.account).decode(text)

    async def _show_home(self, scene: Scene, answer: Page | None = None) -> None:
        page = scene.home_page or 0
        view = home_view(await self.desk.home(scene.origin, page), page, answer)
        await self.api.write("views.publish", repeatable=True, user_id=scene.user, view=view)

    async def _answer(self, scene: Scene, coming: Awaitable[Answer | None], trigger_id: str = "") -> None:
        replier = self.replier(scene)
        try:
            answer = await coming
        except (asyncio.CancelledError, LostLeadership):
            # Slack has had its acknowledgement, so it will neither repeat the request nor show an error.
            with suppress(PlatformError, TimeoutError):
                await asyncio.wait_for(replier.show(_CUT_OFF), _LAST_WORD_SECONDS)
            raise
        except Exception:
            with suppress(PlatformError):
                await replier.show(_FAULT)
            raise
        if isinstance(answer, Prompt | Form):
            await replier.ask(answer, trigger_id)
        elif answer and scene.home_page is not None and len(pages := pages_of(answer.card)) == 1:
            await self._show_home(scene, pages[0])
        elif answer:
            await replier.show(answer)


async def _authorize(team_id: str | None) -> AuthorizeResult:
    """This saves Bolt a call to Slack before its first acknowledgement, and keeps it out of OAuth mode."""
    return AuthorizeResult(enterprise_id=None, team_id=team_id)


async def _contained(handle: Handler, body: Json) -> None:
    """One request's fault must not end the others, or the connection."""
    try:
        await handle(body)
    except LostLeadership:
        log.warning("A request from Slack came after this duly had lost the lead.")
    except PlatformError as error:
        log.warning("A request from Slack went unanswered. %s", error)
    except Exception:
        log.exception("A request from Slack failed.")
