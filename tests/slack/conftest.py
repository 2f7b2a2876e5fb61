import pytest

from bot.slack.adapter import Slack
from tests.slack.harness import RecordingDesk, adapter
from tests.standins.loopback import listening
from tests.standins.slack import slack_server


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    for name, value in {
        "channel_rate": 1000,
        "workspace_rate": 1000,
        "second_look": 0,
        "reconnect_wait": 0.005,
    }.items():
        monkeypatch.setattr(Slack, name, value)


@pytest.fixture
async def chat():
    async with slack_server() as chat:
        chat.retry_after = 0
        yield chat


@pytest.fixture
async def slack(chat):
    async with adapter(chat) as slack:
        yield slack


@pytest.fixture
async def desk(chat, slack):
    """A desk that the adapter is listening for."""
    desk = RecordingDesk()
    async with listening(slack, desk):
        await chat.connected()
        yield desk
