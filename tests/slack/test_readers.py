import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import jsonschema
import pytest

from scheduler.model.platform import Period
from scheduler.model.tool import RESULT_LIMIT, ToolError
from tests.standins.cast import ADA, ALICE, BOB, LEADS, SUPPORT

BERLIN = ZoneInfo("Europe/Berlin")
START = datetime(2027, 1, 4, 8, 30, tzinfo=BERLIN)
PERIOD = Period(START, START + timedelta(days=1), BERLIN)


def hour(offset):
    return START + timedelta(hours=offset)


def tools_for(chat, slack, *places):
    channels = {f"#{place}": chat.address(place) for place in places}
    return {tool.name: tool for tool in slack.readers(chat.account(ALICE), channels, PERIOD)}


@pytest.fixture
def read(chat, slack):
    tools = tools_for(chat, slack, SUPPORT)

    async def read(what="channel", **arguments):
        tool = tools[f"slack_read_{what}"]
        jsonschema.validate(arguments, tool.schema)
        return await tool.execute(arguments)

    return read


async def test_both_tools_only_read_and_stay_inside(chat, slack):
    tools = tools_for(chat, slack, SUPPORT).values()

    assert [(tool.effect, tool.open_world) for tool in tools] == [("read", False)] * 2


async def test_without_a_slack_channel_there_are_no_tools(slack):
    assert slack.readers(None, {"#ops": "telegram:-100"}, PERIOD) == []


async def test_a_channel_reads_oldest_first_with_names_local_times_and_replies(chat, read):
    chat.post(SUPPORT, "too early", by=BOB, at=hour(-1))
    parent = chat.post(SUPPORT, "@ada login & search are down\nsince nine", by=BOB, at=hour(1))
    chat.post(SUPPORT, "see #support", by=ALICE, at=hour(2))
    chat.post(SUPPORT, "fixed", by=ADA, at=hour(3), thread=parent)
    chat.post(SUPPORT, "has joined", by=ADA, at=hour(4), subtype="channel_join")
    chat.post(SUPPORT, "too late", by=BOB, at=hour(25))

    assert (await read()).splitlines() == [
        "#support from Mon 2027-01-04 08:30 to Tue 2027-01-05 08:30 (Europe/Berlin), oldest first.",
        f"[Mon 2027-01-04 09:30] @bob (thread {parent.id}, replies: 1): @ada login & search are down",
        "      since nine",
        "  ↳ [Mon 2027-01-04 11:30] @ada: fixed",
        "[Mon 2027-01-04 10:30] @alice: see #support",
    ]
    assert chat.calls.count("users.info") == 3


async def test_a_new_reply_brings_its_older_parent_but_not_the_old_replies(chat, read):
    parent = chat.post(SUPPORT, "old question", by=BOB, at=hour(-100))
    chat.post(SUPPORT, "old guess", by=ADA, at=hour(-99), thread=parent)
    chat.post(SUPPORT, "new answer", by=ADA, at=hour(1), thread=parent)
    settled = chat.post(SUPPORT, "settled question", by=BOB, at=hour(-50))
    chat.post(SUPPORT, "settled answer", by=ADA, at=hour(-49), thread=settled)

    assert re.findall(r": (\w+ \w+)$", await read(), re.MULTILINE) == ["old question", "new answer"]
    assert "old guess" in await read("thread", thread=parent.id)


