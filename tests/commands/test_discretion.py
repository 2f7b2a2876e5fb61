"""An admin sees that a schedule exists, when it runs and how it ended. Its words are for those where they go."""

import re
from types import SimpleNamespace

import pytest

from tests.commands.test_rights import FOR_ADMINS, ON_A_SCHEDULE, ONES_OWN, SECRET, set_up
from tests.harness import schedule
from tests.standins.cast import ADA, ALICE, BOB, LEADS, SUPPORT
from tests.web.conftest import web  # noqa: F401


def all_said_to(chat, person):
    return str([(each.text, each.file) for each in chat.messages(person)])


@pytest.mark.thorough
async def test_no_verb_gives_an_admin_the_words_of_a_personal_schedule(chat, model, tickets, duly, home):
    key = await set_up(chat, model, duly, home)
    reminder = (await duly.show(f"feed the {SECRET}"))["id"]
    looking = ["export audit", "export history", "export calendar", "export history json", *ONES_OWN]
    verbs = [words for words in ON_A_SCHEDULE if not words.startswith("rename")]

    answers = {words: (await chat.command(words, by=ADA)).text for words in looking}
    for words in [*(words.format(each) for each in (key, reminder) for words in verbs), *FOR_ADMINS]:
        answers[words] = (await chat.command(words, by=ADA)).text
    await duly.settled()

    assert [words for words, text in answers.items() if re.search(f"{SECRET}|unexpected", text)] == []
    assert SECRET not in all_said_to(chat, ADA) + all_said_to(chat, BOB)
    assert f"Private schedule {key}" in answers["list"]
    assert re.search(r"Every day at 09:00.*owned by Alice.*waiting", answers[f"show {key}"], re.DOTALL)
    assert "Nothing waits for you" in answers["approvals"]
    assert (await duly.show(key))["text"] == SECRET


@pytest.mark.thorough
async def test_nor_does_any_page_or_the_api(slack, model, tickets, duly, home, web):  # noqa: F811
    key = await set_up(slack, model, duly, SimpleNamespace(set=lambda **_: None, write=home.write))
    await web.ready(duly)
    token, cookie = await web.token(slack, ADA), await web.cookie(slack, ADA)
    api = [f"schedules/{key}", f"schedules/{key}/why", "schedules", "runs", "runs/1", "runs/export", "approvals"]
    pages = [
        "",
        f"schedules/{key}",
        "calendar",
        "calendar/2027-01-04",
        "runs/1",
        "queue",
        "findings",
        "health",
        "usage",
    ]

    answers = {path: await web("GET", f"/api/{path}", token) for path in (*api, "findings", "usage", "health")}
    answers |= {f"/{path}": await web("GET", f"/{path}", cookie=cookie) for path in (*pages, "usage")}
    answers["edit"] = await web("PATCH", f"/api/schedules/{key}", token, json={"deadline": 7})
    answers["pause"] = await web("POST", f"/api/schedules/{key}/pause", token)

    assert [path for path, answer in answers.items() if answer.status != 200 or SECRET in str(answer.body)] == []
    assert (await web("GET", "/api/runs/1/trace", token)).status == 403
    assert (await duly.show(SECRET))["text"] == SECRET


async def test_an_admin_reads_what_they_could_read_where_it_went(slack, duly):
    await duly.start(slack)
    await slack.leave(ADA, SUPPORT)
    for place in (LEADS, SUPPORT):
        await schedule(slack, f"daily at 9 say {SECRET} of {place}", by=ALICE, where=place)
    key = (await duly.run(f"{SECRET} of leads"))["schedule_id"]
    assert (await slack.command(f"history {key}", by=ADA)).text.count(SECRET) == 2

    await slack.leave(ADA, LEADS)

    listed = (await slack.command("list", by=ADA)).text
    assert (f"{SECRET} of support" in listed, "leads" in listed) == (True, False)
    assert SECRET not in (await slack.command(f"show {key}", by=ADA)).text
    assert SECRET in await duly.type(f"show {key}")

    change = await slack.command(f"edit {key} to #support", by=ALICE)
    await slack.press("Confirm", on=change, by=ALICE)
    assert (await slack.command(f"history {key}", by=ADA)).text.count(SECRET) == 1, "only the name, not the old result"


