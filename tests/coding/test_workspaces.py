"""Origins and context as operators really have them."""

import pytest

from scheduler.base.errors import Refusal
from tests.coding.shop import add, audited
from tests.standins.coder import reports, shell, uses


def point_at(shop, url, **settings):
    shop.set("workspaces.shop", repositories={"shop": {"url": str(url), **settings}})


@pytest.mark.parametrize("branch", ["main", "refs/heads/main"])
async def test_a_tag_is_not_taken_for_the_branch_of_the_same_name(model, shop, coder, duly, branch):
    shop.origin.git("tag", "main")
    shop.origin.commit({"requirements.txt": "pad==2.0"})
    point_at(shop, shop.origin.path, branch=branch)
    coder.script(shell("cat requirements.txt"), reports())

    assert (await audited(duly))["text"] == "pad==2.0"


async def test_an_origin_may_be_a_shallow_clone(model, shop, coder, duly, tmp_path):
    clone = tmp_path / "clone"
    shop.origin.git("clone", "--bare", ".", clone)
    point_at(shop, clone)
    push = uses("push_branch", repository="shop", message="Add a file")
    coder.script(shell("cat requirements.txt; git log --oneline | wc -l; touch new"), push, reports())
    await audited(duly)
    shop.origin.commit({"requirements.txt": "pad==2.0\n"})
    shop.origin.commit({"requirements.txt": "pad==3.0\n"})
    shop.origin.git("-C", clone, "fetch", "--depth=1", shop.origin.path, "+main:main")
    await duly.edit("audit", writes="allow")

    assert (await duly.run("audit"))["text"].startswith("pad==3.0\n1\nPushed")


@pytest.mark.parametrize(
    ("settings", "why"), [({}, "is empty, or has no default branch"), ({"branch": "mian"}, "has no branch mian")]
)
async def test_a_branch_that_is_not_there_is_named(model, shop, coder, duly, tmp_path, settings, why):
    shop.origin.git("init", "--bare", tmp_path / "empty")
    point_at(shop, tmp_path / "empty", **settings)

    assert why in (await audited(duly))["error"]


async def test_a_token_in_place_of_the_urls_user_is_not_repeated(model, shop, coder, forge, duly):
    point_at(shop, forge.url.replace("://", "://dummy-shop-token@"))

    error = (await audited(duly))["error"]

    assert "could not read Password" in error
    assert "dummy-shop-token" not in error


async def test_a_checkout_that_does_not_fit_names_the_setting(model, shop, coder, duly):
    shop.origin.commit({"big": "x" * 3_000_000})
    shop.set(max_disk_mb=1)

    assert "max_disk_mb" in (await audited(duly))["error"]


async def test_context_from_beside_dulys_home_is_in_the_context_folder(home, model, shop, coder, duly):
    home.write("notes/team.md", "We are four.")
    home.write("../policy.md", "Pin everything.")
    shop.set("workspaces.shop", context=["notes", "../policy.md"])
    coder.script(shell("grep -rh . /context | sort"), reports())

    assert (await audited(duly))["text"] == "Pin everything.\nWe are four."


async def test_a_context_file_that_cannot_be_read_is_named(home, model, shop, duly):
    # Unlike a file with no permissions, this one fails for root too.
    (home.path / "team.md").symlink_to("/proc/self/mem")
    shop.set("workspaces.shop", context=["team.md"])

    with pytest.raises(Refusal, match=r"I can't read team\.md"):
        await add(duly)


async def test_a_file_in_the_folder_where_duly_was_started_can_be_shown(
    model, shop, coder, duly, tmp_path, monkeypatch
):
    (file := tmp_path / "rules.md").write_text("Pin everything.")
    monkeypatch.chdir(tmp_path)
    shop.set(readable=[*coder.settings["readable"], str(file)])
    coder.script(shell(f"cat {file}"), reports())

    assert (await audited(duly))["text"] == "Pin everything."
