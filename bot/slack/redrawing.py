"""Keeps open forms up to date with what is entered in them, though each key that is typed is another change."""

import asyncio
from dataclasses import replace

from aiolimiter import AsyncLimiter

from bot.chat import Desk, Form
from bot.slack import forms
from bot.slack.api import Api, Json
from scheduler.model.platform import TryLater

_BURST, _BURST_SECONDS = 20, 15
"""With the burst, this is the 100 updates a minute that Slack promises to take from a whole workspace."""


class Redrawer:
    def __init__(self, desk: Desk, api: Api) -> None:
        self._desk, self._api = desk, api
        self._latest: dict[str, Json] = {}
        self._pace = AsyncLimiter(_BURST, _BURST_SECONDS)

    async def redraw(self, user: str, view: Json) -> None:
        """One at a time for each form, and only its latest state."""
        is_busy, self._latest[view["id"]] = view["id"] in self._latest, view
        if is_busy:
            return
        try:
            drawn = None
            while self._latest[view["id"]] is not drawn:
                await self._pace.acquire()
                try:
                    await self._draw(user, drawn := self._latest[view["id"]])
                except TryLater as busy:
                    if busy.seconds is None:
                        raise
                    # Otherwise the preview would go on showing a timing that the controls no longer give.
                    drawn = None
                    await asyncio.sleep(busy.seconds)
        finally:
            del self._latest[view["id"]]

    async def _draw(self, user: str, view: Json) -> None:
        opened, action, values = forms.entered(view)
        scene = replace(opened, user=user)
        if isinstance(form := await self._desk.refresh(scene.origin, action, values), Form):
            await self._api.write("views.update", repeatable=True, view_id=view["id"], view=forms.modal(form, scene))
