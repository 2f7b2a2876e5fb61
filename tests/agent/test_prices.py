"""Every model's turn has a cost. The scripted model takes 100 tokens and gives 20."""

import pytest

from scheduler.providers import prices
from tests.standins.cast import ALICE
from tests.standins.model import says

CAUTIOUS, GPT_4O = 0.002, 0.00045
OWN_PRICE = '[prices.scripted]\ninput = 1000\noutput = 5000\n[prices."openai:gpt-4o"]\ninput = 0\noutput = 0'


@pytest.fixture
def public(monkeypatch):
    """The stand-in passes for a server on the internet."""
    monkeypatch.setattr(prices, "is_public", lambda ip: True)


async def spent_by_a_run(duly):
    await duly.start()
    await duly.add("daily at 9 tidy")
    assert (await duly.run("tidy"))["status"] == "ok"
    return await duly.usage()


@pytest.mark.parametrize(
    ("name", "is_public", "config", "answer", "dollars", "guessed"),
    [
        ("scripted", False, OWN_PRICE, {"usage": {"cost": 0.5}}, 0.5, 0),
        ("scripted", True, "", {"usage": {"cost": 0}}, 0, 0),
        ("scripted", True, "", {"usage": {"cost": -1}}, CAUTIOUS, CAUTIOUS),
        ("scripted", False, "", {"headers": {"x-litellm-response-cost": "0.25"}}, 0.25, 0),
        ("scripted", False, OWN_PRICE, {}, 0.2, 0),
        ("openai:gpt-4o", True, OWN_PRICE, {}, 0, 0),
        ("gpt-4o", True, "", {}, GPT_4O, 0),
        ("scripted", True, "", {}, CAUTIOUS, CAUTIOUS),
        ("openai:gpt-9", False, "", {}, CAUTIOUS, CAUTIOUS),
        ("deepseek-r1", False, "", {}, 0, 0),
        ("openai:qwen3", False, "", {}, 0, 0),
    ],
)
async def test_a_turn_counts_at_the_best_price_that_is_known(
    model, duly, home, request, name, is_public, config, answer, dollars, guessed
):
    if is_public:
        request.getfixturevalue("public")
    home.set(DULY_MODEL=name)
    home.write("config.toml", config)
    model.script(says("Done.", **answer))

    spent = await spent_by_a_run(duly)

    assert (spent["dollars"], spent["guessed_dollars"]) == pytest.approx((dollars, guessed))


async def test_the_upstream_bill_counts_when_a_gateway_uses_the_operators_own_key(model, duly):
    model.script(says("Done.", usage={"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}}))

    assert (await spent_by_a_run(duly))["dollars"] == pytest.approx(0.21)


async def test_an_answer_that_tells_no_tokens_is_counted_by_its_size(model, duly, home):
    home.write("config.toml", OWN_PRICE)
    model.script(says("Done.", usage=None))

    spent = await spent_by_a_run(duly)

    assert spent["tokens"] > model.requests[0].size / 4
    assert spent["guessed_dollars"] == spent["dollars"] > 0


async def test_the_cap_stops_a_model_with_no_known_price_and_people_read_that_it_is_a_guess(
    slack, model, public, duly, home
):
    home.write("config.toml", f"[budget.person]\ndaily_dollars = {CAUTIOUS}")
    await duly.start(slack)
    preview = await slack.command("every weekday at 9 tidy", by=ALICE)
    assert "This is a guess, as scripted has no known price" in preview.text
    await slack.press("Confirm", on=preview, by=ALICE)

    assert [(await duly.run("tidy"))["status"] for _ in range(2)] == ["ok", "skipped"]
    assert "scripted: 120 tokens, $0.0020 (guessed)" in (await slack.command("usage", by=ALICE)).text
