import gc
import os
import re
import shutil
from contextlib import asynccontextmanager

import pytest
import time_machine
from sqlalchemy import create_engine, event

from bot.chat import Origin
from bot.cli.app import SUBCOMMANDS
from bot.cli.database import opened
from bot.commands import background, double_presses
from bot.commands.dispatch import Dispatcher
from bot.commands.drafts import preview_notes
from bot.slack.adapter import Slack
from bot.telegram.adapter import Telegram
from bot.telegram.pace import Rate
from scheduler.base import loops
from scheduler.leader import leader, lock_watch
from scheduler.providers import client
from storage.access import codes
from storage.backends.sqlite import SqliteFile
from tests.harness import MONDAY, Command, Duly, Home
from tests.standins.cast import ADA, ALICE, BOB
from tests.standins.forks import fork_server
from tests.standins.model import model_server
from tests.standins.postgresql import postgresql_server
from tests.standins.site import site_server
from tests.standins.slack import slack_server
from tests.standins.telegram import telegram_server
from tests.standins.tickets import Tickets

COSTLY_FIXTURES = ("coder", "page", "cli")
DIFFERS_BY_DATABASE = ("storage", "copying", "format_1", "lost_database", "leading", "former_leader", "wrong_clock")


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="Run the tests that use a database, on PostgreSQL.")
    parser.addoption(
        "--own-network", action="store_true", help="Also those that need a network namespace to themselves."
    )
    parser.addoption("--kills", type=int, default=15, help="How many processes the soak test kills.")
    parser.addoption("--seed", type=int, default=1, help="For the soak test.")


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite: is about the SQLite file, so --postgresql leaves it out")
    config.addinivalue_line("markers", "thorough: is slow or one more of its kind, so `make test` leaves it to CI")
    config.addinivalue_line("markers", "database: runs on PostgreSQL in CI too")
    config.addinivalue_line("markers", "soak: kills processes at random; see --kills and --seed")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A test that asks for `postgresql` runs only with --postgresql, so that the rest need no server."""
    _choose_passes(items)

    def is_wanted(test):
        needs = test.fixturenames
        if "cable" in needs:
            return config.getoption("own_network")
        if not config.getoption("postgresql"):
            return "postgresql" not in needs
        # A story that is told on both platforms makes the same queries on each.
        is_left_out = _is_retold(test) or test.get_closest_marker("sqlite")
        return ("home" in needs or "postgresql" in needs) and not is_left_out

    config.hook.pytest_deselected(items=[test for test in items if not is_wanted(test)])
    items[:] = filter(is_wanted, items)
    # What the imports made lives for good, and searching it for garbage would take a tenth of the time.
    gc.freeze()
    gc.set_threshold(20_000)


def _is_retold(test):
    return hasattr(test, "callspec") and test.callspec.params.get("chat") == "telegram"


def _choose_passes(tests):
    """The quick passes run the first test of each kind and the first case of each story. CI runs them all."""
    seen = set()

    def is_first(*key):
        return key not in seen and not seen.add(key)

    for test in tests:
        costs = [name for name in COSTLY_FIXTURES if name in test.fixturenames] + ["retold"] * _is_retold(test)
        is_further_case = "home" in test.fixturenames and not is_first(test.path, test.originalname)
        if (costs and not is_first(test.path, *costs)) or is_further_case:
            test.add_marker("thorough")
        can_differ = "postgresql" in test.fixturenames or test.path.stem.removeprefix("test_") in DIFFERS_BY_DATABASE
        if ("home" in test.fixturenames and is_first(test.path)) or can_differ:
            test.add_marker("database")


@pytest.fixture(scope="session")
def postgresql():
    with postgresql_server() as cluster:
        yield cluster


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in list(os.environ):
        if re.match(r"(DULY|SLACK|TELEGRAM|OPENAI|ANTHROPIC)_|(?i:(http|https|all)_proxy)", name):
            monkeypatch.delenv(name)


@pytest.fixture
def home(tmp_path, monkeypatch, request):
    home = Home(tmp_path / "home", monkeypatch)
    home.set(DULY_TIMEZONE="Europe/Berlin")
    if not request.config.getoption("postgresql"):
        yield home
        return
    cluster = request.getfixturevalue("postgresql")
    home.set(DULY_DATABASE_URL=(url := cluster.create()))
    yield home
    cluster.drop(url)


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("migrated") / "duly.db"
    opened(SqliteFile(path)).close()
    return path


@pytest.fixture(scope="session", autouse=True)
def _quick_sqlite():
    """Each test has new engines, which would compile every statement again and wait for the disk at each commit."""
    compiled, dialect, make = {}, (first := create_engine("sqlite://")).dialect, SqliteFile.engine
    first.connect().close()
    first.dispose()

    def engine(file, *, writing):
        made = make(file, writing=writing)
        made.dialect = dialect
        event.listen(made, "connect", lambda link, _: link.execute("PRAGMA synchronous = OFF"))
        made.update_execution_options(compiled_cache=compiled)
        return made

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SqliteFile, "engine", engine)
        yield


@pytest.fixture
def _tables(home, migrated_file):
    """Copying a database takes a twentieth of the time that migrating one does."""
    if not (os.environ.get("DULY_DATABASE_URL") or (home.path / "duly.db").exists()):
        shutil.copy(migrated_file, home.path)


@pytest.fixture
def clock():
    with time_machine.travel(MONDAY) as clock:
        yield clock


@pytest.fixture
def _short_waits(monkeypatch):
    fast = Rate(1000, 1)
    monkeypatch.setattr(Telegram, "store_after_seconds", 20)
    for owner, values in {
        Slack: {"channel_rate": 1000, "workspace_rate": 1000, "second_look": 0, "reconnect_wait": 0.005},
        Telegram: {"chat_rate": fast, "group_rate": fast, "overall_rate": fast, "retry_seconds": 0.01},
        client: {"BUSY_WAITS": (0,) * 6, "UNREACHABLE_WAITS": (0,) * 3},
        double_presses: {"REPEAT_SECONDS": 0, "READING_SECONDS": 0},
        loops: {"LOOK_EVERY": 0.05},
        lock_watch: {"LOOK_EVERY": 0.05},
        leader: {"GRACE": 0.1},
        background: {"PATIENCE": 30},
        preview_notes: {"PATIENCE": 30},
    }.items():
        for name, value in values.items():
            monkeypatch.setattr(owner, name, value)


@pytest.fixture
async def duly(_tables, clock, _short_waits):
    """Not yet started. A test lists it after the servers, so that it stops before them."""
    duly = Duly(clock)
    yield duly
    await duly.stop()


@pytest.fixture(scope="session")
def python_with_duly():
    subcommands = {"bot.cli.verbs", "bot.commands.dispatch", *(f"bot.cli.{module}" for module in SUBCOMMANDS.values())}
    heavy = ("scheduler.jobs.agent", "scheduler.mcp.connection", "pydantic_ai.models.openai", "openai.resources.chat")
    with fork_server(
        *subcommands, "bot.cli.service", "bot.slack.adapter", "bot.telegram.adapter", "alembic.command", *heavy
    ) as python:
        yield python


@pytest.fixture(scope="session")
def python_with_mcp():
    with fork_server("mcp.server.mcpserver") as python:
        yield python


@pytest.fixture
async def cli(home, tmp_path, python_with_duly):
    command = Command(tmp_path, python_with_duly)
    yield command
    await command.close()


@pytest.fixture
async def model(home):
    async with model_server() as model:
        home.set(**model.env)
        yield model


@pytest.fixture
def tickets(home, tmp_path, python_with_mcp):
    tickets = Tickets(tmp_path / "tickets", python_with_mcp)
    home.write("mcp.json", {"mcpServers": {"tickets": tickets.entry}})
    home.write("config.toml", '[tools.tickets]\npeople = ["everyone"]\n')
    return tickets


@asynccontextmanager
async def _joined(server, home):
    async with server() as chat:
        admins = [*os.environ.get("DULY_ADMINS", "").split(), chat.account(ADA)]
        home.set(**chat.env, DULY_ADMINS=" ".join(admins))
        yield chat


@pytest.fixture
async def slack(home):
    async with _joined(slack_server, home) as slack:
        yield slack


@pytest.fixture
async def telegram(home, _tables):
    """Alice and Bob have been invited."""
    async with _joined(telegram_server, home) as telegram:
        await _let_in(telegram, ALICE, BOB)
        yield telegram


@pytest.fixture(params=["slack", "telegram"])
def chat(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
async def site(home):
    async with site_server() as site:
        yield site


async def _let_in(telegram, *names):
    duly = Duly(None)
    installation = (await duly.operator()).duly
    for name in names:
        await installation.db.write(codes.invite, name, admin=False, expires_at=MONDAY.replace(year=2100))
        await Dispatcher(installation).join(
            Origin(telegram.account(name), telegram.account(name), name.title(), telegram.handle(name)), name
        )
    await duly.stop()
