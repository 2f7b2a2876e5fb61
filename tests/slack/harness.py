"""What stands on either side of the adapter in these tests: a desk that takes notes, and the barest outbox."""

import asyncio
import json
from contextlib import asynccontextmanager

from bot.cards import text_card
from bot.chat import Field, Form, Reply
from bot.slack.adapter import Slack
from scheduler.core.tenure import Tenure
from scheduler.model.notices import Result
from scheduler.model.platform import Envelope

WHEN = Field("when", "When", live=True)


class RecordingDesk:
    def __init__(self):
        self.tenure = Tenure()
        self.answers = []
        """What it will answer, in turn. An exception is raised; a future is awaited."""
        self.said, self.pressed, self.reviewed, self.moves, self.events = [], [], [], [], []

    async def say(self, origin, typed):
        self.said.append((origin, typed))
        return await self._answer()

    async def follows(self, address, parent):
        return False

    async def hear(self, origin, typed, spoken):
        return await self.say(origin, typed)

    async def press(self, origin, action, text=None):
        self.pressed.append((origin, action, text))
        return await self._answer()

    async def refresh(self, origin, action, values):
        return Form("New", action, [WHEN], f"Runs {values['when']}")

    async def review(self, account):
        self.reviewed.append(account)

    async def moved(self, old, new):
        self.moves.append((old, new))

    async def is_new(self, event):
        self.events.append(event)
        return self.events.count(event) == 1

    async def _answer(self):
        answer = self.answers.pop(0) if self.answers else Reply(text_card("Noted."))
        if isinstance(answer, Exception):
            raise answer
        return await answer if asyncio.isfuture(answer) else answer


@asynccontextmanager
async def adapter(chat, **settings):
    env = {**chat.env, **settings}
    slack = Slack(env["SLACK_BOT_TOKEN"], env["SLACK_APP_TOKEN"], api_url=env["DULY_SLACK_API_URL"])
    try:
        yield slack
    finally:
        await slack.close()


def result(text, **details):
    return Result(schedule_id="s1", schedule_name="Digest", text=text, **details)


def envelope(slack, address, text="All clear.", *, tag="d1-0", first_id=None):
    return Envelope(address, slack.render(result(text))[0], tag, first_id)


async def send_parts(slack, address, parts):
    first_id = None
    for index, stored in enumerate(json.loads(json.dumps(parts))):
        await slack.wait_turn(address)
        sent = await slack.send(Envelope(address, stored, f"d1-{index}", first_id))
        first_id = first_id or sent


async def deliver(slack, address, notice):
    await send_parts(slack, address, slack.render(notice))
