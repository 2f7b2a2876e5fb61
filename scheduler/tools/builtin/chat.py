"""Read and post in the chats that the schedule names."""

import asyncio
from collections.abc import Sequence

from scheduler.model.address import Address
from scheduler.model.notices import Posted
from scheduler.model.tool import Arguments, Tool, ToolError, object_schema
from scheduler.tools.builtin.setting import Setting
from scheduler.tools.links import Links


def readers(platform: str, setting: Setting) -> Sequence[Tool]:
    attempt = setting.attempt
    channels = {label: at for label, at in attempt.plan.channels.items() if Address(at).platform == platform}
    if not channels:
        return []
    return attempt.duly.platform(platform).readers(setting.owner.platform_account, channels, attempt.period)


def posters(setting: Setting) -> Sequence[Tool]:
    attempt, owner = setting.attempt, setting.owner
    duly, schedule = attempt.duly, attempt.schedule
    places = {"owner": owner.account, **attempt.plan.channels}

    async def post(arguments: Arguments) -> str:
        if not (address := places.get(arguments["to"])):
            raise ToolError(f"I can post only to: {', '.join(places)}.")
        if address != owner.account:
            await duly.platform(address).inspect(address, owner.platform_account)
        links = await Links.stored(attempt)
        text = await asyncio.to_thread(lambda: links.in_markdown(duly.mask.result(arguments["text"])))
        notice = Posted(schedule_id=schedule.id, schedule_name=schedule.name, text=text)
        await duly.write(lambda tx: tx.send(notice, [address], run_id=attempt.run.id))
        return f"On its way to {arguments['to']}."

    schema = object_schema(to={"type": "string", "enum": list(places)}, text={"type": "string", "minLength": 1})
    description = "Post a message in Markdown, apart from your report. The report itself is delivered without this."
    return [Tool("post_message", description, schema, post, effect="write", open_world=False)]
