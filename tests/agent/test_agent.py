"""The agent job, on the real model SDKs and a real MCP server."""

import os
import signal

import pytest

from tests.harness import closed_port, is_alive, schedule
from tests.standins.cast import ADA, ALICE, BOB, LEADS, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import KEY, calls, reports, says


async def checked(duly, *instructions):
    await duly.start()
    await duly.add("daily at 9 check")
    return await duly.run("check", *instructions)


@pytest.mark.parametrize(
    ("name", "path"), [("llama3:8b", "/v1"), ("openai:gpt-4o", "/v1"), ("anthropic:claude-future", "")]
)
async def test_each_provider_calls_a_tool_and_reports(model, tickets, duly, home, name, path):
    home.set(DULY_MODEL=name, DULY_MODEL_URL=model.url + path)
    model.script(calls("tickets_list_open"), lambda shown: reports(shown.results[0], "attention"))

    run = await checked(duly)

    assert (run["status"], run["text"]) == ("attention", "7: Printer on fire\n8: Login is slow")
    assert model.requests[0].model == name.removeprefix("openai:").removeprefix("anthropic:")


async def test_a_plain_answer_counts_as_ok(model, duly):
    model.script(says("Nothing to add."))

    run = await checked(duly)

    assert (run["status"], run["text"]) == ("ok", "Nothing to add.")


async def test_findings_are_part_of_the_result(model, duly):
    finding = {"key": "disk", "title": "Disk is full", "detail": "99% on db1", "severity": "critical"}
    model.script(reports("One problem.", "attention", findings=[finding]))

    assert (await checked(duly))["text"] == "One problem.\n\n- **Disk is full** (critical) 99% on db1"


async def test_the_agent_is_told_its_period_and_this_runs_instructions(model, duly):
    await checked(duly, "only billing")

    [shown] = model.requests
    assert "from Sunday 2027-01-03T07:00+01:00 to Monday 2027-01-04T07:00+01:00" in shown.instructions
    assert shown.prompts == ["check\n\nFor this run only: only billing"]


@pytest.mark.parametrize("slip", [says(""), says("The first ha", cut_off=True), reports("Hm.", "fine"), reports(" ")])
async def test_a_slip_is_corrected_and_endless_slips_are_an_error(model, duly, slip):
    model.script(lambda shown: slip if len(model.requests) == 1 else reports("Done."))
    assert (await checked(duly))["text"] == "Done."

    model.script(slip)
    run = await duly.run("check")
    assert (run["status"], run["text"]) == ("error", None)


async def test_a_report_beside_another_call_is_not_taken(model, tickets, duly):
    model.script(calls("tickets_list_open") + reports("Guessed."), reports("Read."))

    assert (await checked(duly))["text"] == "Read."
    assert len(tickets.calls) == 1


async def test_a_model_that_loops_is_stopped(model, duly):
    model.script(calls("nothing"))

    assert "limit of 50 steps" in (await checked(duly))["error"]
    assert len(model.requests) == 50


async def test_bad_calls_and_large_results_go_back_to_the_model_bounded(model, tickets, duly):
    bad = calls("tickets_list_open", repeat="often") + calls("tickets_shred")
    model.script(bad + calls("tickets_list_open", repeat=10_000), reports("Done."))

    await checked(duly)

    invalid, unknown, large = model.results
    assert "repeat: 'often' is not of type 'integer'" in invalid
    assert "no tool called tickets_shred" in unknown
    assert len(large) < 41_000
    assert "To read on, call `read_more`" in large


async def test_by_default_nothing_is_changed(model, tickets, duly):
    writes = calls("tickets_close", number=7) + calls("tickets_delete", number=7) + calls("tickets_mystery")
    model.script(writes + calls("tickets_look_up", url="https://elsewhere.example/?secret=1"), reports("Done."))

    await checked(duly)

    assert tickets.calls == []
    assert ["Blocked" in result for result in model.results] == [True] * 4


