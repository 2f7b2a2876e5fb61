"""Show a form as a modal, and redraw it as its live fields change."""

import asyncio
import json
from dataclasses import asdict, replace

from aiolimiter import AsyncLimiter

from bot.chat import Desk, Field, Form
from bot.markup.pages import utf16_length
from bot.slack.addresses import Scene
from bot.slack.api import Api, Json
from bot.slack.blockkit import label
from bot.slack.modals import INPUT_LENGTH, LABEL_LENGTH, TITLE_LENGTH
from scheduler.model.platform import TryLater

CALLBACK_ID = "form"

_MOST_OPTIONS = 100
_OPTION_LENGTH = 75
_TEXT_LENGTH = 3000
_ELEMENTS = {"choice": "static_select", "choices": "checkboxes", "time": "timepicker", "date": "datepicker"}


def modal(form: Form, scene: Scene) -> Json:
    blocks = [_block(field) for field in form.fields]
    after_live = max((index + 1 for index, field in enumerate(form.fields) if field.live), default=0)
    blocks.insert(after_live, {"type": "section", "text": label(form.preview, _TEXT_LENGTH)})
    return {
        "type": "modal",
        "callback_id": CALLBACK_ID,
        "private_metadata": json.dumps({"action": form.action, "scene": asdict(scene)}),
        "title": label(form.title, TITLE_LENGTH),
        "submit": label("Preview", TITLE_LENGTH),
        "blocks": blocks,
    }


def entered(view: Json) -> tuple[Scene, str, dict[str, str]]:
    """Return the form's scene, its action and its values."""
    carried = json.loads(view["private_metadata"])
    values = {key: _value(inputs[key]) for key, inputs in view["state"]["values"].items()}
    return Scene(**carried["scene"]), carried["action"], values


def _block(field: Field) -> Json:
    if utf16_length(field.value) > INPUT_LENGTH:
        text = f"{field.label}: this is too long for a form, and stays as it is. Change it with `edit`, in words."
        return {"type": "section", "text": label(text, _TEXT_LENGTH)}
    return {
        "type": "input",
        "block_id": field.key,
        "label": label(field.label, LABEL_LENGTH),
        "element": {"type": _ELEMENTS.get(field.kind, "plain_text_input"), "action_id": field.key, **_details(field)},
        "optional": field.kind not in ("choice", "time"),
        "dispatch_action": field.live,
        **({"hint": label(field.hint, LABEL_LENGTH)} if field.hint else {}),
    }


def _details(field: Field) -> Json:
    shown = list(field.choices.items())[:_MOST_OPTIONS]
    options = [{"text": label(text, _OPTION_LENGTH), "value": value} for value, text in shown]
    chosen = [option for option in options if option["value"] in field.value.split(",")]
    details: Json
    match field.kind:
        case "choice":
            details = {"options": options, "initial_option": next(iter(chosen), None)}
        case "choices":
            details = {"options": options, "initial_options": chosen}
        case "time" | "date":
            details = {f"initial_{field.kind}": field.value}
        case _:
            on_typing = field.live and {"trigger_actions_on": ["on_character_entered"]}
            details = {
                "initial_value": field.value,
                "multiline": field.kind == "text",
                "dispatch_action_config": on_typing,
            }
    return {key: value for key, value in details.items() if value}


def _value(state: Json) -> str:
    chosen = state.get("selected_options") or filter(None, [state.get("selected_option")])
    plain = state.get("value") or state.get("selected_time") or state.get("selected_date")
    return plain or ",".join(option["value"] for option in chosen)


_BURST, _BURST_SECONDS = 20, 15
"""With the burst, this is the 100 updates a minute that Slack promises to take from a whole workspace."""


class Redrawer:
    """This keeps open forms up to date, though each key that is typed is another change."""

    def __init__(self, desk: Desk, api: Api) -> None:
        self._desk, self._api = desk, api
        self._latest: dict[str, Json] = {}
        self._pace = AsyncLimiter(_BURST, _BURST_SECONDS)

    async def redraw(self, user: str, view: Json) -> None:
        """Redraw each form one request at a time, and only in its latest state."""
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
        opened, action, values = entered(view)
        scene = replace(opened, user=user)
        if isinstance(form := await self._desk.refresh(scene.origin, action, values), Form):
            await self._api.write("views.update", repeatable=True, view_id=view["id"], view=modal(form, scene))
