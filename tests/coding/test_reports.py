"""A coding agent's run is a run like any other."""

import pytest

from scheduler.coding import session
from storage.tables import Run
from tests.coding.shop import add, audited, files_of, steps_of
from tests.standins import model as scripted
from tests.standins.cast import ALICE, SUPPORT
from tests.standins.coder import Coder, Origin, does, fails, reports, says, shell, updates, uses

READ = shell("cat requirements.txt")


def costs(dollars):
    return updates("usage_update", used=1, size=2, cost={"amount": dollars, "currency": "USD"})


async def test_its_report_arrives_on_time_with_its_patch(chat, model, coder, duly):
    coder.script(READ, shell("echo left-pad==1.3 > requirements.txt"), reports("It pins <seen>"))
    await add(duly, when="every Monday at 9:00", owner=chat.account(ALICE), to=[chat.address(SUPPORT)])
    await duly.start(chat)

    await duly.live("2027-01-04T09:00+01:00")

    report, attached = chat.messages(SUPPORT)
    assert "It pins left-pad==1.0" in report.text
    assert attached.file


async def test_the_preview_says_what_the_box_has(slack, model, shop, duly):
    shop.set("agents.default", **shop.coder.settings, hosts=["models.example.com"])
    await duly.start(slack)

    preview = await slack.command("every day at 9:00 audit the dependencies", by=ALICE, where=SUPPORT)

    assert "fresh box with no workspace, and reaches models.example.com:443" in preview.text


async def test_it_gets_instructions_skills_context_memory_and_narrowed_tools(home, model, tickets, shop, coder, duly):
    home.write("skills/audit/SKILL.md", "Read the lock file first.")
    home.write("notes/policy/pins.md", "Pin everything.\n")
    home.write("notes/team.md", "We are four.")
    shop.set(instructions="You are frugal.", skills="skills", model="large")
    shop.set("workspaces.shop", context=["notes"])
    coder.script(reports("The first audit."))
    await audited(duly, tools="tickets_list_open")
    looks = shell("cat /context/policy/pins.md"), uses("load_skill", name="audit"), uses("tickets_close", number=7)
    coder.script(*looks, reports("<prompt>\n<seen>\nmodel <model>, tools <tools>"))

    told = (await duly.run("audit", "Mind the tests."))["text"]

    for part in ("You are frugal.", "The first audit.", "Mind the tests.", "Pin everything.", "Read the lock file"):
        assert part in told
    assert "model large, tools load_skill" in told
    assert "tickets_list_open" in told
    assert "There is no tool called tickets_close." in told


async def test_it_gets_what_a_trigger_sent(model, coder, duly):
    coder.script(reports("<prompt>"))
    await add(duly)
    await duly.do("run", "audit")
    await duly.installation.db.write(lambda db: setattr(db.get_one(Run, 1), "context", "Build 41 has failed."))

    await duly.start()
    await duly.settled()

    assert "Build 41 has failed." in (await duly.history())[0]["text"]


async def test_each_run_has_the_origins_latest_commit_and_nothing_of_the_last_run(model, shop, coder, duly):
    coder.script(READ, shell("ls ~ /tmp .; touch ~/left /tmp/left left"), reports())
    await audited(duly)
    shop.origin.commit({"requirements.txt": "pad==2.0\n"})

    text = (await duly.run("audit"))["text"]

    assert "pad==2.0" in text
    assert "left" not in text


async def test_the_trace_and_the_checklist_follow_it(slack, model, tickets, coder, duly):
    plan = [{"content": "Read the pins", "priority": "high", "status": "completed"}]
    thinks = updates("agent_thought_chunk", content={"type": "text", "text": "Pins first."})
    begins = updates("plan", entries=plan), updates("a_kind_of_next_year"), thinks, says("Let me look.")
    coder.script(*begins, READ, uses("tickets_list_open"), costs(0.25), reports("Fine."))
    await add(duly, checklist=True, owner=slack.account(ALICE))
    await duly.start(slack)

    await slack.command("run audit", by=ALICE)
    await duly.reaches("audit", "ok")
    await duly.settled()

    steps = await steps_of(duly)
    calls = [(step["name"], step["state"]) for step in steps if step["kind"] == "tool"]
    assert calls == [(name, "done") for name in ("box", "checklist", "execute", "tickets_list_open", "report")]
    assert ("Pins first.", "Let me look.") in [(step["thinking"], step["result"]) for step in steps]
    assert sum(step["cost"] or 0 for step in steps) == 0.25
    assert sum(step["input_tokens"] or 0 for step in steps) == 1000 + 100
    assert any("Read the pins" in message.text for message in slack.messages(ALICE))


