"""Approvals with `duly` as a real process, killed at the worst moments."""

import asyncio

import pytest

from tests.harness import card_for, kill
from tests.standins.cast import ALICE, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports

CLOSE_7 = calls("tickets_close", number=7)


def result(chat):
    return next((message.text for message in chat.messages(SUPPORT) if "Heard" in message.text), None)


async def waiting(cli, chat, model):
    model.script(CLOSE_7, lambda shown: reports(f"Heard: {shown.results[-1]}"))
    places = ("--owner", chat.account(ALICE), "--to", chat.address(SUPPORT))
    await cli("add", "in 1 second tidy", "--writes", "ask", *places)
    server = await cli.serve()
    await eventually(lambda: chat.messages(ALICE), 60)
    while (await cli.json("history"))[0]["status"] != "waiting":
        await asyncio.sleep(0.05)
    return server


@pytest.mark.thorough
async def test_killed_while_a_call_waits_it_runs_once_after_the_restart(chat, model, tickets, cli):
    await kill(await waiting(cli, chat, model))
    await cli.serve()
    await chat.connected()

    for _ in range(2):
        await chat.press("Approve", on=card_for(chat, ALICE), by=ALICE, aside=True)

    assert "Closed ticket 7." in await eventually(lambda: result(chat), 60)
    assert tickets.calls == [("close", {"number": 7})]


async def test_killed_during_an_approved_write_its_outcome_is_unknown_and_it_is_not_repeated(chat, model, tickets, cli):
    server = await waiting(cli, chat, model)
    await chat.connected()
    tickets.stall.touch()
    await chat.press("Approve", on=card_for(chat, ALICE), by=ALICE, aside=True)
    await eventually(lambda: tickets.calls)

    await kill(server)
    tickets.stall.unlink()
    await cli.serve()

    assert "Outcome unknown: tickets_close" in await eventually(lambda: result(chat), 60)
    await eventually(lambda: "Outcome unknown" in card_for(chat, ALICE).text)
    assert tickets.closed == [7]


async def test_killed_during_an_allowed_write_no_call_is_repeated_even_if_the_model_tries(model, tickets, cli):
    def stalls(shown):
        tickets.stall.touch()
        return CLOSE_7

    model.script(calls("tickets_close", number=6), stalls, CLOSE_7, reports("All closed."))
    await cli("add", "in 1 second tidy", "--writes", "allow")
    server = await cli.serve()
    await eventually(lambda: tickets.closed == [6, 7], 60)

    await kill(server)
    tickets.stall.unlink()
    [run] = await cli.json("run-due")

    assert tickets.closed == [6, 7]
    assert "Outcome unknown: tickets_close" in run["text"]


@pytest.mark.parametrize(("decision", "closed"), [(["approve", "1"], [7]), (["deny", "1", "Not yet"], [])])
async def test_the_cli_decides_with_no_server_running(model, tickets, cli, decision, closed):
    model.script(CLOSE_7, lambda shown: reports(shown.results[-1]))
    await cli("add", "daily at 9 tidy", "--writes", "ask")
    assert "duly approvals" in (await cli("run", "tidy")).out
    [request] = await cli.json("approvals")
    assert (request["id"], request["tool"], request["arguments"]) == (1, "tickets_close", {"number": 7})

    decided = await cli(*decision)

    assert (decided.code, decided.err, tickets.closed) == (0, "Run 1 is now ok.\n", closed)
    assert ("Closed ticket 7." if closed else "Not yet") in (await cli("trace", "1")).out
    assert "already" in (await cli("approve", "1")).err


async def test_the_terminal_shows_a_waiting_card_and_takes_its_choice(model, tickets, cli):
    model.script(CLOSE_7, reports("All closed."))
    await cli("add", "daily at 9 tidy", "--writes", "ask", "--to", "terminal")
    await cli("run", "tidy")

    ended = await cli(typed="approve\n")

    assert "[1] Approve  [2] Edit  [3] Deny" in ended.out
    assert "Approved by the operator. Done." in ended.out
    assert ended.out.rstrip().endswith("All closed.")
    assert tickets.closed == [7]


async def test_in_the_terminal_a_label_that_several_cards_offer_decides_nothing(model, tickets, cli):
    model.script(CLOSE_7, reports("Done."))
    for name in ("first", "second"):
        await cli("add", "daily at 9 tidy", "--name", name, "--writes", "ask")
        await cli("run", name)

    assert "Several cards offer approve" in (await cli(typed="approve\n")).out
    assert tickets.calls == []


async def test_a_credential_is_read_from_standard_input_and_reaches_the_server(model, tickets, cli, home):
    home.write("mcp.json", {"mcpServers": {"tickets": tickets.entry | {"env": {"INBOX": "${MAIL}"}}}})
    home.write("config.toml", '[tools.tickets]\ncredential = "MAIL"')
    model.script(calls("tickets_variable", name="INBOX"), lambda shown: reports(shown.results[0]))
    await cli("add", "daily at 9 read")

    assert "Saved" in (await cli("credential", "tickets", typed="my-own-long-secret\n")).out
    assert (await cli("run", "read")).out == "[secret]\n"
