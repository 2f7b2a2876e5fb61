"""These verbs take schedules and records out of duly, and bring schedules in."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from bot.cards import Card, text_card
from bot.chat import Reply
from bot.commands.background import now_or_later
from bot.commands.context import Asker
from bot.commands.exchange import files, importing
from bot.commands.results import File
from bot.commands.schedules.records import ScheduleRecord
from bot.commands.verb import Flag, Verb
from bot.markup import code
from scheduler.base.errors import Refusal, Unfit
from scheduler.schedules.importing import Imported

MOST_IN_CHAT = 10_000
LARGEST_IN_CHAT, LARGEST_IN_SHELL = 2_000_000, 100_000_000


class Export(Verb[File]):
    """Get a file of your schedules, or of the history, the audit record or the calendar.

    The schedules are JSON whose keys are the options of `add`. History and audit are CSV, or JSON with --json.
    """

    word, topic, usage = "export", "you", "[history|audit|calendar] [NAME]"

    what: str = ""
    as_json: bool = False

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(what=words)

    async def run(self, asker: Asker) -> File:
        words = f"{self.what} json" if self.what and self.as_json else self.what
        return File(*await files.file_for(asker, words, None if asker.has_shell else MOST_IN_CHAT))

    async def answer(self, asker: Asker) -> Reply:
        file = await self.perform(asker)
        limit = f" It has the latest {MOST_IN_CHAT:,} at most." if file.name.startswith(("history", "audit")) else ""

        async def write() -> Reply:
            card = text_card(f"Here is {file.name}, for you alone.{limit}")
            return Reply(
                Card(card.blocks, files={file.name: "".join([each async for each in file.pieces])}), private=True
            )

        return await now_or_later(asker, f"export {self.what}".strip(), write)


class Import(Verb[Imported]):
    """Make the schedules of an export: all, or none.

    In chat, attach it or paste it. In the shell, FILE is an export or a crontab, or - for standard input.
    """

    word, topic, usage, cli_usage = "import", "you", "[skipping]", "FILE"

    text: str
    skip_unsupported: Annotated[bool, Flag(), Field(description="Import the rest anyway.")] = False
    tz: Annotated[str | None, Flag(), Field(description="A crontab's zone, if not this machine's.")] = None
    to: Annotated[list[str] | None, Flag(), Field(description="Where a crontab's alerts go, if not to the admins.")] = (
        None
    )
    as_json: bool = False

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        rest = re.sub(r"(?i)^skipping\b", "", words).strip()
        text = rest.strip("`").removeprefix("json").strip()
        if asker.attachment and re.fullmatch(r"(?i)(?:this|these)?\W*", rest):
            if asker.attachment.size > LARGEST_IN_CHAT:
                raise Refusal(
                    "That file is larger than 2 MB. Split it, or ask the operator to run `duly import` on it."
                )
            text = _text_of(await asker.attachment.fetch(), "That file")
        elif not (text.startswith("[") and text.endswith("]")):
            raise Unfit(
                "Send me an export as a file, in a direct message that says `import`. Or paste it after that word."
            )
        return cls(text=text, skip_unsupported=rest != words)

    @classmethod
    async def read_arguments(cls, asker: Asker, arguments: list[str]) -> Verb[Any]:
        if len(arguments) != 1:
            raise Refusal("Give one file, or - for standard input: duly import FILE")
        return cls(text=_read(arguments[0]))

    async def run(self, asker: Asker) -> Imported:
        return await importing.import_all(
            asker, self.text, skip_unsupported=self.skip_unsupported, tz=self.tz, to=self.to or ()
        )

    def card(self, asker: Asker, result: Imported) -> Reply:
        if asker.has_shell:
            return Reply(Card([code("\n".join([*result.verdicts, result.summary]))]))
        return Reply(text_card("\n".join(result.verdicts) or "It was empty.", title=result.summary), private=True)

    def record(self, asker: Asker, result: Imported) -> list[ScheduleRecord]:
        return [ScheduleRecord.of(schedule) for schedule in result.made]

    def warnings(self, result: Imported) -> list[str]:
        return result.faults if self.as_json else []


def _read(name: str) -> str:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as stream:
            content = stream.read(LARGEST_IN_SHELL + 1)
    except OSError as error:
        raise Refusal(f"I can't read {name}: {error.strerror}.") from None
    if len(content) > LARGEST_IN_SHELL:
        raise Refusal(f"{name} is larger than 100 MB. Split it.")
    return _text_of(content, name)


def _text_of(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeError:
        raise Refusal(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
