"""Show a prompt as a modal. Slack's submit names no channel, so the modal carries its scene."""

import json
from dataclasses import asdict

from bot.chat import Prompt
from bot.markup.pages import utf16_length
from bot.slack.addresses import Scene
from bot.slack.api import Json
from bot.slack.blockkit import label

CALLBACK_ID = "prompt"

_FIELD = "answer"
TITLE_LENGTH = 24
LABEL_LENGTH = 2000
INPUT_LENGTH = 3000
_TOO_LONG = f"The present text is over Slack's limit of {INPUT_LENGTH:,} characters, so this box starts empty."


def modal(prompt: Prompt, scene: Scene) -> Json:
    element = {"type": "plain_text_input", "action_id": _FIELD, "multiline": True, "focus_on_load": True}
    question = label(prompt.question, LABEL_LENGTH)
    field = {"type": "input", "block_id": _FIELD, "label": question, "element": element, "optional": prompt.optional}
    if utf16_length(prompt.initial) > INPUT_LENGTH:
        field["hint"] = label(_TOO_LONG, LABEL_LENGTH)
    elif prompt.initial:
        element["initial_value"] = prompt.initial
    return {
        "type": "modal",
        "callback_id": CALLBACK_ID,
        "private_metadata": json.dumps({"action": prompt.action, "scene": asdict(scene)}),
        "title": label(prompt.title, TITLE_LENGTH),
        "submit": label("Submit", TITLE_LENGTH),
        "blocks": [field],
    }


def submitted(view: Json) -> tuple[Scene, str, str]:
    """Return the prompt's scene, its action and the text that was entered."""
    carried = json.loads(view["private_metadata"])
    return Scene(**carried["scene"]), carried["action"], view["state"]["values"][_FIELD][_FIELD].get("value") or ""
