"""A draft is a new schedule or an edit that is stored while it waits for its Confirm."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from bot.commands.context import Asker
from bot.commands.language import sentences
from scheduler.base.errors import Conflict, Refusal
from scheduler.base.moments import now
from scheduler.core.transaction import Transaction
from scheduler.model.options import Options
from scheduler.schedules.validation import Checked, check_edit, check_new
from storage import tables
from storage.scheduling import drafts

CLOSED = "That request was already confirmed, changed or cancelled. Use its newest card, or type it again."


class Draft(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    id: str = Field(default="", exclude=True)
    created_at: datetime = Field(default_factory=now, exclude=True)
    """`open` takes `id` and `created_at` from the row."""

    options: Options
    address: str | None
    typed: str = ""
    edits: str | None = None
    """This is the id of the schedule that it changes."""
    reworded: bool = False
    answer_at: str | None = None
    """It was said in passing, so it may be meant for an agent now. The answer would go here."""

    readings: list[str] = []
    awaits_zone: bool = False
    admins_asked: bool = False
    """The admins have been asked to allow its private addresses."""
    shown: dict[str, str] = {}
    """Its form began with these values."""
    entered: dict[str, str] = {}
    """These values were submitted and refused. They are kept so that nobody has to type them again."""

    @staticmethod
    async def open(asker: Asker, draft_id: str) -> tuple[Asker, "Draft"]:
        """Return the asker in the chat where they typed it, as a form's answer comes from none, and their draft."""
        row = await asker.duly.db.read(drafts.get, draft_id, now())
        if row is None:
            raise Refusal("That is more than a week old, and has expired. Ask for it again.")
        if row.person_id != asker.actor.id:
            raise Refusal("Only the person who asked for this can answer it. Type a request of your own.")
        if row.closed:
            raise Conflict(CLOSED)
        draft = Draft.model_validate_json(row.content).having(id=row.id, created_at=row.created_at)
        return replace(asker, address=draft.address), draft

    def but(self, **options: object) -> "Draft":
        """Return a new draft with these options changed, and without what only the last question needed."""
        kept = {name: getattr(self, name) for name in ("address", "typed", "edits", "reworded", "answer_at")}
        return Draft(options=self.options.but(**options), **kept)

    def having(self, **values: Any) -> "Draft":
        return self.model_copy(update=values)

    async def check(self, asker: Asker, at: datetime) -> Checked:
        if self.edits:
            return await check_edit(asker, await asker.find(self.edits, "edit"), self.options, at, sentences)
        return await check_new(asker, self.options, at, sentences)

    def add(self, tx: Transaction, person_id: int, at: datetime | None = None) -> str:
        return drafts.add(tx.db, person_id, self.model_dump_json(exclude_unset=True), at or tx.now)

    async def keep(self, asker: Asker, at: datetime | None = None) -> str:
        """Store it in a new row, and return the id of that."""
        return await asker.duly.write_quietly(self.add, asker.actor.id, at or now())

    def rewrite(self, tx: Transaction, *_: object) -> None:
        """Store it over its own row. That is only for a change that leaves its meaning as it was previewed."""
        tx.db.get_one(tables.Draft, self.id).content = self.model_dump_json(exclude_unset=True)

    def close(self, tx: Transaction, *_: object) -> None:
        if not drafts.close(tx.db, self.id):
            raise Conflict(CLOSED)
