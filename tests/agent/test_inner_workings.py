"""A model's thinking, and the calls that it writes as text, are never delivered."""

from pathlib import Path

import pytest

from scheduler.agent.report_rules import Ending
from tests.standins.model import reports, says

CALL_AS_TEXT = (Path(__file__).parents[1] / "data/answer-with-call-as-text.txt").read_text()
TOOLS = ["report", "fetch", "tickets_close"]


def delivered(text):
    """As a plain answer, and as the text of a `report` call."""
    given = (
        Ending(takes_prose=True, tools=TOOLS).by_prose(text, cut_off=False),
        Ending(takes_prose=True, tools=TOOLS).by_call({"status": "ok", "text": text}),
    )
    return [None if isinstance(each, str) else each.text for each in given]


@pytest.mark.parametrize(
    "text",
    [
        CALL_AS_TEXT,
        CALL_AS_TEXT[:50],
        f"```json\n{CALL_AS_TEXT}\n```",
        f"I will report now. {CALL_AS_TEXT}",
        '[{"arguments": {"city": "Oslo"}, "name": "made_up"}]',
        "{'type': 'function', 'name': 'fetch', 'parameters': {'url': 'https://example.com'}}",
        '{"tool_calls": [{"function": {"name": "fetch", "arguments": "{}"}}]}',
        '{"action": "fetch", "action_input": "https://example.com"}',
        '{"report": {"status": "ok", "text": "Fine."}}',
        '{"status": "blocked", "text": "No figures."}',
        "Closing it.\n<tool_call>\n<function=tickets_close>\n<parameter=number>7</parameter>",
        '<function_calls><invoke name="fetch"></invoke></function_calls>',
        '[TOOL_CALLS]fetch[ARGS]{"url": "https://example.com"}',
        "<|channel|>commentary to=functions.fetch<|message|>{}",
        "<\uff5ctool\u2581calls\u2581begin\uff5c>fetch",
        "[tickets_close(number=7)]",
        "```tool_code\nprint(default_api.tickets_close(number=7))\n```",
        "Thought: I need the page.\nAction: fetch\nAction Input: https://example.com",
        "<thinking>The owner must not learn",
        "Sales rose. <think>Did they?</think> Costs fell.",
        "<think>Nothing but thoughts.</think>",
    ],
)
def test_inner_workings_are_no_report(text):
    assert delivered(text) == [None, None]


@pytest.mark.parametrize(
    "thinking", ["<think>Hm.</think>", "<thinking>\nHm.\n</thinking>\n", "[THINK]Hm.[/THINK]", "Hm.\n</think>\n\n"]
)
def test_the_thinking_before_a_report_is_left_out(thinking):
    assert delivered(f"{thinking}Sales rose.") == ["Sales rose."] * 2


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "Widget", "parameters": {"size": 3}}',
        '{"status": "ok", "uptime": 99.9}',
        '[{"name": "report", "size": 12}, {"name": "fetch", "size": 3}]',
        'The job that failed was:\n```json\n{"name": "resize", "arguments": {"width": -1}}\n```',
        "The new template wraps calls in `<tool_call>`, and ends its thoughts with `</think>`",
        "The log has:\n```\n<|im_start|>\n</think>\n```",
        "The page calls this:\n```js\nfetch(url, {method: 'POST'})\n```",
        "report (weekly): 3 < 4 | 5 > 2, and [THINK TANK] has a <b>new</b> paper.",
        "Action: fetch the parcel by noon.",
    ],
)
def test_a_report_may_show_json_and_code(text):
    assert delivered(text) == [text, text]


def test_a_call_that_is_quoted_as_code_is_a_report_only_if_it_was_handed_over_as_one():
    text = f"The agent's last call was:\n```json\n{CALL_AS_TEXT}\n```"

    assert delivered(text) == [None, text]


@pytest.mark.parametrize("text", [CALL_AS_TEXT, "<think>The figures may be"])
async def test_a_model_is_asked_again_and_if_it_keeps_to_that_the_run_fails(model, duly, text):
    model.script(says(text), reports("Done."), when="tidy")
    model.script(says(text), when="sweep")
    await duly.start()
    for brief in ("tidy", "sweep"):
        await duly.add(f"daily at 9 {brief}")

    runs = [await duly.run(name) for name in ("tidy", "sweep")]

    assert [(run["status"], run["text"]) for run in runs] == [("ok", "Done."), ("error", None)]
