from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import yaml

from bot.slack import setup_link
from bot.slack.errors import SCOPES
from bot.slack.listeners import EVENTS
from tests.slack.harness import adapter, deliver, envelope, result
from tests.standins.cast import ALICE, LEADS, SUPPORT
from tests.standins.slack.api import MANIFEST


def failures(checks):
    return [check.text for check in checks if not check.passed]


async def test_the_manifest_asks_for_exactly_the_scopes_that_are_used(chat, slack, desk):
    await chat.command("list", by=ALICE)
    await chat.say("@duly list", by=ALICE, where=SUPPORT)
    await chat.say("import", by=ALICE, file=b"[]")
    assert await desk.said[-1][1].attachment.fetch() == b"[]"
    await deliver(slack, chat.address(SUPPORT), result("A line of a long report.\n" * 3000))
    for place in (SUPPORT, LEADS, ALICE):
        await slack.inspect(chat.address(place), chat.account(ALICE))
        await slack.resend(envelope(slack, chat.address(place)), datetime.now(UTC))

    assert chat.used_scopes == set(MANIFEST["oauth_config"]["scopes"]["bot"]) == SCOPES.keys()


def test_the_manifest_subscribes_to_exactly_the_events_that_are_heard():
    subscribed = MANIFEST["settings"]["event_subscriptions"]["bot_events"]

    assert {event.partition(".")[0] for event in subscribed} == set(EVENTS)
    assert {event for event in subscribed if "." in event} == {"message.channels", "message.groups", "message.im"}


def test_the_manifest_needs_no_public_address_and_has_mentions_sent_with_their_ids():
    assert MANIFEST["settings"]["socket_mode_enabled"]
    assert MANIFEST["features"]["slash_commands"][0]["should_escape"]


def test_the_setup_link_carries_the_manifest():
    link = urlsplit(setup_link())

    assert link.hostname == "api.slack.com"
    assert yaml.safe_load(parse_qs(link.query)["manifest_yaml"][0]) == MANIFEST


async def test_a_sound_installation_passes_without_taking_a_connection(chat, slack):
    checks = await slack.diagnose()

    assert [check.passed for check in checks] == [True] * 3
    assert chat.sockets.open == []


async def test_each_missing_scope_is_named_with_its_remedy(chat, slack):
    chat.scopes -= {"files:write", "users:read"}

    files, users = failures(await slack.diagnose())

    assert "files:write" in files
    assert "users:read" in users
    assert "reinstall" in users


async def test_both_wrong_tokens_are_reported_at_once(chat):
    async with adapter(chat, SLACK_BOT_TOKEN="xoxb-wrong", SLACK_APP_TOKEN="xapp-wrong") as slack:
        bot, app = failures(await slack.diagnose())

    assert "SLACK_BOT_TOKEN" in bot
    assert "SLACK_APP_TOKEN" in app


async def test_an_outage_is_not_blamed_on_the_tokens(chat, slack):
    chat.down = True

    assert ["could not be checked" in text for text in failures(await slack.diagnose())] == [True, True]
