"""Monitors: silence means all clear, and a known problem does not ping again."""

import pytest

from tests.harness import schedule
from tests.standins.cast import ADA, ALICE, BOB, OSCAR, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports, says

LOOK = calls("slack_read_channel")


def finding(severity="warning", key="disk", title="Disk is filling"):
    return {"key": key, "title": title, "detail": "On **db1**.", "severity": severity}


def headlines(chat, where=SUPPORT):
    return [message.text.splitlines()[0] for message in chat.messages(where)]


@pytest.fixture
def sees(slack, model, duly):
    """Five minutes on, the monitor runs and sees these findings."""

    async def sees(*findings, **options):
        if duly.installation is None:
            await duly.start(slack)
            options |= {"mode": "alert", "to": "#support", "owner": slack.account(ALICE), "name": "watch"}
            await duly.add("on 1 June at 9", prompt="watch #support", **options)
        model.script(LOOK, reports("Looked.", "attention" if findings else "ok", findings=findings))
        duly.jump(minutes=5)
        return (await duly.run("watch"))["status"]

    return sees


@pytest.mark.thorough
async def test_ten_all_clears_and_then_a_finding_are_one_message(slack, sees, duly):
    for _ in range(10):
        await sees()
    await sees(finding())

    assert headlines(slack) == ["Warning: Disk is filling"]
    assert await duly.statuses() == ["quiet"] * 10 + ["attention"]


@pytest.mark.thorough
async def test_the_same_finding_in_other_words_is_one_alert_and_one_note(slack, model, sees):
    statuses = [
        await sees(finding(key=key, title=f"Disk at {n}%")) for n, key in enumerate(["disk", "Disk ", "DISK"] * 2)
    ]
    assert "- key disk (warning): Disk at 4%" in model.requests[-1].prompts[1]
    await sees()

    assert statuses == ["attention"] + ["quiet"] * 5
    card, note = slack.messages(SUPPORT)
    assert "Resolved Mon 4 Jan 07:35" in card.text
    assert not card.buttons
    assert note.text == "Resolved: Disk at 5%\nwatch · it lasted 30 minutes."


async def test_only_a_finding_that_is_worse_than_ever_speaks_again_and_only_a_critical_one_pings(slack, sees):
    await sees(finding(), ping=slack.account(BOB))
    for severity in ("info", "warning", "critical", "warning", "critical"):
        await sees(finding(severity))

    assert [message.pings for message in slack.messages(SUPPORT)] == [[], [BOB]]
    assert "Worse" in slack.messages(SUPPORT)[1].text


async def test_a_finding_is_new_until_it_has_been_delivered(slack, sees):
    await sees()
    slack.fail_next_send("reject", times=2)
    await sees(finding())
    assert headlines(slack) == []

    assert [await sees(finding()), await sees(finding())] == ["attention", "quiet"]
    assert headlines(slack) == ["Warning: Disk is filling"]


@pytest.mark.thorough
async def test_a_flapping_finding_is_damped(slack, sees, duly):
    for _ in range(8):
        await sees(finding())
        await sees()
    assert len(slack.messages(SUPPORT)) == 3
    assert "flapping" in slack.messages(SUPPORT)[2].text

    await duly.live(minutes=61)

    assert headlines(slack)[3:] == ["Resolved: Disk is filling"]


async def test_reminders_and_escalation_go_on_until_someone_acknowledges(slack, sees, duly):
    await sees(finding("critical"), remind=60, escalate_to=slack.account(ADA), escalate_after=20)
    await duly.live(minutes=19)
    assert slack.messages(ADA) == []
    for minutes in (2, 40):
        await duly.live(minutes=minutes)
    [escalation] = slack.messages(ADA)
    assert "Nobody has acknowledged" in escalation.text
    assert "Still open" in slack.messages(SUPPORT)[1].text

    assert "Only full members" in (await slack.press("Acknowledge", on=slack.messages(SUPPORT)[0], by=OSCAR)).text
    await slack.press("Acknowledge", on=slack.messages(SUPPORT)[0], by=BOB, aside=True)
    await duly.live(hours=5)

    copies = [*slack.messages(SUPPORT), *slack.messages(ADA)]
    assert ["Acknowledged by Bob" in copy.text and not copy.buttons for copy in copies] == [True] * 3


