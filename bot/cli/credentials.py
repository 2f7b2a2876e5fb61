"""`duly credential` manages people's own secrets for tool servers."""

import sys
from typing import Annotated

import typer
from sqlalchemy.orm import Session

from bot.cli.base import command, operator
from scheduler.base.errors import Refusal
from scheduler.base.moments import counted
from scheduler.core import access, credentials
from scheduler.model.address import TERMINAL
from storage.access import people


@command
async def credential(
    server: Annotated[str | None, typer.Argument(help="A tool server of mcp.json.")] = None,
    account: Annotated[str, typer.Argument(help="Whose it is: slack:U123 or telegram:42.")] = TERMINAL,
    forget_unreadable: Annotated[
        bool, typer.Option("--forget-unreadable", help="Remove the credentials whose key is lost.")
    ] = False,
) -> None:
    """Store one person's secret for a tool server, from a hidden prompt or standard input. An empty one removes it."""
    async with operator() as (asker, _):
        duly = asker.duly
        if forget_unreadable:
            forgotten = await duly.db.write(_forget_unreadable)
            print(f"Removed {counted(len(forgotten), 'credential')}.", *forgotten, sep="\n")
            return
        if server is None:
            raise Refusal("Name a tool server, as in: duly credential github slack:U123")
        if not duly.config.rules(server).credential:
            raise Refusal(
                f'{server} takes no credentials. Set credential = "NAME" under [tools.{server}] in config.toml.'
            )
        person = asker.actor if account == TERMINAL else await access.admit_named(duly, account)
        secret = _read_secret(f"The secret of {person.name} for {server}")
        await duly.db.write(credentials.put, person.id, server, secret)
    print(f"{'Saved' if secret else 'Removed'} the credential of {person.name} for {server}.")


def _forget_unreadable(db: Session) -> list[str]:
    """Return whose they were, so that the operator can ask for them again."""
    lost = credentials.unreadable(db)
    for each in lost:
        db.delete(each)
    return [f"{people.get(db, each.person_id).name}: {each.server}" for each in lost]


def _read_secret(question: str) -> str:
    typed = typer.prompt(question, "", hide_input=True, show_default=False) if sys.stdin.isatty() else sys.stdin.read()
    return str(typed).strip()
