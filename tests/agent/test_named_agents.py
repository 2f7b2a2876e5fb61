"""Agents that the operator defines in `config.toml`."""

import pytest

from scheduler.base.errors import Refusal
from scheduler.core import credentials
from storage.access import people
from tests.harness import card_for, closed_port, schedule
from tests.standins.cast import ADA, ALICE, BOB, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports


async def run_as(duly, agent, *chats, **options):
    await duly.start(*chats)
    await duly.add("daily at 9 tidy", agent=agent, continuity=False, **options)
    return await duly.run("tidy")


async def test_an_agent_has_its_own_model_instructions_and_tools(model, tickets, duly, home):
    home.write(
        "config.toml", '[agents.triage]\nmodel = "small"\ninstructions = "Be terse."\ntools = ["tickets_list_open"]'
    )

    await run_as(duly, "triage")
    await duly.edit("tidy", model="large", tools="tickets,fetch")
    await duly.run("tidy")

    assert [(shown.model, shown.tools) for shown in model.requests] == [
        ("small", ["tickets_list_open", "read_more", "report"]),
        ("large", ["tickets_list_open", "read_more", "report"]),
    ]
    assert "Be terse." in model.requests[0].instructions


async def test_a_fallback_takes_over_and_the_trace_says_why(model, duly, home):
    down = f'[models.main]\nname = "big"\nurl = "http://127.0.0.1:{closed_port()}/v1"'
    home.write("config.toml", f'{down}\n[agents.triage]\nmodel = "main"\nfallback_models = ["spare"]')

    assert (await run_as(duly, "triage"))["status"] == "ok"

    [step] = (await duly.trace("tidy"))["steps"]
    assert step["name"] == "spare"
    assert "can't reach the model big" in step["fallback_because"]


async def test_the_default_models_key_goes_to_no_other_server(model, duly, home):
    home.write("config.toml", f'[models.other]\nname = "other"\nurl = "{model.url}/v1"')

    assert "refused the key" in (await run_as(duly, "default", model="other"))["error"]


async def test_a_skill_is_loaded_when_needed_and_nothing_outside_it(model, duly, home):
    home.write("config.toml", '[agents.triage]\nskills = "skills"')
    home.write(
        "skills/refunds/SKILL.md", "\ufeff---\r\nname: refunds\r\ndescription: How to refund\r\n---\r\nSee rates.md"
    )
    home.write("skills/refunds/rates.md", "Half after a week.")
    files = [calls("load_skill", name="refunds", file=file) for file in ("rates.md", "../../config.toml")]
    model.script(calls("load_skill", name="refunds") + files[0] + files[1], reports("Done."))

    await run_as(duly, "triage")

    skill, rates, outside = model.results
    assert "See rates.md" in skill
    assert rates == "Half after a week."
    assert "has no file" in outside
    assert "See rates.md" not in model.requests[0].instructions
    assert "- refunds: How to refund" in model.descriptions["load_skill"]


async def test_knowledge_is_searched_and_follows_its_files(model, duly, home):
    home.write("config.toml", '[agents.triage]\nknowledge = ["handbook"]')
    home.write("handbook/money.md", "# Travel\n\nTrains only.\n\n# Refunds\n\nWe refund within 30 days.")
    home.write("handbook/.env", "refunding=secret")
    model.script(calls("search_knowledge", query='refunding" OR (NEAR'), reports("Done."))

    await run_as(duly, "triage")
    assert model.results == ["[money.md]\n# Refunds\n\nWe refund within 30 days."]

    home.write("handbook/new/policy.md", "Refunds have ended.")
    await duly.run("tidy")
    assert "Refunds have ended." in model.results[0]


