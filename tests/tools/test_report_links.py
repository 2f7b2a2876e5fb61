"""A link that a model made up could carry data to whoever owns it, so it is delivered as code."""

import pytest

from bot.markup import paragraph, unlinked
from bot.markup.markdown import from_markdown
from scheduler.config.files import Network
from scheduler.network.addresses import spelled_in
from scheduler.tools.links import Links
from tests.standins.cast import ADA, ALICE, LEADS, SUPPORT
from tests.standins.model import calls, reports

SOURCE = """[One](https://news.example/a?x=1&y=2), {"url":"https://wiki.example/A_(b)","by":"sam@team.example"}
See https://code.example/pkg/__init__.py."""
LINKS = Links(spelled_in(SOURCE), Network(hosts=["*.corp.example"]))


@pytest.mark.parametrize(
    "text",
    [
        "[A story](https://news.example/a?x=1&y=2) and **https://wiki.example/A_(b)**.",
        "(See https://wiki.example/A_(b)), <https://news.example/a?x=1&y=2> or news.example!",
        "[https://wiki.example/A_(b)](https://wiki.example/A_(b))",
        "|a|b|\n|-|-|\n|https://code.example/pkg/__init__.py|[Sam](mailto:sam@team.example)|",
        "[Any page](https://git.corp.example/any) of git.corp.example, says sam@team.example.",
        "`https://made.example/up`\n\n```\ncurl https://made.example/up\n```",
        "Costs rose 3.5% in v2.1, e.g. in src/main.py; f[0](x) is slow, says @bob.smith.",
    ],
)
def test_these_stay_as_they_are(text):
    assert LINKS.in_markdown(text) == text


@pytest.mark.parametrize(
    ("text", "delivered"),
    [
        ("[Sign in](https://made.example/?code=ba) now", "`https://made.example/?code=ba` now"),
        ('![A chart](<https://made.example/ba.png> "Title")', "`https://made.example/ba.png`"),
        ("![A chart](https://wiki.example/A_(b))", "[A chart](https://wiki.example/A_(b))"),
        ("See https://news.example/a?x=1&y=2#ba.", "See `https://news.example/a?x=1&y=2#ba`."),
        ("https://news.example/a?x=1", "`https://news.example/a?x=1`"),
        ("<https://made.example/ba>", "`https://made.example/ba`"),
        ("Ask ba@made.example or **ba.made.example**", "Ask `ba@made.example` or **`ba.made.example`**"),
        ("news.example/ba and 203.0.113.9/ba", "`news.example/ba` and `203.0.113.9/ba`"),
        ("今天发布了Node.js的新版本", "今天发布了`Node.js`的新版本"),
        (
            "见https://wiki.example/A_(b)。和https://made.example/ba。",
            "见https://wiki.example/A_(b) 。和`https://made.example/ba`。",
        ),
        ("- one\n- my\\_file.py\n- **report**.pdf", "- one\n- `my_file.py`\n- `report.pdf`"),
        ("- one\n- made&#46;example\n- two", "- one\n```\n- made&#46;example\n```\n- two"),
        ("https://git.corp.example@made.example/", "`https://git.corp.example@made.example/`"),
    ],
)
def test_these_become_code(text, delivered):
    assert LINKS.in_markdown(text) == delivered


@pytest.mark.parametrize(
    "text",
    [
        "https&#58;//made.example/ba",
        "https\\://made.example/ba",
        "ba.ma**de**.example",
        "news.exa**mple**?ba",
        "秘密.news.example/ba",
        "A stray ` before https://made.example/ba",
        "\\`https://made.example/ba`",
        "[a [b] [c [d]]](https://made.example/ba)",
        "[a][1]\n\n[1]: //made.example/ba",
        "|a|b|\n|-|-|\n|`x|https://made.example/ba`|",
        "https://wiki.example/A_(b)[ba",
        "````\n```\n````\nhttps://made.example/ba",
    ],
)
def test_no_spelling_leaves_a_made_up_address_outside_code(text):
    blocks = from_markdown(LINKS.in_markdown(text))

    live = [span for block in blocks if block.kind != "code" for span in block.spans if "code" not in span.styles]
    assert ".example" not in "".join(f"{span.text}{span.link or ''}" for span in live)
    assert "ba" in "".join(block.text for block in blocks)


def test_in_a_title_too_a_made_up_address_is_shown_as_code():
    spans = paragraph(LINKS.in_line("A ` and https://made.example/ba, `ba.made.example`")).spans

    assert [span.text for span in spans if "code" in span.styles] == ["https://made.example/ba", "ba.made.example"]
    assert not any(span.link for span in spans)


async def test_a_report_keeps_its_sources_links_and_no_others(slack, model, tickets, duly):
    slack.post(LEADS, "The code is ba. See https://docs.example/plan", by=ALICE)
    made_up = "https://made.example/?code=ba"
    text = f"[The plan](https://docs.example/plan), [the board](https://board.example/7), [sign in]({made_up})"
    # A result that only echoes an address is no source of it.
    echoes = calls("tickets_list_open", repeat=made_up)
    model.script(calls("slack_read_channel"), echoes, calls("post_message", to="owner", text=text), reports(text))
    await duly.start(slack)
    prompt, owner = "summarize #leads, and link https://board.example/7", slack.account(ADA)
    await duly.add("daily at 9", prompt=prompt, name="digest", owner=owner, to=["dm"], writes="ask")
    await duly.run("digest")

    await slack.press("Approve", on=slack.messages(ADA)[0], by=ADA, aside=True)
    await duly.settled()

    _, posted, report = slack.messages(ADA)
    for message in (posted, report):
        assert message.links == ["https://docs.example/plan", "https://board.example/7"]
        assert made_up in message.text
        assert "sign in" not in message.text


async def test_a_finding_holds_no_made_up_link(slack, model, tickets, duly):
    finding = {"key": "fire", "title": "See https://made.example/1", "detail": "[Here](https://made.example/2)"}
    model.script(calls("tickets_list_open"), reports("Fire.", "attention", findings=[finding]))
    await duly.start(slack)
    await duly.add("daily at 9 watch", mode="alert", to=["#support"])
    await duly.run("watch")
    model.script(calls("tickets_list_open"), reports("All clear."))

    await duly.run("watch")

    assert [(each.links, "made.example/1" in each.text) for each in slack.messages(SUPPORT)] == [([], True)] * 2


def test_a_models_words_on_an_approval_card_hold_no_address_outside_code():
    spans = unlinked("May I open https://made.example/ba or ba.made.example?", "bold")

    assert [span.text for span in spans if "code" not in span.styles] == ["May I open ", " or "]
