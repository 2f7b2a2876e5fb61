"""What a draft holds: a new schedule or an edit, from its first words to its Confirm."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict

from bot.commands.context import Asker
from bot.commands.drafts.validation import Proposal, compose, recompose
from scheduler.base.errors import Conflict, Refusal
from scheduler.base.moments import now
from scheduler.core.transaction import Transaction
from scheduler.model.options import Options
from storage.scheduling import drafts
from storage.tables import Draft

CLOSED = "That request was already confirmed, changed or cancelled. Use its newest card, or type it again."


class Wish(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    options: Options
    address: str | None
    typed: str = ""
    edits: str | None = None
    """The id of the schedule that it changes."""
    reworded: bool = False
    answer_at: str | None = None
    """It was said in passing, so it may be meant for an agent now. The answer would go here."""

    readings: list[str] = []
    awaits_zone: bool = False
    admins_asked: bool = False
    """The admins have been asked to allow its private addresses."""
    shown: dict[str, str] = {}
    """What its form began with."""
    entered: dict[str, str] = {}
    """What was submitted and refused, so that nobody has to type it again."""
    takes_over: dict[str, int] = {}
    """For an offer of schedules: each one's id, and its revision as it was shown."""
    offered_by: int | None = None

    def but(self, **options: object) -> "Wish":
        """Without what only its last question needed."""
        kept = {name: getattr(self, name) for name in ("address", "typed", "edits", "reworded", "answer_at")}
        return Wish(options=self.options.but(**options), **kept)

    def having(self, **values: Any) -> "Wish":
        return self.model_copy(update=values)

    async def proposal(self, asker: Asker, at: datetime) -> Proposal:
        if self.edits:
            return await recompose(asker, await asker.find(self.edits, "edit"), self.options, at)
        return await compose(asker, self.options, at)

    def add(self, tx: Transaction, person_id: int, at: datetime | None = None) -> str:
        return drafts.add(tx.db, person_id, self.model_dump_json(exclude_unset=True), at or tx.now)

    async def keep(self, asker: Asker, at: datetime | None = None) -> str:
        return await asker.duly.write_quietly(self.add, asker.actor.id, at or now())


@dataclass(frozen=True)
class Opened:
    id: str
    created_at: datetime
    wish: Wish
    asker: Asker
    """As they were when they typed it: a modal's answer comes from nowhere."""

    def close(self, tx: Transaction, *_: object) -> None:
        if not drafts.close(tx.db, self.id):
            raise Conflict(CLOSED)

    def rewrite(self, tx: Transaction, wish: Wish) -> None:
        """Only for what leaves its meaning as it was previewed."""
        tx.db.get_one(Draft, self.id).content = wish.model_dump_json(exclude_unset=True)


async def open_draft(asker: Asker, draft_id: str) -> Opened:
    draft = await asker.duly.db.read(drafts.get, draft_id, now())
    if draft is None:
        raise Refusal("That is more than a week old, and has expired. Ask for it again.")
    if draft.person_id != asker.actor.id:
        raise Refusal("Only the person who asked for this can answer it. Type a request of your own.")
    if draft.closed:
        raise Conflict(CLOSED)
    wish = Wish.model_validate_json(draft.content)
    return Opened(draft.id, draft.created_at, wish, replace(asker, address=wish.address))