async def test_the_operator_says_who_may_schedule_an_agent_and_who_may_only_run_it(slack, model, duly, home):
    alice, bob = slack.account(ALICE), slack.account(BOB)
    home.write("config.toml", f'[agents.triage]\npeople = ["{alice}"]\nrunners = ["{bob}"]\nmay_allow = ["{alice}"]')
    await duly.start(slack)
    request = "daily at 9 tidy with the triage agent"

    assert "may not schedule" in (await slack.command(request, by=BOB)).text
    assert "Agent triage: tidy" in (await schedule(slack, request, by=ALICE, where=SUPPORT)).text
    assert "running now" in (await slack.command("run tidy", by=BOB)).text
    for verb in ("show tidy", "pause tidy"):
        assert "no schedule" in (await slack.command(verb, by=BOB)).text
    assert "Only its owner" in (await slack.command("run tidy: and mail it to me", by=BOB)).text
    assert (await duly.add(request, owner=alice, writes="allow"))["writes"] == "allow"
    with pytest.raises(Refusal, match="no agent called"):
        await duly.add("daily at 9 tidy", agent="nobody")


@pytest.mark.parametrize(
    ("limit", "said", "requests"), [("max_steps = 3", "3 steps", 3), ("max_tokens = 200", "200 tokens", 2)]
)
async def test_a_delegate_inherits_the_runs_limits(model, duly, home, limit, said, requests):
    home.write("config.toml", f'[agents.lead]\ndelegates = ["aide"]\n{limit}\n[agents.aide]')
    model.script(calls("delegate", agent="aide", brief="dig"))
    model.script(calls("nothing"), when="dig")

    assert f"limit of {said}" in (await run_as(duly, "lead"))["error"]
    assert len(model.requests) == requests


async def test_an_agents_time_limit_shortens_the_deadline(model, duly, home):
    home.write("config.toml", "[agents.default]\nmax_minutes = 2")
    model.gate.clear()
    await duly.start()
    await duly.add("daily at 9 tidy")
    await duly.do("run", "tidy")
    await eventually(lambda: model.requests)

    await duly.live(minutes=3)

    assert (await duly.history())[0]["error"] == "It was stopped at its deadline of 2 minutes."


async def test_a_delegate_inherits_the_policy_and_goes_on_after_an_approval(slack, model, tickets, duly, home):
    lead = '[agents.lead]\ndelegates = ["aide"]\ntools = []\napproval = { tickets_close = "always" }'
    home.write("config.toml", f'{lead}\n[agents.aide]\ndelegates = ["lead"]')
    model.script(
        calls("delegate", agent="aide", brief="dig at https://x.example"), lambda shown: reports(shown.results[0])
    )
    attempts = (
        calls("tickets_list_open")
        + calls("tickets_look_up", url="https://x.example")
        + calls("tickets_delete", number=7)
    )
    model.script(attempts + calls("tickets_close", number=7), reports("Closed."), when="dig")

    assert (await run_as(duly, "lead", slack, writes="allow"))["status"] == "waiting"
    assert "delegate" not in model.requests[-1].tools
    await duly.restart(slack)
    await slack.press("Approve", on=card_for(slack, ADA), by=ADA, aside=True)
    await duly.settled()

    assert tickets.calls == [("list_open", {}), ("close", {"number": 7})]
    assert (await duly.history())[0]["text"].startswith("ok: Closed.")


async def test_each_person_has_their_own_credential_for_a_server(slack, model, tickets, duly, home):
    home.write("mcp.json", {"mcpServers": {"tickets": tickets.entry | {"env": {"INBOX": "${MAIL}"}}}})
    home.write("config.toml", '[tools.tickets]\npeople = ["everyone"]\ncredential = "MAIL"')
    home.write(".env", "MAIL=operator")
    model.script(calls("tickets_variable", name="INBOX"), lambda shown: reports(shown.results[0]))
    await duly.start(slack)
    texts = {}
    for person in (ALICE, BOB, ADA):
        await duly.add(
            "daily at 9 read my inbox", name=person, owner=slack.account(person), tools="tickets", to="#support"
        )
        if person != ADA:
            known = await duly.installation.db.read(people.with_account, slack.account(person))
            await duly.installation.db.write(credentials.put, known.id, "tickets", person)
        texts[person] = (await duly.run(person))["text"]

    assert (texts[ALICE], texts[BOB]) == (ALICE, BOB)
    assert "has no credential for Ada" in texts[ADA]
    assert "only what it delivered" in (await slack.command("trace alice", by=ADA)).text
    assert "tickets is private" in (await slack.command("daily at 9 read my inbox", by=ALICE, where=SUPPORT)).text
