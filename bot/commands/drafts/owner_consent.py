"""Another person's change to what a schedule does, or where it goes, waits for its owner's Confirm."""

from bot.commands.context import Asker
from bot.commands.drafts.stored_drafts import Wish
from bot.commands.drafts.validation import recompose
from bot.commands.schedules import schedule_cards
from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.masking import secrets_in
from scheduler.base.moments import now
from scheduler.core import access, visibility
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.model.notices import Note
from scheduler.model.options import Options
from scheduler.schedules.validation import Checked
from storage.tables import Schedule


async def ask_owner(asker: Asker, schedule: Schedule, options: Options) -> str:
    duly, name = asker.duly, schedule.owner.name
    if visibility.is_withheld(schedule):
        raise NotAllowed(f"Only its owner, {name}, can change what {schedule.name} does or where it goes. Ask them.")
    try:
        owner = await access.as_of_now(duly, schedule.owner_id)
        proposal = await recompose(Asker(duly, owner, owner.account), schedule, options, now())
    except Refusal as refusal:
        raise Refusal(f"That needs the Confirm of its owner, {name}, who would be told: {refusal}") from None

    # The owner would confirm words that the card does not show them.
    if secrets_in(proposal.blueprint.plan.with_secrets) - secrets_in(lifecycle.read(schedule)[0].with_secrets):
        raise NotAllowed(f"Only its owner, {name}, can give {schedule.name} a new password or key. Ask them.")

    def send(tx: Transaction) -> None:
        draft_id = Wish(options=options, address=owner.account, edits=schedule.id).add(tx, owner.id)
        text = change_text(proposal, "It runs with your rights.")
        title = f"{asker.actor.name} proposes to change {schedule.name}"
        buttons = {"Confirm": f"confirm:{draft_id}", "Cancel": f"drop:{draft_id}"}
        tx.send(Note(schedule_id=schedule.id, title=title, text=text, buttons=buttons), owner.accounts)
        tx.audit(asker.actor.id, "proposed an edit", schedule.id, detail=options.model_dump_json(exclude_unset=True))

    await duly.write(send)
    return f"Only its owner, {name}, can change what {schedule.name} does or where it goes. I've asked them to confirm."


def change_text(checked: Checked, *more_notes: str) -> str:
    lines = schedule_cards.blueprint_lines(checked.shown, checked.first_run)
    return "\n".join([*(checked.changes or ["That changes nothing."]), "", *lines, *checked.notes, *more_notes])
