import pytest

from bot.telegram.adapter import Telegram
from bot.telegram.pace import Rate
from scheduler.model.notices import Result
from scheduler.model.platform import Envelope
from tests.standins.cast import SUPPORT
from tests.standins.loopback import listening
from tests.standins.telegram import TOKEN, telegram_server
from tests.telegram.desk import RecordingDesk


@pytest.fixture
async def chat():
    async with telegram_server() as chat:
        yield chat


@pytest.fixture
async def make_telegram(chat):
    """Makes adapters that do not wait, unless a setting says so, and closes them."""
    made = []

    def make(token=TOKEN, api_url=chat.env["DULY_TELEGRAM_API_URL"], **settings):
        quick = dict.fromkeys(("chat_rate", "group_rate", "overall_rate"), Rate(1000, 1)) | {"retry_seconds": 0.01}
        # An update that Telegram has forgotten is then one that was handled.
        quick["store_after_seconds"] = 20
        made.append(type("QuickTelegram", (Telegram,), quick | settings)(token, api_url=api_url))
        return made[-1]

    yield make
    for telegram in made:
        await telegram.close()


@pytest.fixture
def telegram(make_telegram):
    return make_telegram()


@pytest.fixture
async def desk(chat, telegram):
    """A desk that the adapter is listening for."""
    desk = RecordingDesk()
    async with listening(telegram, desk):
        await chat.connected()
        yield desk


@pytest.fixture
def envelopes(chat, telegram):
    def envelopes(text="All clear.", *, to=None, **fields):
        parts = telegram.render(Result(schedule_id="s1", schedule_name="Digest", text=text, **fields))
        return [Envelope(to or chat.address(SUPPORT), part, "tag", None) for part in parts]

    return envelopes


@pytest.fixture
def deliver(telegram, envelopes):
    async def deliver(*text, **fields):
        return [await telegram.send(envelope) for envelope in envelopes(*text, **fields)]

    return deliver
