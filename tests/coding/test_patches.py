"""What the agent changes comes back whole, readable, and with nothing else in it."""

import pytest

from tests.coding.shop import AGAIN, audited, files_of, steps_of
from tests.harness import card_for
from tests.standins.cast import ALICE
from tests.standins.coder import reports, shell, uses

RAISE = shell("echo left-pad==1.3 > requirements.txt")
PUSH = uses("push_branch", repository="shop", message="Raise left-pad")


@pytest.mark.parametrize(
    ("change", "changed"),
    [
        ("git mv requirements.txt 'pïns 1.txt'; git commit -qm Move", "R100"),
        ("rm -rf .git requirements.txt; mkdir build; echo ignored > build/out", "D"),
        (r"printf 'a\0b' > logo.png", "A"),
        (r"printf 'caf\351\r\n' > requirements.txt", "M"),
        (r"printf 'one\r\ntwo' > requirements.txt; chmod +x requirements.txt", "M"),
    ],
)
async def test_the_patch_applies_whatever_the_change(model, shop, coder, duly, change, changed):
    tree = "git init -q; git add -A; git write-tree"
    coder.script(shell(change), shell(tree), reports())

    run = await audited(duly)

    shop.origin.git("apply", "--index", given=(await files_of(duly, run))["shop.patch"])
    assert shop.origin.git("write-tree").strip() == run["text"]
    assert shop.origin.git("diff", "--cached", "--name-status").split()[0] == changed


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ("seq 200000 > big", "they make a patch of more than 1,000,000 bytes."),
        ("rm -r /work/shop", "No such file"),
        ("cat /dev/zero > /tmp/filler", "max_disk_mb"),
    ],
)
async def test_changes_that_cannot_be_kept_are_named_under_the_report(model, shop, coder, duly, change, why):
    shop.set(max_disk_mb=8)
    coder.script(shell(change), reports("Done."))

    run = await audited(duly)

    assert run["text"].startswith("Done.\n\nThe changes to shop could not be kept: ")
    assert why in run["text"]


async def applied(shop, duly, run):
    """The status and name of each file that the run's patch changes."""
    shop.origin.git("apply", "--cached", given=(await files_of(duly, run))["shop.patch"])
    return shop.origin.git("diff", "--cached", "--name-status").split()


async def test_a_file_that_is_not_utf8_leaves_the_others_readable(model, shop, coder, duly):
    coder.script(RAISE, shell(r"printf 'caf\351\n' > old.txt"), reports("Done."))

    run = await audited(duly)

    assert "+left-pad==1.3" in (await files_of(duly, run))["shop.patch"]
    assert await applied(shop, duly, run) == ["A", "old.txt", "M", "requirements.txt"]


@pytest.mark.parametrize(
    "change",
    [
        r"printf '\0%s' $KEY > cache",
        r"printf 'caf\351 %s' $KEY > cache",
        "seq 9000 9020 >> cache; echo $KEY >> cache",
        "echo $KEY | iconv -t UTF-16 > cache",
    ],
)
async def test_a_secret_in_a_binary_file_is_neither_pushed_nor_attached(home, model, shop, coder, duly, change):
    home.set(AUDITOR_ACCOUNT="dummy-auditor-key-" * 5)
    shop.set(env={"KEY": "${AUDITOR_ACCOUNT}"})
    shop.origin.commit({"cache": "\0".join(map(str, range(5000)))})
    coder.script(RAISE, shell(change), PUSH, reports())

    run = await audited(duly, writes="allow")

    assert "they hold a secret" in run["text"]
    assert "A secret was taken out of the patch for shop" in run["text"]
    assert shop.origin.branches == ["main"]
    assert await applied(shop, duly, run) == ["M", "requirements.txt"]


def with_a_late_rule_on_line_endings(shop):
    shop.origin.commit({"old.bat": "a\r\nb\r\n", "mixed.bat": "a\r\nb\n", "new.bat": "a\n"})
    (shop.origin.path / ".gitattributes").write_text("*.bat text eol=crlf\n")
    shop.origin.git("add", ".gitattributes")
    shop.origin.git("commit", "--message=Set line endings")


async def test_line_endings_follow_the_repository_and_only_in_files_that_were_changed(model, shop, coder, duly):
    with_a_late_rule_on_line_endings(shop)
    coder.script(reports("Nothing to do."))
    assert await files_of(duly, await audited(duly)) is None

    coder.script(shell(r"printf 'b\r\n' >> new.bat"), reports("Done."))
    run = await duly.run("audit")

    assert await applied(shop, duly, run) == ["M", "new.bat"]
    assert "\r" not in (await files_of(duly, run))["shop.patch"]


async def test_a_new_box_has_the_files_as_the_last_one_left_them(slack, model, shop, coder, duly):
    with_a_late_rule_on_line_endings(shop)
    changes = shell(
        r"printf 'c\r\n' | tee -a *.bat; rm requirements.txt .gitignore; mkdir .gitignore; touch .gitignore/a"
    )
    sums = shell("(git status --short; cat *.bat) | cksum")
    coder.script(changes, sums, PUSH)
    coder.script(sums, reports(), when=AGAIN)
    await audited(duly, slack, owner=slack.account(ALICE), writes="ask")
    *_, before = (step["result"] for step in await steps_of(duly) if step["name"] == "execute")

    await slack.press("Approve", on=card_for(slack, ALICE), by=ALICE, aside=True)

    await duly.reaches("audit", "ok")
    assert (await duly.history())[0]["text"] == before.strip()


async def test_a_link_that_leads_elsewhere_is_a_change_even_if_the_content_is_the_same(model, shop, coder, duly):
    (shop.origin.path / "pins").symlink_to("/work/shop/requirements.txt")
    shop.origin.commit({})
    coder.script(shell("ln -sf requirements.txt pins"), reports("Done."))

    assert await applied(shop, duly, await audited(duly)) == ["M", "pins"]


@pytest.mark.parametrize("then", ["true", "git add a; git commit -qm Begin"])
async def test_a_repository_inside_the_checkout_comes_back_as_its_files(model, shop, coder, duly, then):
    nests = shell(f"git init -q lib; cd lib; echo 1 > a; {then}; git init -q inner; echo 2 > inner/b")
    coder.script(RAISE, nests, reports("Done."))

    run = await audited(duly)

    assert await applied(shop, duly, run) == ["A", "lib/a", "A", "lib/inner/b", "M", "requirements.txt"]


@pytest.mark.thorough
async def test_the_cli_says_how_to_get_the_patch(model, coder, cli):
    coder.script(RAISE, reports())
    await cli("add", "daily at 9 audit", "--agent", "auditor", "--workspace", "shop")

    assert "To get shop.patch: duly trace 1 --json" in (await cli("run", "audit")).err
    assert "+left-pad==1.3\n" in (await cli.json("trace", "1"))["files"]["shop.patch"]
