"""Run each subcommand as the operator, and give a sentence for whatever goes wrong."""

import asyncio
import json
import logging
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from functools import wraps
from typing import Annotated, Any, ParamSpec

import typer
from pydantic_core import to_jsonable_python
from sqlalchemy.exc import DBAPIError

from bot.cards import Card
from bot.cli.logs import start_logging
from bot.cli.wiring import Chats, installed
from bot.commands.context import Asker
from bot.terminal.screen import harmless, show
from scheduler.base.errors import Refusal
from scheduler.base.masking import Mask
from scheduler.config.settings import load_settings
from scheduler.core.access import OPERATOR
from scheduler.timing import Ambiguous, TimingError
from storage.backends.store import Unusable
from storage.database import LostLeadership, cause_of

P = ParamSpec("P")

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="A schedule's id or name.")]

mask = Mask()


def command(function: Callable[P, Awaitable[None]]) -> Callable[P, None]:
    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            asyncio.run(_until_signalled(function(*args, **kwargs)))
        except Ambiguous as question:
            fail(str(question), *(f"  {reading.label}: {reading.text}" for reading in question.readings))
        except (Refusal, TimingError) as refusal:
            fail(str(refusal))
        except DBAPIError as error:
            fail(f"The database failed: {cause_of(error)}.")
        except Unusable as error:
            fail(f"I can't use the database: {error}.")
        except LostLeadership:
            fail("This duly has lost the lead, and has stopped acting. The next one takes up what it left.")
        except asyncio.CancelledError:
            raise typer.Exit(130) from None

    return run


@asynccontextmanager
async def operator(log_level: int = logging.ERROR) -> AsyncIterator[tuple[Asker, Chats]]:
    settings = load_settings()
    start_logging(mask, log_level, as_json=settings.log_format == "json")
    async with installed(settings, mask) as (duly, chats):
        yield Asker(duly, OPERATOR), chats


def put(as_json: bool, record: Callable[[], Any], card: Callable[[], Card]) -> None:
    if as_json:
        print_json(record())
    else:
        show(card().blocks)


def print_json(value: Any) -> None:
    print(json.dumps(to_jsonable_python(value), indent=2))


def warn(lines: Iterable[str]) -> None:
    for line in lines:
        print(harmless(mask(line)), file=sys.stderr)


def fail(*lines: str) -> None:
    warn(lines)
    raise typer.Exit(1)


async def _until_signalled(work: Awaitable[None]) -> None:
    """SIGTERM cancels, as Ctrl-C does, so that everything is closed in order."""
    task = asyncio.current_task()
    assert task
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, lambda: task.cancelling() or task.cancel())
    await work