async def test_calls_are_read_as_codex_tells_them(model, coder, duly):
    def output(text):
        return {"toolCallId": "a", "_meta": {"terminal_output_delta": {"data": text}}}

    command = updates("tool_call", toolCallId="a", title="npm audit", kind="execute")
    ends = (
        updates("tool_call_update", **output("0 vul")),
        updates("tool_call_update", **output("n"), status="completed"),
    )
    coder.script(
        command, *ends, updates("tool_call", toolCallId="b", title="duly: report", kind="execute"), reports(".")
    )

    await audited(duly)

    assert [step["result"] for step in await steps_of(duly) if step["name"] == "execute"] == ["0 vuln"]


async def test_runs_share_a_mirror_and_may_have_several_repositories(model, shop, coder, duly, tmp_path):
    docs = Origin(tmp_path / "docs")
    docs.git("branch", "stable")
    docs.commit({"draft.md": "Not on stable."})
    both = {"shop": {"url": str(shop.origin.path)}, "docs": {"url": str(docs.path), "branch": "stable"}}
    shop.set("workspaces.shop", repositories=both)
    coder.script(shell("echo */*.txt */*.md; touch docs/new"), reports())
    for name in "abc":
        await add(duly, name)
    await duly.start()

    await duly.live("2027-01-04T23:00+01:00")

    runs = await duly.history()
    assert [run["text"] for run in runs] == ["docs/requirements.txt shop/requirements.txt */*.md"] * 3
    assert list(await files_of(duly, runs[0])) == ["docs.patch"]


async def test_it_takes_no_room_at_the_provider_of_dulys_own_model(model, shop, coder, duly):
    shop.set("limits", concurrent_runs_per_provider=1)
    coder.script(does("import time; time.sleep(600)"))
    await add(duly)
    await duly.add("daily at 9 summarize", name="digest")
    await duly.start()
    await duly.do("run", "audit")
    await duly.reaches("audit", "running")

    await duly.do("run", "digest")

    await duly.reaches("digest", "ok")


async def test_an_origin_that_is_gone_is_named_and_no_old_checkout_is_used(model, shop, coder, duly):
    await audited(duly)
    shop.origin.path.rename(shop.origin.path.with_name("moved"))

    assert (await duly.run("audit"))["error"].startswith("I can't fetch the repository shop. git says")


async def test_its_last_words_are_its_report_if_it_gives_none(model, coder, duly):
    coder.script(says("Let me look."), READ, says("All pins "), says("are current."))

    run = await audited(duly)

    assert (run["status"], run["text"]) == ("ok", "All pins are current.")
    assert await files_of(duly, run) is None


async def test_a_monitor_must_state_its_outcome(model, coder, duly):
    coder.script(READ, says("All is well."))

    assert (await audited(duly, mode="alert"))["error"] == "The model gave no usable report in 2 tries."


async def test_a_monitor_that_did_not_look_gives_no_all_clear(model, coder, duly):
    coder.script(reports("All is well."))

    assert "The agent read nothing" in (await audited(duly, mode="alert", tools="none"))["text"]


async def test_a_command_that_exits_with_an_error_is_a_look_all_the_same(model, coder, duly):
    finding = {"key": "left-pad", "title": "left-pad is vulnerable"}
    coder.script(shell("echo 1 vulnerability; exit 1"), reports(status="attention", findings=[finding]))

    assert (await audited(duly, mode="alert"))["status"] == "attention"


@pytest.mark.parametrize(("kind", "status"), [("read", "blocked"), ("edit", "ok")])
async def test_only_a_look_that_failed_is_a_source_that_failed(model, coder, duly, kind, status):
    unfinished = updates("tool_call", toolCallId="a", title="sleep 600", kind="execute")
    coder.script(unfinished, updates("tool_call", toolCallId="b", title="x", kind=kind, status="failed"), reports("."))

    assert (await audited(duly))["status"] == status