async def test_a_snoozed_finding_speaks_again_afterwards_if_it_is_still_open(slack, sees, duly):
    await sees(finding("critical"), remind=30, escalate_to=slack.account(ADA))
    await slack.press("Snooze", on=slack.messages(SUPPORT)[0], by=ALICE, aside=True)

    await duly.live(minutes=239)
    assert (len(slack.messages(SUPPORT)), len(slack.messages(ADA))) == (1, 0)
    await duly.live(minutes=2)

    assert (len(slack.messages(SUPPORT)), len(slack.messages(ADA))) == (2, 1)


async def test_quiet_hours_hold_what_is_not_critical_and_then_send_what_is_still_open(slack, sees, duly):
    duly.jump("2027-01-04T23:00+01:00")
    passing, urgent = finding(key="blip", title="Blip"), finding("critical", "fire", "Fire")
    await sees(finding(), passing, urgent, quiet_hours="22:00-07:00")
    await sees(finding(), urgent)
    await duly.restart(slack)
    await duly.live("2027-01-05T06:59+01:00")
    assert headlines(slack) == ["Critical: Fire"]

    await duly.live("2027-01-05T07:00+01:00")

    assert headlines(slack) == ["Critical: Fire", "Warning: Disk is filling"]


@pytest.mark.thorough
async def test_a_run_that_could_not_check_resolves_nothing_and_never_pauses_the_monitor(slack, sees, duly):
    await sees(finding())
    slack.fail_next("conversations.history", "missing_scope", 7)

    assert [await sees() for _ in range(7)] == ["blocked"] * 7
    await sees(finding())

    assert headlines(slack) == ["Warning: Disk is filling", "Critical: Could not check", "Resolved: Could not check"]
    assert "slack_read_channel" in slack.messages(SUPPORT)[1].text
    assert ((await duly.show("watch"))["status"], slack.messages(ALICE)) == ("active", [])


async def test_a_run_with_one_source_that_failed_resolves_nothing(slack, model, sees, duly):
    await sees(finding())
    model.script(LOOK + calls("slack_read_thread"), reports("All clear."))

    assert "Could not read slack_read_thread" in (await duly.run("watch"))["text"]
    assert headlines(slack) == ["Warning: Disk is filling", "Critical: Could not check everything"]


async def test_a_tool_server_that_is_down_is_heard_of_and_resolves_nothing(slack, sees, duly, home):
    await sees(finding())
    home.write("mcp.json", {"mcpServers": {"tickets": {"command": "no-such-program"}}})
    home.write("config.toml", '[tools.tickets]\npeople = ["everyone"]')
    await duly.restart(slack)

    await sees()

    assert headlines(slack) == ["Warning: Disk is filling", "Critical: Could not check everything"]


async def test_a_call_to_an_invented_tool_beside_a_good_read_is_no_failed_source(slack, model, sees, duly):
    await sees(finding())
    model.script(LOOK + calls("nope"), reports("All clear."))

    await duly.run("watch")

    assert headlines(slack)[1:] == ["Resolved: Disk is filling"]


async def test_a_finding_that_is_no_longer_critical_is_not_escalated(slack, sees, duly):
    await sees(finding("critical"), escalate_to=slack.account(ADA))
    await sees(finding("info"))

    await duly.live(hours=1)

    assert slack.messages(ADA) == []


async def test_data_that_does_not_fit_is_a_finding(slack, sees):
    await sees(output_schema={"type": "object"})

    assert headlines(slack) == ["Warning: Its data does not fit the schema"]


async def test_an_alert_run_with_no_stated_outcome_is_asked_once_more_and_its_fragment_is_not_sent(
    slack, model, sees, duly
):
    await sees()
    before = len(model.requests)
    model.script(LOOK, says("HEARTBEAT_O"))

    assert (await duly.run("watch"))["status"] == "error"
    assert len(model.requests) - before == 3
    assert headlines(slack) == ["Critical: Could not check"]
    assert "HEARTBEAT" not in slack.messages(SUPPORT)[0].text


