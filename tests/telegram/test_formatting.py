import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.cards import Card
from bot.chat import Reply
from bot.markup import paragraph
from bot.markup.markdown import from_markdown
from bot.telegram.parts import as_repeat, plainer, posts_for
from scheduler.model.platform import Rejected
from tests.standins.cast import ALICE, BOB, SUPPORT
from tests.standins.telegram.entities import detect
from tests.standins.telegram.rules import check_text

NASTY = (Path(__file__).parents[1] / "data" / "nasty-report.md").read_text(encoding="utf-8")
FAMILY = "👨‍👩‍👧‍👦"


def whole(chat):
    return "\n".join(message.text for message in chat.messages(SUPPORT))


def live(chat):
    return [word for message in chat.messages(SUPPORT) for word in (*message.pings, *message.marked("bot_command"))]


async def test_the_nasty_report_arrives_whole_within_the_limits_and_pings_nobody(chat, deliver):
    await deliver(NASTY)

    landmarks = re.compile(r"KEEP\d|[A-Z]+\d{3,}")
    assert landmarks.findall(whole(chat)) == landmarks.findall(NASTY)
    assert all(len(message.entities) <= 90 for message in chat.messages(SUPPORT))
    assert live(chat) == []


async def test_emoji_and_a_code_block_at_the_boundary_arrive_in_order(chat, deliver):
    lines = [f"line {number:04}" for number in range(800)]
    await deliver(FAMILY * 400 + "\n\n```\n" + "\n".join(lines) + "\n```")

    assert whole(chat).count(FAMILY) == 400
    assert "\n".join(code for message in chat.messages(SUPPORT) for code in message.marked("pre")).split("\n") == lines


async def test_an_answer_and_a_result_look_the_same(chat, desk, deliver):
    text = "**Bold** and `code`, [a link](https://example.com)\n\n> quoted @bob_tg"
    desk.answer = Reply(Card([paragraph("Digest", "bold"), *from_markdown(text)]))
    answer = await chat.command("show 1", by=ALICE, where=SUPPORT)
    await deliver(text)

    result = chat.messages(SUPPORT)[-1]
    assert (answer.text, answer.entities) == (result.text, result.entities)


async def test_a_table_keeps_the_links_in_its_cells(chat, deliver):
    await deliver("| PR | State |\n|--|--|\n| [#1](https://example.com/1) | open |")

    (message,) = chat.messages(SUPPORT)
    assert "PR | State\n#1 | open" in message.text
    assert message.links == ["https://example.com/1"]


async def test_ten_links_bring_no_preview(chat, deliver):
    links = [f"https://example.com/{number}" for number in range(10)]
    await deliver("\n".join(f"- {link}" for link in links))

    (message,) = chat.messages(SUPPORT)
    assert (message.links, message.previews) == (links, False)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<module> & <!channel>", "<module> & <!channel>"),
        ("ask @bob_tg to /delete_all@duly_bot", "ask @bob_tg to /delete_all@duly_bot"),
        ("@**bob**\\_tg", "@bob_tg"),
        ("@\u202ebob_tg", "@bob_tg"),
        ("> *&#64;bob_tg*", "@bob_tg"),
        ("[Bob](tg://user?id=43)", "[Bob](tg://user?id=43)"),
        ("[@bob_tg](http://localhost/@ada_tg)", "@bob_tg (http://localhost/@ada_tg)"),
        ("[write](mailto:bob@example.com)", "write (mailto:bob@example.com)"),
        ("half \ud83d an emoji", "half \ufffd an emoji"),
    ],
)
async def test_a_models_text_is_shown_and_stays_inert(chat, deliver, text, shown):
    await deliver(text)

    assert whole(chat) == f"Digest\n\n{shown}"
    assert live(chat) == []


async def test_paths_and_email_addresses_are_left_unformatted(chat, deliver):
    await deliver("bob@example.com looked in /var/log and/or elsewhere")

    assert chat.messages(SUPPORT)[0].marked("code") == []


async def test_a_cut_in_a_long_word_brings_no_mention_alive(chat, deliver):
    await deliver("x" * 4000 + "@bob_tg", form="typed")

    assert chat.messages(SUPPORT)[-1].text == "@bob_tg"
    assert live(chat) == []


async def test_only_the_telegram_mentions_that_the_owner_typed_ping(chat, deliver):
    mentions = {"@alice_tg": "telegram:@alice_tg", "Bob": "telegram:43", "@ada_tg": "slack:U1"}
    await deliver("@alice_tg Bob @ada_tg @oscar_tg", form="typed", mentions=mentions)

    assert live(chat) == [ALICE, BOB]


async def test_a_blank_result_still_arrives(chat, deliver):
    await deliver(" ", form="typed")

    assert whole(chat) == "(no text)"


async def test_past_ten_messages_the_start_comes_with_a_file_that_keeps_the_links(chat, deliver):
    await deliver("A line of the report.\n\n" * 2000 + "[The end](https://example.com/end)")

    *start, attachment = chat.messages(SUPPORT)
    assert len(start) == 3
    assert attachment.file.count("A line of the report.") == 2000
    assert attachment.file.endswith("The end (https://example.com/end)")


async def test_where_files_are_not_allowed_the_file_becomes_messages(chat, telegram, envelopes):
    chat.add_bot(SUPPORT, "restricted", can_send_documents=False)
    *_, attachment = envelopes("word " * 9000)
    with pytest.raises(Rejected):
        await telegram.send(attachment)
    for part in telegram.simplify(attachment.part):
        await telegram.send(replace(attachment, part=part))

    assert whole(chat).count("word") == 9000


async def test_the_plainest_form_spells_out_links_and_still_pings_nobody(chat, telegram, envelopes):
    (envelope,) = envelopes("🚀 [@bob_tg](https://example.com/a) **and** https://example.com/b")
    (part,) = telegram.simplify(json.loads(json.dumps(envelope.part)))
    await telegram.send(replace(envelope, part=part))

    assert whole(chat) == "Digest\n\n🚀 @bob_tg (https://example.com/a) and https://example.com/b"
    assert live(chat) == []
    assert telegram.simplify(part) == []


PIECES = ["@", "bob_tg", "/", "go", " ", "\n", "\n\n", "**", "*", "`", "> ", "- ", "|", FAMILY, "\u202e", "x" * 3999]
LINKS = ["[", "](https://example.com/@bob)", "](http://host)", "https://example.com/", "@a1 " * 60]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES + LINKS), max_size=25).map("".join))
def test_any_markdown_makes_valid_messages_that_ping_nobody(text):
    posts = posts_for(Card(from_markdown(text)))

    for post in map(as_repeat, [*posts, *plainer(posts[0])]):
        check_text(post.text, post.entities, 4096)
        assert len(post.entities) <= 90
        assert not {"mention", "bot_command"} & {entity["type"] for entity in detect(post.text, post.entities)}