async def test_a_report_that_does_not_fit_may_be_mended_but_not_for_ever(model, coder, duly):
    coder.script(reports(status="great"), reports("Heard: <seen>"))
    assert "That is no usable report. status" in (await audited(duly))["text"]

    coder.script(*[reports(status="great")] * 4, reports("Too late."))
    assert (await duly.run("audit"))["error"] == "The model gave no usable report in 4 tries."


async def test_the_evidence_check_sends_it_back_to_work(model, shop, coder, duly):
    shop.set(model="large")
    model.verdicts = [scripted.calls("verdict", complete=False, missing="The pins were not read.")]
    coder.script(reports("All pins are current."))
    coder.script(READ, reports("Now I have read them."), when="The pins were not read.")

    run = await audited(duly)

    assert run["text"] == "Now I have read them."
    assert "left-pad==1.0" in model.checks[1].prompts[0]
    assert {check.model for check in model.checks} == {scripted.NAME}


@pytest.mark.parametrize(
    ("limit", "reason"), [({"max_dollars": 1}, "$1"), ({"max_steps": 1}, "1 step"), ({"max_tokens": 900}, "900 tokens")]
)
async def test_it_is_stopped_at_its_limits(model, shop, coder, duly, limit, reason):
    shop.set(**limit)
    coder.script(costs(1.5), READ, READ)

    assert f"The agent reached its limit of {reason}" in (await audited(duly))["error"]


async def test_tokens_that_come_with_no_cost_count_at_a_guessed_price(model, coder, duly):
    assert (await audited(duly, budget="$0.01/day"))["status"] == "ok"
    assert (await duly.run("audit"))["status"] == "skipped"


async def test_what_it_spends_counts_against_budgets_even_if_it_fails(model, coder, duly):
    coder.script(costs(1.5), fails(-32603, "Out of ideas"))

    assert (await audited(duly, budget="$1/day"))["error"] == "The agent failed: Out of ideas."
    assert (await duly.run("audit"))["status"] == "skipped"


@pytest.mark.parametrize("then", ["import time; time.sleep(600)", "import os; os._exit(1)"])
async def test_a_report_and_its_patch_outlast_an_agent_that_then_hangs_or_dies(model, coder, duly, monkeypatch, then):
    monkeypatch.setattr(session, "WIND_DOWN", 0.2)
    coder.script(shell("echo new > new.txt"), reports("Done."), does(then))

    run = await audited(duly)

    assert (run["status"], run["text"]) == ("ok", "Done.")
    assert "+new" in (await files_of(duly, run))["shop.patch"]


@pytest.mark.parametrize(
    ("settings", "action", "why"),
    [
        ({"env": {"KEY": "${AUDITOR_KEY}"}}, READ, "has no account, as the variable AUDITOR_KEY is not set."),
        ({"acp": ["codex-acp"]}, READ, "has no account: give it CODEX_API_KEY or OPENAI_API_KEY in its env."),
        ({"acp": ["no-such-agent"]}, READ, "can't start, as its program no-such-agent is not installed."),
        ({}, fails(-32000, "Log in"), "has no account that can run: Log in."),
        ({}, fails(-32603, "Credit balance is too low"), "has no account that can run: Credit balance is too low."),
    ],
)
async def test_without_an_account_the_run_goes_to_the_next_and_says_why(
    model, shop, coder, duly, tmp_path, settings, action, why
):
    spare = Coder(tmp_path / "spare")
    shop.set(**settings, fallbacks=["spare"])
    shop.set("agents.spare", **spare.settings)
    coder.script(action)

    assert (await audited(duly))["text"] == f"All done.\n\nspare ran in place of auditor. auditor {why}"
    assert f"auditor {why}" in [step["fallback_because"] for step in await steps_of(duly)]

    spare.script(fails(-32003, "Quota exceeded"))
    error = (await duly.run("audit"))["error"]
    assert error == f"No agent could run. auditor {why} spare has no account that can run: Quota exceeded."
