"""Writes from a box: under the write level, once, and truly reported."""

import asyncio
import shutil

import pytest

from storage.tables import Run
from tests.coding.shop import AGAIN, add, audited, files_of
from tests.harness import card_for
from tests.standins.cast import ALICE
from tests.standins.coder import does, reports, says, shell, uses
from tests.standins.loopback import eventually

RAISE = shell("echo left-pad==1.3 > requirements.txt")
PUSH = uses("push_branch", repository="shop", message="Raise left-pad to 1.3")
CLOSE_7 = uses("tickets_close", number=7)
HANG = does("import time; time.sleep(600)")


async def waiting(duly, slack, **options):
    run = await audited(duly, slack, owner=slack.account(ALICE), **{"writes": "ask"} | options)
    assert run["status"] == "waiting"
    return card_for(slack, ALICE)


async def decided(duly, slack, button):
    await slack.press(button, on=card_for(slack, ALICE), by=ALICE, aside=True)
    await duly.reaches("audit", "ok")
    return (await duly.history())[0]


async def test_a_read_only_schedule_gets_a_patch_and_changes_nothing(model, tickets, shop, coder, duly):
    coder.script(RAISE, PUSH, CLOSE_7, reports())

    run = await audited(duly)

    assert run["text"].endswith("Blocked, and not done: push_branch, tickets_close.")
    assert "+left-pad==1.3" in (await files_of(duly, run))["shop.patch"]
    assert (shop.origin.branches, tickets.calls) == (["main"], [])


async def test_at_allow_the_changes_become_one_commit_on_a_new_branch(model, shop, coder, duly):
    coder.script(RAISE, PUSH, PUSH, reports())
    main = shop.origin.git("rev-parse", "main")

    run = await audited(duly, writes="allow")

    branch, _ = shop.origin.branches
    assert branch.startswith("duly/raise-left-pad-to-1-")
    assert shop.origin.git("log", "--format=%an %s", f"main..{branch}") == "duly Raise left-pad to 1.3\n"
    assert shop.origin.git("show", f"{branch}:requirements.txt") == "left-pad==1.3\n"
    assert shop.origin.git("rev-parse", "main") == main
    assert "Not repeated" in run["text"]
    assert "exists already" in (await duly.run("audit"))["text"]


async def test_a_push_is_shown_whole_and_needs_neither_box_nor_mirror_later(home, slack, model, shop, coder, duly):
    coder.script(RAISE, PUSH, reports("I have pushed it."))
    coder.script(shell("cat requirements.txt"), PUSH, reports("<seen><prompt>"), when=AGAIN)
    base = shop.origin.git("rev-parse", "main")
    assert "+left-pad==1.3" in (await waiting(duly, slack)).text
    assert shop.origin.branches == ["main"]
    await duly.stop()
    shutil.rmtree(home.path / "mirrors")
    shop.origin.commit({"requirements.txt": "pad==2.0\n"})
    await duly.start(slack)

    run = await decided(duly, slack, "Approve")

    branch, _ = shop.origin.branches
    assert shop.origin.git("rev-parse", f"{branch}^") == base
    assert run["text"].startswith("left-pad==1.3\nNot repeated")
    assert "Approved by Alice. Done. Result: Pushed" in run["text"]
    assert '"I have pushed it."}\nNot delivered.' in run["text"]
    assert "+left-pad==1.3" in (await files_of(duly, run))["shop.patch"]


async def test_a_rehearsal_shows_the_push_and_does_not_make_it(slack, model, shop, coder, duly):
    coder.script(RAISE, PUSH, reports("Done."))
    await add(duly, writes="allow")
    await duly.do("run", "audit")
    await duly.installation.db.write(lambda db: setattr(db.get_one(Run, 1), "cause", "rehearsal"))

    await duly.start(slack)
    await duly.settled()

    assert "Would call push_branch" in await duly.installation.db.read(lambda db: db.get_one(Run, 1).text)
    assert shop.origin.branches == ["main"]