async def test_an_apps_blocks_attachments_and_files_are_read(chat, read):
    link = {"type": "link", "url": "https://example.com/run", "text": "log"}
    words = [{"type": "user", "user_id": "U0BOB"}, {"type": "text", "text": " <broke> it "}, link]
    blocks = [
        {"type": "section", "text": {"type": "mrkdwn", "text": "Build failed"}},
        {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": words}]},
    ]
    attachments = [{"title": "Disk full", "fields": [{"title": "Host", "value": "db1"}]}, {"fallback": "A graph"}]
    files = [{"name": "trace.txt"}]
    chat.post(SUPPORT, "Build failed", by="ci", at=hour(1), blocks=blocks, attachments=attachments, files=files)

    assert [line.strip() for line in (await read()).splitlines()[1:]] == [
        "[Mon 2027-01-04 09:30] ci (app): Build failed",
        "@bob <broke> it log (https://example.com/run)",
        "Disk full",
        "Host: db1",
        "A graph",
        "[file: trace.txt]",
    ]


async def test_a_quiet_channel_says_so(read):
    assert (await read(channel="", since="", until="")).endswith("No messages.")


async def test_a_bare_date_covers_its_whole_day_in_the_periods_zone(chat, read):
    for text, offset in [("before", -33), ("first", -32), ("last", -9), ("after", -8)]:
        chat.post(SUPPORT, text, by=BOB, at=hour(offset))

    assert re.findall(r"@bob: (\w+)", await read(since="2027-01-03", until="2027-01-03")) == ["first", "last"]


@pytest.mark.parametrize(
    ("what", "arguments", "complaint"),
    [
        ("channel", {"since": "yesterday"}, "Write it as 2027-01-04"),
        ("channel", {"since": "2027-02-01 09:00"}, "start is after the end"),
        ("channel", {"page": 2}, "last page is 1"),
        ("thread", {"thread": "1.2"}, "no such thread"),
        ("thread", {"thread": " "}, "Give the thread's number"),
    ],
)
async def test_a_slip_tells_the_model_what_to_change(read, what, arguments, complaint):
    with pytest.raises(ToolError, match=complaint):
        await read(what, **arguments)


@pytest.mark.parametrize("name", ["#leads", "Leads", "C0LEADS", "slack:C0LEADS"])
async def test_a_channel_goes_by_its_label_or_its_id(chat, slack, name):
    chat.post(LEADS, "hello", by=ADA, at=hour(1))

    assert "hello" in await tools_for(chat, slack, SUPPORT, LEADS)["slack_read_channel"].execute({"channel": name})


@pytest.mark.parametrize("name", ["#leads", "C0LEADS"])
async def test_a_channel_that_the_brief_does_not_name_is_refused(chat, read, name):
    with pytest.raises(ToolError, match="can read only #support"):
        await read(channel=name)

    assert chat.calls == []


async def test_reading_stops_when_the_owner_leaves_the_channel(chat, read):
    await read()
    await chat.leave(ALICE, SUPPORT)

    with pytest.raises(ToolError, match="I can't read #support for you"):
        await read()


async def test_a_busy_channel_comes_in_pages_with_each_message_once(chat, read):
    parent = chat.post(SUPPORT, "incident", by=BOB, at=hour(0))
    for number in range(250):
        at, thread = hour(1 + number / 60), parent if number < 120 else None
        chat.post(SUPPORT, f"n{number} {'word ' * 80}", by=BOB, at=at, thread=thread)

    pages = [await read()]
    while more := re.search(r"There is more.*page=(\d+)", pages[-1]):
        pages.append(await read(page=int(more[1])))

    assert len(pages) > 1
    assert max(map(len, pages)) <= RESULT_LIMIT
    assert re.findall(r": n(\d+)", "".join(pages)) == [str(number) for number in range(250)]


async def test_one_enormous_message_is_given_whole(chat, read):
    chat.post(SUPPORT, "word\n" * 8000, by=BOB, at=hour(1))

    assert (await read()).count("word") == 8000


async def test_a_rate_limit_is_waited_out(chat, read):
    chat.post(SUPPORT, "hello", by=BOB, at=hour(1))
    chat.fail_next("conversations.history", "429", times=2)

    assert "@bob: hello" in await read()


async def test_an_outage_is_an_error_and_not_an_empty_channel(chat, read):
    chat.fail_next("conversations.history", "500")

    with pytest.raises(ToolError, match="Slack did not answer"):
        await read()
