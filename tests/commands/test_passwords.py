"""A password in a schedule is used, and never shown again."""

import json
import logging

import pytest

from bot.commands.exchange import importing
from scheduler.base.errors import Refusal
from scheduler.lifecycle import lifecycle
from tests.harness import schedule
from tests.standins.cast import ADA, ALICE, BOB, SUPPORT
from tests.standins.model import calls, reports

PASSWORD, KEY = "hunter2", "k3y-0123456789"


def address(site, path="/"):
    return f"{site.url.replace('://', f'://monitor:{PASSWORD}@')}{path}?api_key={KEY}"


def has_a_secret(*shown):
    return PASSWORD in str(shown) or KEY in str(shown)


async def stored(duly, name):
    return lifecycle.read(await (await duly.operator()).find(name))[0]


@pytest.fixture(autouse=True)
def _site_is_listed(home):
    home.write("config.toml", '[network]\nhosts = ["127.0.0.1", "localhost"]\n[limits]\ncommands_per_minute = 1000')


async def test_a_check_uses_its_password_and_nothing_shows_it(slack, site, duly, caplog):
    caplog.set_level(logging.INFO, "scheduler")
    await duly.start(slack)
    preview = await slack.command(f"every hour check {address(site)}", by=ALICE, where=SUPPORT)
    shown = [preview.text, (await slack.press("Edit", on=preview, by=ALICE)).values]
    shown.append((await slack.press("Confirm", on=preview, by=ALICE)).text)
    [made] = await duly.listed()
    for _ in range(2):
        await duly.run(made["id"])
    site.page("/")
    await duly.run(made["id"])
    verbs = ("show", "history", "why", "trace", "audit", "calendar")
    shown += [(await slack.command(f"{verb} {made['id']}", by=ALICE)).text for verb in verbs]

    posted = [message.text for message in slack.messages(SUPPORT)]
    assert f"{site.url.replace('://', '://…@')}/?api_key=… is failing" in str(posted)
    assert not has_a_secret(shown, posted, made, await duly.history(), caplog.messages)
    assert site.requests[-1] == f"GET /?api_key={KEY}"
    assert (await stored(duly, made["id"])).text == address(site)


async def test_a_form_shows_gaps_and_gives_the_secrets_back_but_not_to_another_host(slack, site, duly):
    await duly.start(slack)
    await duly.add(when="hourly", check=address(site), name="shop", owner=slack.account(ALICE))

    form = await slack.command("edit shop", by=ALICE)
    with_gaps = form.values["What to do"]
    await slack.enter("What to do", with_gaps.replace("/?", "/health?"), into=form)
    change = await slack.submit(form)
    assert not has_a_secret(with_gaps, change.text)
    await slack.press("Confirm", on=change, by=ALICE)
    moved = await slack.command(f"edit shop check {with_gaps.replace('127.0.0.1', 'localhost')}", by=ALICE)

    assert (await stored(duly, "shop")).text == address(site, "/health")
    assert "Type it out in full" in moved.text


async def test_the_form_of_a_preview_keeps_the_secrets_too(slack, site, duly):
    await duly.start(slack)
    preview = await slack.command(f"every hour check {address(site)}", by=ALICE)

    form = await slack.press("Options", on=preview, by=ALICE)
    await slack.enter("What to do", form.values["What to do"].replace("/?", "/health?"), into=form)
    await slack.press("Confirm", on=await slack.submit(form), by=ALICE)

    assert (await stored(duly, (await duly.listed())[0]["id"])).text == address(site, "/health")


async def test_someone_it_is_shared_with_can_neither_copy_a_secret_nor_slip_one_in(slack, site, duly):
    await duly.start(slack)
    await schedule(slack, f"every hour check {address(site)}", by=ALICE, where=SUPPORT)
    key = (await duly.listed())[0]["id"]
    await slack.command(f"share {key} with @bob to edit", by=ALICE)

    assert "only its owner can copy it" in (await slack.command(f"duplicate {key}", by=BOB)).text
    assert "a new password" in (await slack.command(f"edit {key} check {site.url}/?token=unseen", by=BOB)).text


