"""These are the buttons on a card of approvals or questions. The card itself is updated through the outbox."""

from functools import partial

from bot.cards import text_card
from bot.chat import Answer, Prompt, Reply
from bot.commands.approvals import approval_cards
from bot.commands.approvals.verbs import AnswerQuestion, Approve, Deny
from bot.commands.context import Asker, as_id
from bot.commands.registry import BUTTONS
from scheduler.approvals import cards
from scheduler.base.errors import Refusal
from scheduler.schedules import decisions
from storage.tables import Approval

ACTIONS = ("approve", "always", "amend", "deny", "explain", "each", "open", "pick", "answer", "leave")
_PROMPTS = {
    "amend": ("Edit and approve", "The call's arguments, as JSON. Your answer approves it with these."),
    "explain": ("Deny", "Why not? The agent will read this."),
    "answer": ("Answer", ""),
}


async def _press(name: str, asker: Asker, subject: str, text: str | None) -> Answer:
    approval_id, _, scope = subject.partition(":")
    action = f"{name}:{subject}"
    found = await decisions.find(asker, as_id(approval_id))
    approval, whole_card = found.approval, scope == "all"
    if name in _PROMPTS and text is None:
        if closed := decisions.why_closed(approval):
            raise Refusal(closed)
        title, question = _PROMPTS[name]
        initial = approval_cards.editable(approval.arguments) if name == "amend" else ""
        return Prompt(title, question or approval.arguments.get("question", ""), action, initial, name == "explain")
    match name:
        case "approve" | "always" | "amend":
            edit = text if name == "amend" else None
            approve = Approve(number=approval.id, whole_card=whole_card, edit=edit, always=name == "always")
            reply = await approve.answer(asker)
        case "deny" | "explain":
            reply = await Deny(number=approval.id, whole_card=whole_card, text=text).answer(asker)
        case "pick" | "answer" | "leave":
            choices = {str(number): choice for number, choice in enumerate(approval.arguments.get("choices", ()))}
            if name == "pick" and scope not in choices:
                raise Refusal("That is not one of the choices. Press one, or Answer.")
            words = choices[scope] if name == "pick" else text
            reply = await AnswerQuestion(number=approval.id, text=words).answer(asker)
        case "open":
            await decisions.send_copy(asker, found)
            reply = Reply(text_card("I've sent you the card."))
        case _:
            return await _next(asker, approval, is_first=not scope)
    return await _next(asker, approval, is_first=False) if scope == "next" else reply


async def _next(asker: Asker, approval: Approval, *, is_first: bool) -> Reply:
    notice = await asker.duly.db.read(cards.notice_of, approval.card or 0)
    later = (item for item in notice.items if is_first or item["id"] > approval.id)
    card = text_card("That was the last one. The card shows each outcome.")
    if not notice.questions and (item := next((item for item in later if item["state"] == "pending"), None)):
        card = approval_cards.one_of_several(notice, item)
    return Reply(card, replaces=not is_first, private=True)


BUTTONS.update({name: partial(_press, name) for name in ACTIONS})
