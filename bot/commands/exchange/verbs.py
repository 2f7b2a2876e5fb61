"""Export and import, in chat."""

import re

from bot.cards import Card, text_card
from bot.chat import Attachment, Reply
from bot.commands.background import now_or_later
from bot.commands.context import Asker, Unfit
from bot.commands.exchange import files, importing
from bot.commands.registry import verb
from scheduler.base.errors import Refusal

MOST_IN_CHAT = 10_000
LARGEST_FILE = 2_000_000


@verb("export", "you", "[history|audit|calendar] [NAME]", "a file of your schedules, or of one of these")
async def _export(asker: Asker, words: str) -> Reply:
    name, pieces = await files.file_for(asker, words, MOST_IN_CHAT)
    limit = f" It has the latest {MOST_IN_CHAT:,} at most." if name.startswith(("history", "audit")) else ""

    async def write() -> Reply:
        file = {name: "".join([piece async for piece in pieces])}
        return Reply(Card(text_card(f"Here is {name}, for you alone.{limit}").blocks, files=file), private=True)

    return await now_or_later(asker, f"export {words}".strip(), write)


@verb("import", "you", "[skipping]", "make the schedules of an export, attached or pasted")
async def _import(asker: Asker, words: str) -> Reply:
    rest = re.sub(r"(?i)^skipping\b", "", words).strip()
    text = rest.strip("`").removeprefix("json").strip()
    if asker.attachment and re.fullmatch(r"(?i)(?:this|these)?\W*", rest):
        text = await _text_of(asker.attachment)
    elif not (text.startswith("[") and text.endswith("]")):
        raise Unfit("Send me an export as a file, in a direct message that says `import`. Or paste it after that word.")
    imported = await importing.import_all(asker, text, skip_unsupported=rest != words)
    return Reply(text_card("\n".join(imported.verdicts) or "It was empty.", title=imported.summary), private=True)


async def _text_of(attachment: Attachment) -> str:
    if attachment.size > LARGEST_FILE:
        raise Refusal("That file is larger than 2 MB. Split it, or ask the operator to run `duly import` on it.")
    return importing.text_of(await attachment.fetch(), "That file")
