"""`duly init` asks for the settings, and saves them in `.env`."""

import sys
from pathlib import Path

import typer
from dotenv import dotenv_values, set_key
from pydantic import ValidationError

from bot.cli.base import command, operator, warn
from scheduler.base.errors import Refusal, first_fault
from scheduler.config.platforms import SPECS
from scheduler.config.settings import groups, home, machine_zone
from scheduler.people.invitations import VALID_FOR, invitation_link


class _Form:
    """Each answer is saved at once, so that stopping halfway loses nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        self.saved = {name: value for name, value in dotenv_values(path, encoding="utf-8-sig").items() if value}

    def ask(self, name: str, question: str, *, default: str = "", choices: list[str] | None = None) -> str:
        group = next(each for each in groups() if name in each.names())
        secret = not group.model_fields[group.names()[name]].repr
        default = self.saved.get(name, default)
        shown = ("saved" if secret else default) if default else "skip"
        while True:
            answer = _read(f"{question} [{shown}]", hidden=secret) or default
            answer = {str(number): choice for number, choice in enumerate(choices or (), 1)}.get(answer, answer)
            try:
                group.model_validate({name: answer} if answer else {})
            except ValidationError as error:
                warn([first_fault(error)])
                if any(fault["loc"][0] == name for fault in error.errors()):
                    continue
            if answer:
                set_key(self.path, name, answer, quote_mode="auto")
            return answer


def init() -> None:
    """Set up Slack, Telegram, the time zone and a model."""
    try:
        form = _Form(home() / ".env")
    except (OSError, UnicodeError) as error:
        warn([f"I can't use {home() / '.env'}: {error}."])
        raise typer.Exit(1) from None
    print("Press Enter to keep what is in brackets.")
    for spec in SPECS.values():
        spec.ask(form.ask)
    print()
    form.ask("DULY_TIMEZONE", "Time zone, for people whose own is not known", default=_machine_zone())
    _ask_model(form)
    print(f"\nSaved in {form.path}.")
    _invite_admin()
    print("Next: `duly doctor` checks all this, and `duly serve` starts the bot.")


def _read(question: str, *, hidden: bool) -> str:
    """Read one answer. The end of piped input skips the remaining questions."""
    if sys.stdin.isatty():
        return str(typer.prompt(question, default="", show_default=False, hide_input=hidden)).strip()
    print(f"{question}:")
    return sys.stdin.readline().strip()


def _machine_zone() -> str:
    try:
        return machine_zone().key
    except Refusal:
        return ""


def _ask_model(form: _Form) -> None:
    print("\nModel: agents need one; reminders and commands do not.")
    url = form.ask("DULY_MODEL_URL", "Address of an OpenAI-compatible server, such as http://localhost:11434/v1")
    if url:
        offered = _models_at(url, form.ask("DULY_MODEL_KEY", "Its key, if it needs one"))
        print("".join(f"  {number}. {name}\n" for number, name in enumerate(offered, 1)), end="")
        form.ask("DULY_MODEL", "Model", default=offered[0] if offered else "", choices=offered)
    elif form.ask("DULY_MODEL", "Hosted model: openai:<name> or anthropic:<name>"):
        form.ask("DULY_MODEL_KEY", "Its API key")


def _models_at(url: str, key: str) -> list[str]:
    from openai import OpenAI, OpenAIError

    try:
        with OpenAI(base_url=url, api_key=key or "none", max_retries=0, timeout=10) as server:
            return [model.id for model in server.models.list()]
    except (OpenAIError, AttributeError, TypeError, ValueError):
        warn([f"I can't list the models at {url}. Check the address, which usually ends in /v1, and the key."])
        return []


@command
async def _invite_admin() -> None:
    async with operator() as (asker, _):
        if asker.duly.settings.has(spec := SPECS[asker.duly.inviting()]):
            link, where = await invitation_link(asker.duly, admin=True), spec.name.title()
            print(f"To become an admin on {where}, open this link. It works once, for {VALID_FOR.days} days:\n{link}")
