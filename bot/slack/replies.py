"""Show one answer to the person who asked, by the first way that works."""

from contextlib import suppress

from bot.cards import text_card
from bot.chat import Form, Prompt, Reply
from bot.slack import forms, modals
from bot.slack.addresses import Scene, address_of
from bot.slack.api import Api, Json
from bot.slack.blockkit import NO_PREVIEWS, message
from bot.slack.pace import Pace
from bot.slack.parts import Page, files_of, pages_of, simplified
from bot.slack.posting import Poster
from scheduler.model.platform import PlatformError, Rejected

_RESPONSE_USES = 5
_NOT_OPENED = Reply(text_card("Slack didn't open the form. Try again."))


class Replier:
    def __init__(self, api: Api, poster: Poster, pace: Pace, scene: Scene) -> None:
        self._api, self._poster, self._pace, self._scene = api, poster, pace, scene
        self._responses = 0

    async def ask(self, asked: Prompt | Form, trigger_id: str) -> None:
        view = modals.modal(asked, self._scene) if isinstance(asked, Prompt) else forms.modal(asked, self._scene)
        try:
            await self._api.write("views.open", trigger_id=trigger_id, view=view)
        except PlatformError:
            await self.show(_NOT_OPENED)

    async def show(self, reply: Reply) -> None:
        scene, pages = self._scene, pages_of(reply.card)
        would_leak = reply.private and not (scene.ephemeral or scene.direct)
        if reply.replaces and scene.card and not would_leak:
            with suppress(PlatformError):
                await self._replace(scene.card, pages[0])
                del pages[0]
        for page in pages:
            await self._whisper(page)
        # A file can't be ephemeral.
        for page in files_of(reply.card):
            await self._write_directly(page)

    async def _replace(self, card: str, page: Page) -> None:
        if self._scene.ephemeral:
            await self._respond(page, replace_original=True)
        else:
            await self._poster.update(address_of(self._scene.channel), page, card)

    async def _whisper(self, page: Page) -> None:
        scene = self._scene
        with suppress(PlatformError):
            return await self._respond(page, replace_original=False)
        if scene.response_url or not scene.direct:
            with suppress(PlatformError):
                place: Json = {"channel": scene.channel, "user": scene.user, "thread_ts": scene.thread}
                await self._api.write("chat.postEphemeral", **place, **message(page))
                return None
        return await self._write_directly(page)

    async def _respond(self, page: Page, *, replace_original: bool) -> None:
        scene = self._scene
        if not scene.response_url or self._responses == _RESPONSE_USES:
            raise Rejected("There is no response URL left to use.")
        self._responses += 1
        thread = {"thread_ts": scene.thread} if scene.thread and not replace_original else {}
        manner = {"response_type": "ephemeral", "replace_original": replace_original, **thread}
        await self._api.respond(scene.response_url, {**message(page), **NO_PREVIEWS, **manner})

    async def _write_directly(self, page: Page) -> None:
        account = self._scene.origin.account
        thread = self._scene.thread if self._scene.direct and not self._scene.response_url else None
        await self._pace.wait_turn(account, urgent=True)
        try:
            await self._poster.post(account, page, thread=thread)
        except Rejected:
            if not (simpler := simplified(page)):
                raise
            for piece in simpler:
                await self._write_directly(piece)
