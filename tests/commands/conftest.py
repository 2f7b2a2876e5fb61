import pytest

from tests.standins.mailbox import mail_server


@pytest.fixture
async def mailbox(home):
    async with mail_server() as mailbox:
        home.set(DULY_SMTP_URL=mailbox.url)
        yield mailbox