async def test_a_chosen_name_is_shown_and_sharing_opens_the_rest(slack, duly):
    await duly.start(slack)
    await duly.add(when="daily", message=SECRET, name="Pets", to="dm", owner=slack.account(ALICE))

    assert re.search(r"Pets.*Message: \(private\)", (await slack.command("show Pets", by=ADA)).text, re.DOTALL)
    await slack.command("share Pets with @ada", by=ALICE)
    assert SECRET in (await slack.command("show Pets", by=ADA)).text


async def test_an_admins_change_of_timing_keeps_the_words_and_shows_none(slack, duly):
    await duly.start(slack)
    await schedule(slack, f"daily at 9 remind me to feed the {SECRET}", by=ALICE)
    [before] = await duly.listed()

    form = await slack.command(f"edit {before['id']}", by=ADA)
    change = await slack.command(f"edit {before['id']} to 10:00", by=ADA)
    shown = [form.values, change.text, (await slack.press("Confirm", on=change, by=ADA)).text]
    redirected = await slack.command(f"edit {before['id']} to #support", by=ADA)

    [after] = await duly.listed()
    assert SECRET not in str(shown)
    assert "Only its owner" in redirected.text
    assert "10:00" in after["timing"]
    assert [after[key] == before[key] for key in ("name", "text", "destinations")] == [True] * 3


async def test_an_admin_can_take_over_a_private_schedule_only_once_its_owner_is_out_and_they_are_told(
    slack, model, duly
):
    await duly.start(slack)
    key = (await duly.add(f"daily at 9 count the {SECRET}s", to="dm", owner=slack.account(ALICE)))["id"]

    assert "only its owner, Alice" in (await slack.command(f"handover {key} to me", by=ADA)).text
    await slack.command("people revoke @alice", by=ADA)
    await duly.settled()
    assert f"Private schedule {key}" in all_said_to(slack, ADA)
    assert SECRET not in all_said_to(slack, ADA)

    await slack.command(f"handover {key} to me", by=ADA)
    await duly.settled()
    assert "Ada has offered 1 schedule of yours to Ada" in all_said_to(slack, ALICE)


async def test_a_failure_notice_to_an_admin_holds_no_words(slack, duly):
    await duly.start(slack)
    await slack.leave(ADA, LEADS)
    key = (await duly.add(when="daily", command=f"echo {SECRET} >&2; false", to=slack.address(LEADS)))["id"]

    await duly.run(key)

    assert f"Private schedule {key} failed" in all_said_to(slack, ADA)
    assert SECRET not in all_said_to(slack, ADA) + (await slack.command("health", by=ADA)).text


async def test_a_long_list_asks_about_each_chat_once(slack, duly):
    await duly.start(slack)
    for number in range(15):
        await duly.add(when="daily", message=f"note {number}", to="#leads", owner=slack.account(ALICE))
    before = slack.calls.count("conversations.members")

    assert (await slack.command("list", by=ADA)).text.count("note") == 15
    assert slack.calls.count("conversations.members") == before + 1


async def test_a_stand_in_who_resumes_a_schedule_does_not_get_its_words(slack, model, duly):
    await duly.start(slack)
    await duly.add(when="daily", prompt=f"count {SECRET}s", name="Pets", paused=True, owner=slack.account(ALICE))
    await slack.command("away until Friday, @bob", by=ALICE)

    resumed = (await slack.command("resume Pets", by=BOB)).text

    assert ("Resumed: Pets" in resumed, SECRET in resumed) == (True, False)
