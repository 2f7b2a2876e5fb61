"""Answer someone who opens an invitation, and may not be let in yet."""

from bot.cards import Button, text_card
from bot.chat import Origin, Reply
from scheduler.config.files import Config
from scheduler.core.transaction import Transaction
from scheduler.people import invitations

LINK = "linkup"


def join(tx: Transaction, origin: Origin, code: str) -> Reply:
    person, has_joined = invitations.join(tx, code, origin.account, origin.name, origin.handle)
    if has_joined:
        role = " You are an admin." if person.admin else ""
        return Reply(text_card(f"Welcome, {person.name}.{role} Try: /schedule in 5 minutes remind me to stretch"))
    question = f"Are you {person.name} on Slack, and did you just ask for this link?"
    yes = Button("Yes, link them", f"{LINK}:{code}", "primary")
    return Reply(text_card(f"{question} If so, both accounts become one person.", yes))


def link(tx: Transaction, config: Config, origin: Origin, code: str) -> Reply:
    person = invitations.link(tx, config, code, origin.account, origin.name)
    return Reply(text_card(f"Linked. You are {person.name} here too, with the same schedules."), replaces=True)
