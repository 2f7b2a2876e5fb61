import pytest

from bot.commands.language.jobs import Task, read_task
from scheduler.base.errors import Refusal
from scheduler.model.naming import name_for

URL = "https://api.example.com/health"
ALERT = {"mode": "alert"}
CONDITIONS = ("expect_status", "max_latency", "expect_text", "cert_days", "failures")


@pytest.mark.parametrize(
    ("words", "task"),
    [
        ("say hello", Task("message", "hello")),
        ("Say: “Good morning”", Task("message", "Good morning")),
        ('post "Stand-up!" in #team', Task("message", "Stand-up!", {"to": ["#team"]})),
        ("say one\ntwo", Task("message", "one\ntwo")),
        ("remind me to call Sam", Task("message", "call Sam", {"reminder": True, "to": ["dm"]})),
        ("Please remind me that rent is due", Task("message", "rent is due", {"reminder": True, "to": ["dm"]})),
        ("remind me: tomatoes", Task("message", "tomatoes", {"reminder": True, "to": ["dm"]})),
        ("remind the team about the retro", Task("message", "the retro", {"reminder": True})),
        (
            "remind #team-alpha to update the status",
            Task("message", "update the status", {"reminder": True, "to": ["#team-alpha"]}),
        ),
        ("remind @bob to water the plants", Task("message", "@bob water the plants", {"reminder": True})),
        ("post the weather for the office", Task("agent", "post the weather for the office")),
        ('post "a" and the numbers', Task("agent", 'post "a" and the numbers')),
        ("sayonara report", Task("agent", "sayonara report")),
        ("summarize #support and post it to #leads", Task("agent", "summarize #support", {"to": ["#leads"]})),
        ("list open PRs, and DM me", Task("agent", "list open PRs", {"to": ["dm"]})),
        ("close stale tickets, ask before changing anything", Task("agent", "close stale tickets", {"writes": "ask"})),
        ("Ask me before making changes: tidy the wiki", Task("agent", "tidy the wiki", {"writes": "ask"})),
        (
            "tidy up and DM me, but ask before you change anything.",
            Task("agent", "tidy up", {"to": ["dm"], "writes": "ask"}),
        ),
        ("tidy up, don't ask before changing anything", Task("agent", "tidy up, don't ask before changing anything")),
        ("sort the tickets with the triage agent", Task("agent", "sort the tickets", {"agent": "triage"})),
        ("list calls with the travel agent", Task("agent", "list calls with the travel agent")),
        ("look at #ops, only if something is wrong", Task("agent", "look at #ops", ALERT)),
        ("read the logs and tell me only if it breaks", Task("agent", "read the logs", ALERT)),
        ("only alert me if a disk is full", Task("agent", "only alert me if a disk is full", ALERT)),
        ("tell me if it will rain", Task("agent", "tell me if it will rain")),
        (f"check {URL}, ping @oncall only if it breaks", Task("check", URL, ALERT | {"ping": ["@oncall"]})),
        (f"check that {URL} is up.", Task("check", URL)),
        (
            f"check {URL} returns 204 within 500 ms and contains “ok”, certificate valid for 14 days, after 3 failures",
            Task("check", URL, dict(zip(CONDITIONS, ("204", 0.5, "ok", "14", "3"), strict=True))),
        ),
        (f"check {URL} for new posts", Task("agent", f"check {URL} for new posts")),
        (f"check {URL}, ping @bob", Task("check", URL, ALERT | {"ping": ["@bob"]})),
        (f"check {URL}, ping @bob if it's not up", Task("check", URL, ALERT | {"ping": ["@bob"]})),
        (f"check {URL} only if it breaks ping @bob", Task("check", URL, ALERT | {"ping": ["@bob"]})),
        (f"check {URL}, ping me only if it breaks", Task("check", URL, ALERT | {"ping": ["me"]})),
        ("look and restart nginx only if it is down", Task("agent", "look and restart nginx only if it is down")),
        ("Heartbeat", Task("heartbeat", "heartbeat")),
        ("remind me to", None),
        ("say", None),
        ("", None),
    ],
)
def test_words_name_a_job(words, task):
    assert read_task(words, ["triage"]) == task


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("summarize yesterday's threads in #support", "summarize yesterday's threads"),
        ("Report {{isoDate}}", "Report"),
        ("x" * 500, "x" * 40),
        ("...", "schedule"),
    ],
)
def test_a_name_is_made_of_the_first_words(text, name):
    assert name_for(text) == name


def test_a_second_condition_of_one_kind_is_not_dropped():
    with pytest.raises(Refusal, match="db up"):
        read_task(f'check {URL} contains "ok" and contains "db up"')