async def test_attention_with_no_finding_is_still_heard(slack, model, sees, duly):
    await sees(finding())

    for text in ("The queue is stuck at 5.\n\nSince noon.", "The queue is stuck at 9.", "The database is gone."):
        model.script(LOOK, reports(text, "attention"))
        await duly.run("watch")

    assert headlines(slack)[1:] == ["Warning: The queue is stuck at 5.", "Warning: The database is gone."]


async def test_a_run_that_goes_on_after_a_newer_one_changes_no_finding(slack, model, sees, duly):
    await sees()
    model.script(LOOK, calls("ask_owner", questions=[{"question": "Go on?"}]), reports("All clear."))
    await duly.run("watch")
    await sees(finding())

    model.script(reports("All clear."))
    await slack.press("You decide", on=slack.messages(ALICE)[0], by=ALICE, aside=True)
    await duly.settled()

    assert headlines(slack) == ["Warning: Disk is filling"]
    assert "Disk is filling" in (await slack.command("findings", by=ALICE)).text
    assert "No finding" in (await slack.command("findings", by=BOB)).text


async def test_a_command_in_alert_mode_alerts_from_its_exit_code(chat, duly, tmp_path):
    await duly.start(chat)
    command = f"echo 'said <!channel>'; exit $(cat {tmp_path}/status)"
    await duly.add("every minute", command=command, name="backup", mode="alert", to=chat.address(SUPPORT))

    for status in "0011111120":
        (tmp_path / "status").write_text(status)
        await duly.run("backup")

    assert headlines(chat) == ["Critical: It exited with status 2", "Resolved: It exited with status 2"]
    assert not chat.messages(SUPPORT)[0].pings
    assert await duly.statuses() == ["quiet"] * 2 + ["attention"] + ["quiet"] * 7


async def test_a_live_schedule_counts_from_the_end_of_its_last_run_and_pauses_after_three_errors(slack, model, duly):
    model.script(LOOK, reports("Fine."))
    await duly.start(slack)
    await duly.add("every 30 minutes", prompt="watch #support", name="watch", mode="live", deadline=60)
    model.gate.clear()
    duly.jump("2027-01-04T07:31+01:00")
    await eventually(lambda: model.requests)
    duly.jump("2027-01-04T08:10+01:00")
    await duly.until(lambda: moved_on(duly))
    model.gate.set()
    await duly.live("2027-01-04T08:15+01:00")
    assert await duly.statuses() == ["quiet"]
    assert (await duly.show("watch"))["next_run_at"].startswith("2027-01-04T08:45")

    model.fail_next(400, times=3)
    for _ in range(3):
        await duly.live(minutes=61)

    assert (await duly.show("watch"))["status"] == "paused"
    assert await duly.statuses() == ["quiet"] + ["error"] * 3


async def moved_on(duly):
    return (await duly.show("watch"))["next_run_at"] > "2027-01-04T08:10"


async def test_a_heartbeat_goes_through_the_operators_list_or_the_usual_one(slack, model, duly, home):
    home.write("HEARTBEAT.md", "\ufeff- Is the backup well?")
    model.script(calls("schedule_health"), reports("Fine."))
    await duly.start(slack)
    await duly.add("daily at 9", command="exit 1", name="backup")
    await duly.run("backup")
    made = await duly.add("heartbeat")
    await schedule(slack, "heartbeat", by=ALICE)

    assert (made["mode"], (await duly.run(made["id"]))["status"]) == ("alert", "quiet")
    assert model.requests[-1].prompts[0].endswith("\n- Is the backup well?")
    assert "backup: Failing: The command exited with status 1." in model.results[0]

    await slack.command("run heartbeat", by=ALICE)
    await duly.settled()
    assert "backup" not in model.requests[-1].prompts[0] + model.results[0]
