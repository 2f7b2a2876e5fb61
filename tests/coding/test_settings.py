"""What is refused, as a schedule is saved and again as it runs. None of this needs a box."""

import pytest

from scheduler.base.errors import Refusal
from scheduler.config.files import load_config
from tests.coding.shop import add
from tests.standins.cast import ALICE

ON_A_FORGE = {"repositories": {"shop": {"url": "git@forge.example:acme/shop.git", "token_variable": "SHOP_ACCESS"}}}


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("agent", "workspace", "reason"),
    [
        ({"env": {"X": "Bearer ${SHOP_ACCESS}"}}, ON_A_FORGE, "would get a credential that can push, as X"),
        ({"env": {"GH_TOKEN": "${UNSET}"}}, {}, "would get a credential that can push, as GH_TOKEN"),
        ({"hosts": ["api.forge.example"]}, ON_A_FORGE, "could reach the origin of shop at api.forge.example:443"),
        ({"hosts": ["localhost:3000"]}, {"repositories": {"a": {"url": "http://127.0.0.1:3000/a"}}}, "origin of a"),
        ({"fallbacks": ["loose"]}, {}, "the agent loose would get a credential"),
        ({"env": {"X": "${SLACK_BOT_TOKEN}"}}, {}, "would get one of duly's own secrets as X"),
        ({}, ON_A_FORGE | {"context": ["token.md"]}, "its context file token.md holds a credential"),
        ({}, {"context": ["deploy"]}, "its context file deploy holds a credential"),
        ({}, {"context": ["config.toml"]}, "its context file config.toml holds a credential"),
        ({}, {"context": ["duly.db"]}, "can only be text"),
        ({}, {"context": ["gone.md"]}, "The context of the workspace shop is missing"),
    ],
)
async def test_a_workspace_must_be_info_only(home, slack, model, shop, duly, agent, workspace, reason):
    home.set(SHOP_ACCESS="dummy-shop-token")
    home.write("token.md", "Push with dummy-shop-token.")
    home.write("deploy", "-----BEGIN OPENSSH PRIVATE KEY-----")
    await add(duly)
    await duly.stop()
    shop.set("agents.loose", acp=["loose"], env={"GITHUB_TOKEN": "dummy"})
    shop.set(**agent)
    shop.set("workspaces.shop", **workspace)
    await duly.start()

    with pytest.raises(Refusal, match=reason):
        await add(duly, "other")
    assert reason in (await duly.run("audit"))["error"]


async def test_a_box_gets_no_way_to_dulys_own_port(home, model, shop, duly):
    home.set(DULY_HTTP="0.0.0.0:8321")
    shop.set(hosts=["localhost:8321"])

    with pytest.raises(Refusal, match="could reach duly's own HTTP port"):
        await add(duly)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"workspace": "attic"}, "There is no workspace called attic"),
        ({"workspace": "vault"}, "Alice may not use the workspace vault"),
        ({"agent": "default"}, "Only a coding agent can have a workspace"),
    ],
)
async def test_a_schedule_names_a_workspace_that_its_owner_may_use(slack, model, shop, duly, options, reason):
    shop.set("workspaces.vault", context=[])

    with pytest.raises(Refusal, match=reason):
        await add(duly, owner=slack.account(ALICE), **options)


async def test_only_the_evidence_check_needs_a_model_of_dulys(shop, duly):
    with pytest.raises(Refusal, match="reports are checked by a model of duly's"):
        await add(duly)

    await add(duly, verify=False)
    assert len(await duly.listed()) == 1


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('[agents.a]\nhosts = ["example.com"]', "hosts is only for a coding agent"),
        ('[agents.a]\nacp = ["x"]\nfallback_models = ["m"]', "fallback_models is not for a coding agent"),
        ('[agents.a]\nacp = ["x"]\nhosts = ["*.example.com"]', "with no wildcard"),
        ('[agents.a]\nacp = ["x"]\nfallbacks = ["b"]\n[agents.b]', "no such agent has acp"),
        ('[agents.a]\nacp = ["x"]\n[agents.b]\ndelegates = ["a"]', "can't be a delegate"),
        ('[workspaces.w.repositories.r]\nurl = "https://me:dummy@example.com/r"', "name it in token_variable"),
        ('[workspaces.w.repositories."../r"]\nurl = "/r"', "should match pattern"),
    ],
)
def test_a_setting_that_cannot_work_is_named(home, text, reason):
    home.write("config.toml", text)

    with pytest.raises(Refusal, match=reason):
        load_config(home.path)
