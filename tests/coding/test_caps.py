"""A box gets no more memory, processes or tool servers than its agent's settings give it."""

import os
import tracemalloc

import pytest

from scheduler.coding import diagnosis
from scheduler.config.files import Repository
from scheduler.workspaces.mirror import GitFailed, Mirror
from tests.coding.shop import audited, processes_naming
from tests.standins.coder import does, reports, shell, uses
from tests.standins.tickets import Tickets

HOLDS = "held = bytearray(b'x') * 2**20 * {}"
FORKS = "import os, time\nfor _ in range(4):\n    if not os.fork(): {}; time.sleep(600)\npass"


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        (HOLDS.format(160), "150 MB of memory, and was stopped. The operator can raise max_memory_mb."),
        (FORKS.format("held = bytearray(b'x') * 2**20 * 40"), "150 MB of memory"),
        ("import os; os.system('for n in $(seq 45); do sleep 600 & done')", "40 processes and threads"),
    ],
)
async def test_a_box_that_passes_a_cap_is_stopped(model, shop, coder, duly, tmp_path, statement, reason):
    shop.set(max_memory_mb=150, max_processes=40)
    coder.script(does(f"{statement}; import time; time.sleep(600)"))

    run = await audited(duly)

    assert (run["status"], f"The agent used more than {reason}" in run["error"]) == ("error", True)
    assert not processes_naming(tmp_path)


async def test_memory_that_processes_share_counts_once(model, shop, coder, duly):
    shop.set(max_memory_mb=150)
    coder.script(does(f"{HOLDS.format(50)}; {FORKS.format(0)}; time.sleep(0.3)"), reports("Done."))

    assert (await audited(duly))["status"] == "ok"


async def test_the_kernel_kills_a_box_first(model, coder, duly):
    coder.script(shell("cat /proc/self/oom_score_adj"), reports())

    assert "1000" in (await audited(duly))["text"]


@pytest.mark.parametrize(
    ("own", "limits", "warnings"),
    [
        ("0::/system/duly", {"system/duly/memory.max": "max", "system/pids.max": "max"}, 2),
        ("0::/system/duly", {"system/memory.max": "1000000", "system/duly/pids.max": "500"}, 0),
        ("4:memory:/duly\n0::/", {"memory/duly/memory.limit_in_bytes": "1000000"}, 1),
        ("4:memory:/duly\n0::/", {"memory/duly/memory.limit_in_bytes": str(2**63 - 4096)}, 2),
    ],
)
async def test_doctor_says_what_the_kernel_does_not_cap(coder, duly, tmp_path, monkeypatch, own, limits, warnings):
    for name, text in {"own": own, **limits}.items():
        (tmp_path / "cgroups" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "cgroups" / name).write_text(f"{text}\n")
    monkeypatch.setattr(diagnosis, "_CGROUPS", tmp_path / "cgroups")
    monkeypatch.setattr(diagnosis, "_OWN_CGROUPS", tmp_path / "cgroups" / "own")
    monkeypatch.setattr(os, "getuid", lambda: 0)

    said = await diagnosis.try_agent((await duly.operator()).duly, "auditor")

    assert "It is stopped past 4,096 MB of memory or 4,096 processes." in said
    assert said.count("The kernel does not cap") == warnings


async def test_with_no_tools_key_it_gets_no_server_even_one_named_like_a_built_in(
    model, shop, coder, duly, home, tmp_path
):
    tickets = Tickets(tmp_path / "tickets")
    home.write("mcp.json", {"mcpServers": {"tickets": tickets.entry, "fetch": tickets.entry}})
    coder.script(uses("tickets_list_open"), uses("fetch_list_open"), reports())

    run = await audited(duly)

    assert (run["text"].count("There is no tool called"), tickets.calls) == (2, [])


async def test_little_of_what_an_origin_says_is_kept(shop, duly, home, tmp_path):
    (ssh := tmp_path / "bin" / "ssh").parent.mkdir()
    ssh.write_text("#!/bin/sh\nyes Go away. | head -c 30000000 >&2\nexit 1\n")
    ssh.chmod(0o755)
    home.set(PATH=f"{ssh.parent}:{os.environ['PATH']}")
    mirror = Mirror((await duly.operator()).duly, Repository(url="ssh://127.0.0.1/shop"))
    tracemalloc.start()
    try:
        with pytest.raises(GitFailed, match="Go away"):
            await mirror.update()
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()
