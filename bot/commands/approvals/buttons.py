"""The buttons on a card of approvals or questions. The card itself is updated through the outbox."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from bot.cards import Button, Card, text_card
from bot.chat import Prompt, Reply
from bot.commands.approvals import approval_cards, decisions
from bot.commands.context import Asker
from bot.commands.registry import BUTTONS, verb
from bot.commands.schedules import schedule_cards
from scheduler.approvals import cards
from scheduler.base.errors import Refusal
from scheduler.base.moments import counted

ACTIONS = ("approve", "always", "amend", "deny", "explain", "each", "open", "pick", "answer", "leave")

CARDS_LISTED = 15


async def _press(name: str, asker: Asker, subject: str, text: str | None) -> Reply | Prompt:
    approval_id, _, scope = subject.partition(":")
    action = f"{name}:{subject}"
    request = await decisions.find(asker, approval_id)
    approval, whole_card = request.approval, scope == "all"
    if name in _PROMPTS and text is None:
        if closed := decisions.why_closed(approval):
            raise Refusal(closed)
        title, question = _PROMPTS[name]
        initial = approval_cards.editable(approval.arguments) if name == "amend" else ""
        return Prompt(title, question or approval.arguments.get("question", ""), action, initial, name == "explain")
    match name:
        case "approve" | "always" | "amend":
            edit = text if name == "amend" else None
            won = await decisions.approve(asker, request, whole_card=whole_card, edit=edit, always=name == "always")
            news = f"Approved {counted(len(won), 'call')}. The card will show the outcome."
            if name == "always":
                revoke = asker.how_to(f"revoke {approval.schedule_id}")
                news += f" {approval.tool} now needs no approval. To take that back: {revoke}"
        case "deny" | "explain":
            won = await decisions.deny(asker, request, whole_card=whole_card, reason=text)
            news = f"Denied {counted(len(won), 'call')}."
        case "pick" | "answer" | "leave":
            choices = {str(number): choice for number, choice in enumerate(approval.arguments.get("choices", ()))}
            if name == "pick" and scope not in choices:
                raise Refusal("That is not one of the choices. Press one, or Answer.")
            await decisions.answer(asker, request, choices[scope] if name == "pick" else text)
            news = "Thank you. The agent will get your answer."
        case "open":
            await decisions.send_copy(asker, request)
            news = "I've sent you the card."
        case _:
            return await _next(asker, request, is_first=not scope)
    return await _next(asker, request, is_first=False) if scope == "next" else Reply(text_card(news))


BUTTONS.update({name: partial(_press, name) for name in ACTIONS})


@verb("approvals", "looking", "", "what waits for you")
async def _listed(asker: Asker, _: str) -> Reply:
    card = waiting_card(await decisions.waiting_for(asker, limit=decisions.MOST_COUNTED), CARDS_LISTED)
    return Reply(schedule_cards.linked(card, asker.duly.settings.site, "/queue"), private=True)


def waiting_card(waiting: Sequence[decisions.Request], most: int) -> Card:
    waiting = sorted(waiting, key=lambda request: request.approval.card or 0)
    by_card = [list(on_it) for _, on_it in groupby(waiting, lambda request: request.approval.card)]
    lines, buttons = [], []
    for number, on_it in enumerate(by_card[:most], 1):
        asked = (
            each.approval.arguments["question"] if each.approval.kind == "question" else each.approval.tool
            for each in on_it
        )
        lines.append(f"{number}. {on_it[0].schedule.name}: {schedule_cards.excerpt(', '.join(asked))}")
        buttons.append(Button(f"Open {number}", f"open:{on_it[0].approval.id}"))
    lines += ["And more, which show once these are decided."] if len(by_card) > most else []
    return text_card("\n".join(lines) or "Nothing waits for you.", *buttons)


_PROMPTS = {
    "amend": ("Edit and approve", "The call's arguments, as JSON. Your answer approves it with these."),
    "explain": ("Deny", "Why not? The agent will read this."),
    "answer": ("Answer", ""),
}


async def _next(asker: Asker, request: decisions.Request, *, is_first: bool) -> Reply:
    notice = await asker.duly.db.read(cards.notice_of, request.approval.card or 0)
    later = (item for item in notice.items if is_first or item["id"] > request.approval.id)
    card: Card = text_card("That was the last one. The card shows each outcome.")
    if not notice.questions and (item := next((item for item in later if item["state"] == "pending"), None)):
        card = approval_cards.one_of_several(notice, item)
    return Reply(card, replaces=not is_first, private=True)