async def test_an_agent_uses_the_secrets_of_its_brief_and_its_gate_and_repeats_none(site, model, duly):
    site.page("/", f"Hello, {KEY}.")
    model.script(calls("fetch", url=address(site)), reports(f"{address(site)} greets {KEY}."))
    await duly.start()
    made = await duly.add(when="daily", prompt=f"read {address(site)}", gate_url=address(site), verify=False)

    run = await duly.run(made["id"])

    assert site.requests == [f"GET /?api_key={KEY}"] * 2
    assert "greets [secret]" in run["text"]
    traced = await duly.trace(made["id"])
    assert not has_a_secret(made, run, traced, await duly.type(f"show {made['id']}"))


async def test_a_commands_secrets_are_masked_in_its_card_its_audit_and_its_result(model, duly, home):
    home.set(STRIPE_KEY_LIVE="sk-dummy-0123456789")
    home.write("settings", "sk-dummy-0123456789 DB_PASS=pw PASS=41")
    await duly.start()
    await duly.add(when="daily", prompt="look", name="gated", gate_command=f"PGPASSWORD={PASSWORD} psql")
    await duly.add(when="daily", command="true", name="backup")
    await duly.edit("backup", command=f'API_TOKEN="{KEY} 2" true; cat {home.path}/settings')

    run = await duly.run("backup")

    assert run["text"] == "[secret] DB_PASS=[secret] PASS=41"
    assert "PGPASSWORD=… psql" in await duly.type("show gated")
    assert "API_TOKEN=… true" in (audit := await duly.type("audit"))
    assert not has_a_secret(audit)


async def test_a_message_is_delivered_as_it_was_written(duly):
    await duly.start()
    await duly.add(when="daily", message="Join https://meet.example/1?pwd=abc123", name="call")

    assert (await duly.run("call"))["text"] == "Join https://meet.example/1?pwd=abc123"


async def test_the_owners_export_keeps_the_secrets_and_so_imports(site, duly):
    await duly.add(when="daily", check=address(site), name="shop")
    exported = json.dumps(await importing.export(await duly.operator()))
    await duly.do("remove", "shop")

    await importing.import_all(await duly.operator(), exported)

    assert (await stored(duly, "shop")).text == address(site)


async def test_a_result_that_was_stored_with_a_secret_is_masked_when_it_is_shown(site, duly, home):
    await duly.start()
    await duly.add(when="daily", check=address(site), name="shop")
    await duly.run("shop")
    home.sql("UPDATE runs SET text = :text", text=f"{address(site)}: It answered with HTTP 404.")

    assert "?api_key=…: It answered" in (shown := await duly.type("history shop"))
    assert not has_a_secret(shown)


async def test_a_refusal_does_not_repeat_a_password(duly):
    with pytest.raises(Refusal, match=r"“ftp://…@example\.com/” is not an address"):
        await duly.add(when="daily", check=f"ftp://monitor:{PASSWORD}@example.com/")


async def test_a_name_that_an_older_export_made_from_a_password_is_not_imported(site, duly):
    entry = {"name": address(site).removeprefix("http://")[:40], "when": "daily", "check": address(site)}

    await importing.import_all(await duly.operator(), json.dumps([entry]))

    assert [each["name"] for each in await duly.listed()] == [site.url.removeprefix("http://") + "/"]


async def test_a_password_on_a_page_is_neither_posted_nor_traced(slack, site, model, duly):
    site.page("/", line := f"DB_PASS={PASSWORD}")
    model.script(calls("fetch", url=site.url), calls("post_message", to="owner", text=line), reports("Done."))
    await duly.start(slack)
    await duly.add(when="daily", prompt=f"read {site.url}", name="leak", owner=slack.account(ADA), writes="allow")

    await duly.run("leak")

    posted = [message.text for message in slack.messages(ADA)]
    assert "DB_PASS=[secret]" in str(posted)
    assert not has_a_secret(posted, await duly.trace("leak"))
