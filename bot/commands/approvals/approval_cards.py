"""Draw the cards of approvals and questions as they stand now."""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from bot.cards import Button, Card, text_card
from bot.markup import Block, Span, code, paragraph, unlinked
from scheduler.approvals import cards
from scheduler.base import moments
from scheduler.base.moments import counted
from scheduler.model.notices import Asking, Item
from scheduler.schedules.decisions import Decidable
from storage.tables import Approval, Schedule

_ENDINGS = {
    "approved": "{approved}. Running…",
    "executing": "{approved}. Running…",
    "done": "{approved}. Done.",
    "failed": "{approved}. It failed.",
    "unknown": "{approved}. Outcome unknown: it was cut off, and is not repeated. Check whether it took effect.",
    "answered": "Answered by {who}.",
    "denied": "Denied by {who}. Not done.",
    "expired": "Expired. Not done.",
    "cancelled": "Cancelled. Not done.",
}


def asking_card(notice: Asking) -> Card:
    return _questions_card(notice) if notice.questions else _approvals_card(notice)


def one_of_several(notice: Asking, item: Item) -> Card:
    """Draw one of a card's calls, for a person who decides them one by one."""
    number = notice.items.index(item) + 1
    heading = paragraph(f"{notice.schedule_name}: {number} of {len(notice.items)}", "bold")
    buttons = [Button(button.label, f"{button.action}:next", button.style) for button in _choices(item)]
    return Card([heading, *call_blocks(item)], [*buttons, Button("Skip", f"each:{item['id']}:next")], inline=True)


def waiting_card(waiting: Sequence[Decidable], most: int) -> Card:
    """List the cards that wait, each with a button that sends a copy of it."""
    waiting = sorted(waiting, key=lambda each: each.approval.card or 0)
    by_card = [list(on_it) for _, on_it in groupby(waiting, lambda each: each.approval.card)]
    lines, buttons = [], []
    for number, on_it in enumerate(by_card[:most], 1):
        asked = (
            each.approval.arguments["question"] if each.approval.kind == "question" else each.approval.tool
            for each in on_it
        )
        lines.append(f"{number}. {on_it[0].schedule.name}: {moments.excerpt(', '.join(asked))}")
        buttons.append(Button(f"Open {number}", f"open:{on_it[0].approval.id}"))
    lines += ["And more, which show once these are decided."] if len(by_card) > most else []
    return text_card("\n".join(lines) or "Nothing waits for you.", *buttons)


def list_card(listed: Sequence[tuple[Approval, Schedule]]) -> Card:
    """List calls and questions in full, by the numbers that the CLI takes."""
    blocks: list[Block] = []
    for approval, schedule in listed:
        lead, asked = f"{approval.id} · {schedule.name} · ", approval.arguments
        if approval.kind == "call":
            blocks += call_blocks(cards.item_of(approval), lead)
        else:
            choices = " / ".join(asked.get("choices", ()))
            lines = [lead + asked["question"], asked.get("context"), approval.result or choices]
            blocks.append(paragraph("\n".join(filter(None, lines))))
    return Card(blocks or [paragraph("Nothing waits for you.")])


def call_blocks(item: Item, lead: str = "") -> Iterator[Block]:
    kind = " (destructive)" if item["destructive"] else ""
    if item["state"] == "pending":
        said = [item["caution"], item["note"] and f"The agent's reason: {item['note']}"]
    else:
        said = [outcome(item), item["result"]]
    heading = Span(f"{lead}{item['tool']}{kind}", frozenset({"bold"}))
    yield Block((heading, *unlinked("".join(f"\n{line}" for line in said if line))))
    yield code(readable(item["arguments"]))


def outcome(item: Item) -> str:
    """Say how a call or a question that is no longer open has ended."""
    approved = f"{'Edited and approved' if item['edited'] else 'Approved'} by {item['decided_by']}"
    return _ENDINGS[item["state"]].format(approved=approved, who=item["decided_by"])


def editable(arguments: dict[str, object]) -> str:
    """Write the arguments as JSON that hides no character."""
    text = json.dumps(arguments, ensure_ascii=False, indent=2)
    return text.translate({ord(char): json.dumps(char)[1:-1] for char in _hidden(text)})


def readable(arguments: dict[str, object]) -> str:
    """Write out a whole call. Text keeps its lines, and can neither pass for another argument nor hide a character."""

    def line(name: str, value: object) -> str:
        label = name if name.isidentifier() else json.dumps(name, ensure_ascii=False)
        if isinstance(value, str) and "\n" in value:
            return f"{label}:" + "".join(f"\n  | {each}" for each in value.split("\n"))
        flat = json.dumps(value, ensure_ascii=False)
        return f"{label}: {flat if len(flat) <= 60 else json.dumps(value, ensure_ascii=False, indent=2)}"

    text = "\n".join(line(name, value) for name, value in arguments.items()) or "(no arguments)"
    return text.translate({ord(char): char.encode("unicode_escape").decode() for char in _hidden(text)})


def _hidden(text: str) -> set[str]:
    return {char for char in set(text) - {"\n"} if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")}


def _approvals_card(notice: Asking) -> Card:
    items = notice.items
    pending = [item for item in items if item["state"] == "pending"]
    title = f"{notice.schedule_name} asks to make {counted(len(items), 'call')}"
    blocks = [*text_card(f"Owned by {notice.owner}. Open until {notice.expires}.", title=title).blocks]
    for number, item in enumerate(items, 1):
        blocks += call_blocks(item, f"{number}. " if len(items) > 1 else "")
    if len(items) == 1 or not pending:
        return Card(blocks, _choices(pending[0]) if pending else ())
    every = [
        Button("Approve all", f"approve:{notice.card}:all", "primary"),
        Button("Decide each", f"each:{notice.card}"),
    ]
    return Card(blocks, [*every, Button("Deny all", f"deny:{notice.card}:all", "danger")])


def _choices(item: Item) -> list[Button]:
    key = item["id"]
    return [
        Button("Approve", f"approve:{key}", "primary"),
        Button("Edit", f"amend:{key}"),
        Button("Deny", f"deny:{key}", "danger"),
        Button("Deny with reason", f"explain:{key}"),
        *([Button("Always allow this", f"always:{key}")] if item["grantable"] else []),
    ]


def _questions_card(notice: Asking) -> Card:
    title = f"{notice.schedule_name} has {counted(len(notice.items), 'question')}"
    blocks, buttons = [*text_card(f"Open until {notice.expires}.", title=title).blocks], list[Button]()
    for number, item in enumerate(notice.items, 1):
        lead, asked, key = f"{number}. " if len(notice.items) > 1 else "", item["arguments"], item["id"]
        lines = [asked.get("context"), _answer_line(item)]
        below = unlinked("".join(f"\n{line}" for line in lines if line))
        blocks.append(Block((*unlinked(lead + asked["question"], "bold"), *below)))
        # An answered question keeps its buttons, or those of the next would move under the pointer.
        if any(each["state"] == "pending" for each in notice.items):
            buttons += (Button(lead + choice, f"pick:{key}:{n}") for n, choice in enumerate(asked.get("choices", ())))
            buttons += [Button(f"{lead}Answer", f"answer:{key}"), Button(f"{lead}You decide", f"leave:{key}")]
    return Card(blocks, buttons)


def _answer_line(item: Item) -> str | None:
    if item["state"] == "answered":
        return f"{item['decided_by']}: {item['result'] or 'You decide.'}"
    return None if item["state"] == "pending" else f"{item['state'].title()}, with no answer."