async def test_a_denied_call_is_not_made_or_asked_again_and_the_report_says_so(slack, model, tickets, coder, duly):
    coder.script(CLOSE_7, uses("wait_for_approvals"))
    coder.script(CLOSE_7, reports("I closed it."), when=AGAIN)
    await waiting(duly, slack)

    run = await decided(duly, slack, "Deny")

    assert tickets.calls == []
    assert run["text"].endswith("Not done: a call of tickets_close was denied.")


async def test_a_question_is_answered_in_the_next_box(slack, model, coder, duly):
    coder.script(uses("ask_owner", questions=[{"question": "Which version?", "choices": ["Newest", "Oldest"]}]))
    coder.script(reports("<prompt>"), when=AGAIN)
    await waiting(duly, slack, writes="read")

    assert "Alice answered: Oldest" in (await decided(duly, slack, "Oldest"))["text"]


async def test_a_report_that_came_before_a_write_is_not_delivered(model, tickets, coder, duly):
    coder.script(reports("Nothing to close."), CLOSE_7, says("Bye."))
    coder.script(reports("I closed 7."), when="another call after your report")

    assert (await audited(duly, writes="allow"))["text"] == "I closed 7."


async def test_after_a_restart_a_write_is_not_repeated_and_one_in_other_words_asks(slack, model, tickets, coder, duly):
    coder.script(CLOSE_7, uses("tickets_list_open"), HANG)
    coder.script(CLOSE_7, uses("tickets_close", number=7, comment="Done."), when=AGAIN)
    await add(duly, writes="allow", approvers=slack.account(ALICE))
    await duly.start(slack)
    await duly.do("run", "audit")
    await eventually(lambda: len(tickets.calls) == 2)

    await duly.restart(slack)
    await duly.reaches("audit", "waiting")
    await duly.settled()

    assert tickets.closed == [7]
    assert "not the same thing again" in card_for(slack, ALICE).text


async def test_a_write_that_a_restart_cut_off_is_of_unknown_outcome(model, tickets, coder, duly):
    coder.script(CLOSE_7, reports())
    tickets.stall.touch()
    await add(duly, writes="allow")
    await duly.start()
    await duly.do("run", "audit")
    await eventually(lambda: tickets.calls)

    await duly.stop()
    tickets.stall.unlink()
    await duly.start()
    await duly.reaches("audit", "ok")

    assert "Outcome unknown: tickets_close" in (await duly.history())[0]["text"]
    assert tickets.closed == [7]


@pytest.mark.parametrize(
    ("change", "why"),
    [("true", "there are none"), ("echo $KEY > key.txt", "they hold a secret"), ("seq 200000 > big", "more than")],
)
async def test_some_changes_cannot_be_pushed(home, model, shop, coder, duly, change, why):
    home.set(AUDITOR_ACCOUNT="dummy-auditor-key")
    shop.set(env={"KEY": "${AUDITOR_ACCOUNT}"})
    coder.script(shell(change), PUSH, reports())

    run = await audited(duly, writes="allow")

    assert why in run["text"]
    assert "dummy-auditor-key" not in str(await files_of(duly, run))
    assert shop.origin.branches == ["main"]


async def test_an_origin_that_refuses_a_push_is_a_failure_and_no_doubt(model, shop, coder, duly):
    hook = shop.origin.path / ".git/hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho No new branches today.\nexit 1\n")
    hook.chmod(0o755)
    coder.script(RAISE, PUSH, reports())

    text = (await audited(duly, writes="allow"))["text"]

    assert "No new branches today." in text
    assert "unknown" not in text


async def test_an_origin_that_wants_a_token_gets_it_and_the_box_does_not(home, model, shop, coder, forge, duly):
    home.set(SHOP_ACCESS=forge.token)
    shop.set("workspaces.shop", repositories={"shop": {"url": forge.url, "token_variable": "SHOP_ACCESS"}})
    search = shell(f"env | cat - .git/config ~/.gitconfig | grep -c {forge.token[:-1]}; git remote")
    coder.script(search, RAISE, PUSH, reports())

    assert (await audited(duly, writes="allow"))["text"].startswith("0\nPushed")
    assert len(shop.origin.branches) == 2
    stored = await asyncio.to_thread(lambda: [each for each in (home.path / "mirrors").rglob("*") if each.is_file()])
    assert not any(forge.token.encode() in each.read_bytes() for each in stored)