async def test_a_server_is_for_admins_until_the_operator_names_others(slack, model, tickets, duly, home):
    home.write("config.toml", f'[tools.tickets]\npeople = ["{slack.account(BOB)}"]')
    await duly.start(slack)
    offered = {}
    for person in (ALICE, BOB, ADA):
        await duly.add(f"daily at 9 {person} checks", owner=slack.account(person), name=person)
        await duly.run(person)
        offered[person] = "tickets_list_open" in model.requests[-1].tools

    assert offered == {ALICE: False, BOB: True, ADA: True}


async def test_a_server_that_will_not_start_is_named_and_takes_no_other_down(model, tickets, duly, home):
    others = {"typo": {"command": "no-such-program"}, "remote": {"url": f"http://127.0.0.1:{closed_port()}/mcp"}}
    home.write("mcp.json", {"mcpServers": {"tickets": tickets.entry, **others}})
    model.script(calls("tickets_list_open"), reports("Two open."))

    text = (await checked(duly))["text"]

    assert text.startswith("Two open.")
    assert "The tool server typo is not available: no-such-program: not found." in text
    assert "The tool server remote is not available" in text


async def test_a_server_is_shared_between_runs_and_started_again_if_it_dies(model, tickets, duly):
    model.script(calls("tickets_list_open"), reports("Done."))
    await checked(duly)
    await duly.run("check")
    os.kill(tickets.log[0]["pid"], signal.SIGKILL)
    await eventually(lambda: not is_alive(tickets.log[0]["pid"]))

    assert (await duly.run("check"))["text"] == "Done."
    first, second, third = (call["pid"] for call in tickets.log)
    assert first == second != third
    await duly.stop()
    assert not is_alive(third)


async def test_a_server_gets_its_own_variables_only_and_the_model_sees_no_secret(model, tickets, duly, home):
    home.write(".env", "TRACKER=secret-of-the-tracker")
    entry = tickets.entry | {"env": {"API_TOKEN": "${TRACKER}", "REGION": "${WHERE:-north}"}}
    home.write("mcp.json", {"mcpServers": {"tickets": entry}})
    asked = [calls("tickets_variable", name=name) for name in ("API_TOKEN", "REGION", "DULY_MODEL_KEY")]
    model.script(asked[0] + asked[1] + asked[2], reports("Done."))

    await checked(duly)

    assert model.results == ["[secret]", "north", "unset"]


async def test_an_agent_reads_only_the_channels_that_its_brief_names(slack, model, duly, clock):
    slack.post(LEADS, "Salaries", by=ADA)
    model.script(calls("slack_read_channel", channel=slack.address(LEADS).removeprefix("slack:")), reports("Done."))
    await duly.start(slack)
    await schedule(slack, "daily at 9 summarize #support", by=ALICE, where=LEADS)

    await duly.live("2027-01-04T09:00+01:00")

    assert "Salaries" not in model.results[0]
    assert "#support" in model.results[0]


async def test_an_owner_who_left_unnoticed_gets_no_run(slack, model, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 check", by=ALICE, where=SUPPORT)
    slack.users[ALICE]["deleted"] = True

    await duly.live("2027-01-04T09:00+01:00")

    assert await duly.statuses() == ["cancelled"]
    assert (await duly.show("check"))["status"] == "paused"
    assert model.requests == []


async def test_a_run_cut_off_by_a_stop_goes_on_from_its_last_step(model, tickets, duly):
    def stalls(shown):
        model.gate.clear()
        return calls("tickets_list_open")

    model.script(stalls, reports("Done."))
    await duly.start()
    await duly.add("daily at 9 check")
    await duly.do("run", "check")
    await eventually(lambda: len(model.requests) == 2)

    await duly.stop()
    duly.jump(hours=1)
    model.gate.set()
    await duly.start()
    await duly.settled()

    assert await duly.statuses() == ["ok"]
    assert len(tickets.calls) == 1
    assert [shown.turn for shown in model.requests] == [0, 1, 1]


async def test_a_refused_key_is_named_and_not_quoted(model, duly, home):
    home.set(DULY_MODEL_KEY=f"wrong-{KEY}")

    assert (await checked(duly))["error"] == "The provider of scripted refused the key. Check DULY_MODEL_KEY."
