import re
from pathlib import Path

import pytest

from bot.chat import Reply
from bot.notice_cards import card_for
from scheduler.model.notices import Paused
from tests.slack.harness import deliver, result, send_parts
from tests.standins.cast import ALICE, BOB, SUPPORT

NASTY = (Path(__file__).parents[1] / "data" / "nasty-report.md").read_text()
HUGE = "\n".join(f"Ticket {number} is still open, and nobody has answered it yet." for number in range(1400))


@pytest.fixture
def delivered(chat, slack):
    async def delivered(text, **details):
        await deliver(slack, chat.address(SUPPORT), result(text, **details))
        return chat.messages(SUPPORT)

    return delivered


def tickets(messages):
    return [int(number) for message in messages for number in re.findall(r"Ticket (\d+)", message.text)]


async def test_the_nasty_report_arrives_whole_and_pings_nobody(delivered):
    messages = await delivered(NASTY)

    arrived = "\n".join(f"{message.text} {' '.join(message.links)}" for message in messages)
    words = re.findall(r"[A-Za-z]+\d+|[A-Za-z]{4,}", re.sub(r"```\w+", "", NASTY))
    assert [word for word in words if word not in arrived] == []
    assert [message.pings for message in messages] == [[]] * len(messages)
    assert all(link.startswith(("https://", "http://", "mailto:")) for message in messages for link in message.links)


async def test_later_parts_go_in_the_thread_of_the_first(delivered):
    first, *later = await delivered(NASTY)

    assert first.thread is None
    assert {message.thread for message in later} == {first.id}


async def test_a_long_result_with_emoji_and_code_at_the_boundary_arrives_in_order(delivered):
    family, lines = "👨‍👩‍👧‍👦", [f"print({number})" for number in range(400)]

    messages = await delivered("{}\n\n```\n{}\n```".format(family * 700, "\n".join(lines)))

    assert len(messages) > 1
    assert sum(message.text.count(family) for message in messages) == 700
    assert re.findall(r"print\(\d+\)", "\n".join(message.text for message in messages)) == lines


async def test_a_reply_and_a_result_look_the_same(chat, desk, delivered):
    markdown = "## Open\n- **one** and `two`\n\n> see [the list](https://example.com)\n\n```\nx = 1\n```"
    desk.answers = [Reply(card_for(result(markdown)))]

    reply = await chat.command("show digest", by=ALICE)
    (message,) = await delivered(markdown)

    assert reply.body["blocks"] == message.body["blocks"]


async def test_styles_quotes_and_code_become_slacks_own(delivered):
    (message,) = await delivered("***both***\n\n> quoted\n\n```\ncode\n```")

    assert [block["elements"][0] for block in message.body["blocks"][1:]] == [
        {
            "type": "rich_text_section",
            "elements": [{"type": "text", "text": "both", "style": {"bold": True, "italic": True}}],
        },
        {"type": "rich_text_quote", "elements": [{"type": "text", "text": "quoted"}]},
        {"type": "rich_text_preformatted", "elements": [{"type": "text", "text": "code"}]},
    ]


async def test_links_in_a_table_work(delivered):
    (message,) = await delivered("| PR | Age |\n|---|---|\n| [#12](https://example.com/12) | 3 days |")

    assert "PR | Age\n#12 | 3 days" in message.text
    assert message.links == ["https://example.com/12"]


async def test_angle_brackets_and_ampersands_are_shown_as_written(delivered):
    (message,) = await delivered("Error in <module> & <!channel> <@U0BOB>")

    assert "Error in <module> & <!channel> <@U0BOB>" in message.text
    assert message.pings == []


async def test_a_digest_of_links_has_no_previews(delivered):
    (message,) = await delivered("\n".join(f"- https://example.com/{number}" for number in range(10)))

    assert len(message.links) == 10
    assert not message.unfurls


async def test_only_the_mentions_that_the_owner_typed_on_slack_ping(chat, delivered):
    mentions = {
        "@bob": chat.account(BOB),
        "@here": "slack:!here",
        "@oncall": "slack:S0ONCALL",
        "#support": chat.address(SUPPORT),
        "@tom": "telegram:42",
    }

    (message,) = await delivered("@bob @here @oncall @tom @ada: standup in #support", form="typed", mentions=mentions)

    assert message.text == "@bob @here @oncall @tom @ada: standup in #support"
    assert message.pings == [BOB, "here", "oncall"]


async def test_a_blank_message_still_arrives(delivered):
    (message,) = await delivered("  ", form="typed")

    assert message.text == "(no text)"


async def test_a_huge_result_is_its_start_and_a_file_with_all_of_it(delivered):
    start, file = await delivered(HUGE)

    assert "Ticket 0 " in start.text
    assert "file in this thread" in start.text
    assert file.thread == start.id
    assert tickets([file]) == list(range(1400))


async def test_a_refused_file_becomes_the_rest_of_the_messages(chat, slack):
    start, file = slack.render(result(HUGE))

    await send_parts(slack, chat.address(SUPPORT), [start, *slack.simplify(file)])

    assert tickets(chat.messages(SUPPORT)) == list(range(1400))


async def test_a_refused_message_gets_smaller_then_plain_and_loses_nothing(chat, slack):
    (part,) = slack.render(result(f"<!channel> [list](https://example.com/all)\n\n{HUGE[:6000]}"))

    smaller = slack.simplify(part)
    plain = [piece for small in smaller for piece in slack.simplify(small)]
    await send_parts(slack, chat.address(SUPPORT), plain)

    messages = chat.messages(SUPPORT)
    assert len(smaller) > 1
    assert "<!channel> list (https://example.com/all)" in messages[0].text
    assert tickets(messages) == list(range(HUGE[:6000].count("Ticket")))
    assert not any(message.body["blocks"] or message.pings for message in messages)
    assert slack.simplify(plain[0]) == []


async def test_a_plain_card_keeps_its_buttons(chat, slack):
    (part,) = slack.render(Paused(schedule_id="s1", schedule_name="Digest", reason="It failed five times."))

    await send_parts(slack, chat.address(ALICE), slack.simplify(part))

    (message,) = chat.messages(ALICE)
    assert "It failed five times." in message.text
    assert message.buttons == ["Resume", "History"]


async def test_a_typed_emoji_code_shows_as_an_emoji_and_nothing_else_does(chat, slack):
    text = "Done :tada: at 10:30:45 in std::vec: :+1:"

    await deliver(slack, chat.address(SUPPORT), result(text, form="typed"))

    [message] = chat.messages(SUPPORT)
    elements = message.body["blocks"][0]["elements"][0]["elements"]
    assert [element["name"] for element in elements if element["type"] == "emoji"] == ["tada", "+1"]
    assert message.text == text
