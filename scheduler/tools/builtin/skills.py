"""A skill is a folder with a SKILL.md. The agent sees what each is for, and loads one when it needs it."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import yaml

from scheduler.base.errors import Refusal
from scheduler.model.tool import Arguments, Tool, ToolError, object_schema
from scheduler.tools.builtin.setting import Setting
from scheduler.tools.files import text_of


def tools(setting: Setting) -> Sequence[Tool]:
    if not setting.agent.skills:
        return []
    root = setting.attempt.duly.settings.home / Path(setting.agent.skills).expanduser()
    folders = {file.parent.name: file.parent.resolve() for file in sorted(root.glob("*/SKILL.md"))}
    if not folders:
        raise Refusal(f"The agent has no skills: {setting.agent.skills} holds no folder with a SKILL.md.")

    def read(name: str, file: str) -> str:
        path = (folders[name] / file).resolve()
        if not path.is_relative_to(folders[name]) or not path.is_file():
            raise ToolError(f"The skill {name} has no file {file}.")
        return text_of(path)

    async def load(arguments: Arguments) -> str:
        return await asyncio.to_thread(read, arguments["name"], arguments.get("file") or "SKILL.md")

    listing = "".join(f"\n- {name}: {_purpose(folder / 'SKILL.md')}" for name, folder in folders.items())
    names = {"type": "string", "enum": list(folders)}
    schema = object_schema(optional=["file"], name=names, file="Another file that the skill refers to.")
    return [
        Tool(
            "load_skill",
            f"Load a skill's instructions before a task that it covers:{listing}",
            schema,
            load,
            "read",
            False,
        )
    ]


def _purpose(path: Path) -> str:
    """Return the description in a skill's front matter, or else its first words."""
    text = text_of(path).lstrip()
    try:
        return str(next(yaml.safe_load_all(text))["description"]).strip()[:1024]
    except (yaml.YAMLError, StopIteration, KeyError, TypeError):
        return " ".join(text[:300].replace("---", "").split())
