"""However an agent or duly ends, nothing of the box is left, and the run says what happened."""

import shutil
import tempfile

import pytest

from scheduler.coding import session
from tests.coding.shop import AGAIN, add, audited, processes_naming, steps_of
from tests.harness import kill
from tests.standins.coder import does, reports, shell, uses
from tests.standins.loopback import eventually


@pytest.fixture
def scratch(home, tmp_path, monkeypatch):
    """Where duly would make temporary files."""
    (folder := tmp_path / "scratch").mkdir()
    home.set(TMPDIR=str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def forks(tmp_path):
    """Children that leave their session and ignore all that can be ignored. Each names the test's folder."""
    child = f"setsid sh -c 'trap \"\" TERM HUP INT; sleep 600; : {tmp_path}/child' >/dev/null 2>&1 &"
    return shell(f"echo draft > /tmp/draft; {child} {child} {child}")


def nothing_is_left(home, scratch):
    kept = {path.name.partition(".")[0] for path in home.path.iterdir()}
    has_files = any(scratch.iterdir()) or kept - {"duly", "config", "mcp", "mirrors", "used-databases"}
    return not (has_files or processes_naming(scratch.parent))


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("sys.exit('Out of memory')", "The agent exited with status 1 before it had reported: Out of memory"),
        ("import os; os.kill(os.getpid(), 9)", "The agent was killed by signal 9 before it had reported."),
        ("while True: print('y')", "The agent wrote more than 1 MB of output, and was stopped."),
        ("while True: print('y' * 999, file=sys.stderr)", "The agent wrote more than 1 MB of output, and was stopped."),
        ("while True: print('y' * 9999, end='')", "The agent wrote a line of more than 16 MB, and was stopped."),
        ("while True: update('plan', entries=[])", "The agent wrote more than 1 MB of output, and was stopped."),
        ("while True: tools.stdin.write('{}\\n')", "The agent wrote more than 1 MB of output, and was stopped."),
    ],
)
async def test_an_agent_that_dies_or_floods(home, model, shop, coder, scratch, forks, duly, statement, reason):
    shop.set(max_output_mb=1)
    coder.script(forks, does(statement))

    run = await audited(duly)

    assert (run["status"], run["error"]) == ("error", reason)
    assert nothing_is_left(home, scratch)


async def test_an_agent_that_leaves_children_behind(home, model, coder, scratch, forks, duly):
    coder.script(forks, reports("Done."))

    assert (await audited(duly))["status"] == "ok"
    assert nothing_is_left(home, scratch)


async def test_an_agent_that_hangs_is_stopped_at_the_deadline(home, model, coder, scratch, forks, duly, tmp_path):
    coder.script(forks, shell(f"sleep 600; : {tmp_path}/hanging"))
    await add(duly)
    await duly.start()
    await duly.do("run", "audit")
    await eventually(lambda: processes_naming(tmp_path / "hanging"))
    assert len(processes_naming(tmp_path / "child")) == 3

    await duly.live(minutes=16)

    assert (await duly.history())[0]["error"] == "It was stopped at its deadline of 15 minutes."
    assert "sleep 600" in (await steps_of(duly))[-1]["arguments"]["command"]
    await eventually(lambda: nothing_is_left(home, scratch))


async def test_a_program_that_does_not_speak_the_protocol(home, model, shop, coder, scratch, duly, monkeypatch):
    monkeypatch.setattr(session, "START_PATIENCE", 0.5)
    shop.set(acp=["sh", "-c", f"echo Welcome; sleep 600; : {scratch}"])

    assert "did not answer within 0.5 seconds" in (await audited(duly))["error"]
    assert nothing_is_left(home, scratch)


@pytest.mark.thorough
async def test_when_duly_is_killed_the_box_goes_with_it_and_the_run_goes_on_later(
    home, model, tickets, coder, scratch, forks, cli, tmp_path
):
    coder.script(uses("tickets_close", number=7), forks, shell(f"sleep 600; : {tmp_path}/hanging"))
    coder.script(uses("tickets_close", number=7), reports(), when=AGAIN)
    await cli("add", "in 1 second audit it", "--agent", "auditor", "--workspace", "shop", "--writes", "allow")
    server = await cli.serve()
    await eventually(lambda: processes_naming(tmp_path / "hanging"), 60)

    await kill(server)

    await eventually(lambda: nothing_is_left(home, scratch))
    [run] = await cli.json("run-due")
    assert run["status"] == "ok"
    assert "Not repeated" in run["text"]
    assert "duly stopped during this run" in run["text"]
    assert tickets.closed == [7]


@pytest.mark.thorough
@pytest.mark.parametrize("bwrap", [None, "echo 'bwrap: No permissions to create new namespace' >&2; exit 1"])
async def test_where_no_box_can_be_made_nothing_runs_and_doctor_says_why(home, model, shop, duly, cli, tmp_path, bwrap):
    (programs := tmp_path / "programs").mkdir()
    for name in ("git", "rm"):
        (programs / name).symlink_to(shutil.which(name))
    if bwrap:
        (programs / "bwrap").write_text(f"#!/bin/sh\n{bwrap}\n")
        (programs / "bwrap").chmod(0o755)
    shop.set(acp=[shutil.which("touch"), str(tmp_path / "ran")])
    home.set(PATH=str(programs))

    run, doctor = await audited(duly), await cli("doctor")

    for said in (run["error"], " ".join(doctor.out.split())):
        assert ("No permissions" if bwrap else "bwrap is not installed") in said
        assert "apt install bubblewrap" in said
    assert doctor.code == 1
    assert not (tmp_path / "ran").exists()


async def test_doctor_starts_each_agent_and_fetches_each_workspace(shop, coder, cli, tmp_path):
    shop.set("agents.broken", acp=["sh", "-c", "echo No config. >&2; exit 2"])
    shop.set("workspaces.gone", repositories={"old": {"url": str(tmp_path / "gone")}})

    checks = {check["text"]: check["passed"] for check in await cli.json("doctor")}

    commit = shop.origin.git("rev-parse", "main")[:12]
    assert any(passed for text, passed in checks.items() if "auditor starts in a box, and can reach no host." in text)
    assert checks[f"The workspace shop has shop at {commit}, 0 context files."]
    failed = " ".join(text for text, passed in checks.items() if not passed)
    assert "The agent broken does not start in a box. The agent exited with status 2" in failed
    assert "I can't fetch the repository old. git says" in failed
