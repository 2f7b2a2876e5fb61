"""The rights of chat hold over HTTP, and nothing answers a stranger."""

import re

import pytest

from bot.web import api, hooks, monitoring, pages
from tests.commands.test_rights import ON_A_SCHEDULE, RIGHTS, SECRET, everything, set_up
from tests.standins.cast import ADA, ALICE, BOB, OSCAR

ROUTES = [
    (method, prefix + route.path)
    for prefix, routers in (("/api", [api.router]), ("", (hooks.router, monitoring.router, *pages.ROUTERS)))
    for router in routers
    for route in router.routes
    for method in route.methods - {"HEAD"}
]
# Each verb of chat, as a request.
REQUESTS = {
    "show {}": ("GET", "/api/schedules/{}", None),
    "history {}": ("GET", "/api/runs?schedule={}", None),
    "why {}": ("GET", "/api/schedules/{}/why", None),
    "export history {}": ("GET", "/api/runs/export?schedule={}", None),
    "run {}": ("POST", "/api/schedules/{}/run", None),
    "cancel {}": ("POST", "/api/schedules/{}/cancel", None),
    "edit {} to 10:00": ("PATCH", "/api/schedules/{}", {"text": "to 10:00"}),
    "skip {}": ("POST", "/api/schedules/{}/skip", None),
    "pause {}": ("POST", "/api/schedules/{}/pause", None),
    "resume {}": ("POST", "/api/schedules/{}/resume", None),
    "trigger {} off": ("DELETE", "/api/schedules/{}/trigger", None),
    "trigger {}": ("POST", "/api/schedules/{}/trigger", None),
}


def filled(path, key, number=1):
    verb = {"/schedules": "pause", "/queue": "approve", "/findings": "acknowledge"}.get(path.partition("/{")[0], "")
    return path.format(
        id=key if "/schedules" in path else number, verb=verb, word="pause", day="2027-01-04", secret="x", code="x"
    )


def without_nonce(body):
    return re.sub(r'name="nonce" value="[^"]+"', "", str(body))


@pytest.fixture
async def key(slack, model, tickets, web, duly, home):
    key = await set_up(slack, model, duly, home)
    web.url = duly.installation.settings.site
    await web.ready(duly)
    return key


async def test_no_route_but_healthz_and_sign_in_answers_without_a_credential(key, slack, web, duly):
    before, cookie, token = await everything(duly), await web.cookie(slack, ALICE), await web.token(slack, ALICE)
    sign_in_code = (await web.link(slack, ALICE)).rpartition("/")[2]
    answered = set()

    for method, path in (*ROUTES, ("GET", "/openapi.json"), ("GET", "/api/openapi.json"), ("GET", "/docs")):
        wrong = [{}, {"token": "duly_wrong"}, {"token": sign_in_code}, {"cookie": f"duly_session={token}"}]
        wrong += [{"cookie": cookie}] if path.startswith("/api") and "openapi" not in path else []
        for credential in wrong:
            if (await web(method, filled(path, key), **credential)).status not in (401, 404):
                answered.add((method, path))

    assert answered == {("GET", "/healthz"), ("GET", "/sign-in/{code}")}
    assert await everything(duly) == before


async def test_another_persons_id_gives_the_same_answer_as_an_unknown_one(key, slack, web, duly):
    before, cookie, token = await everything(duly), await web.cookie(slack, BOB), await web.token(slack, BOB)
    form_key = re.search(r'name="key" value="(\w+)"', (await web("GET", "/", cookie=cookie)).body)[1]

    for method, path in ROUTES:
        body = (
            {"json": {"name": "x"} if method == "PATCH" else None}
            if path.startswith("/api")
            else {"data": {"key": form_key}}
        )
        if method == "GET" or "{id}" in path:
            theirs, unknown = [
                await web(method, filled(path, *ids), token, cookie=cookie, **body)
                for ids in ((key, 1), ("zzzzzz", 999))
            ]
            assert (theirs.status, without_nonce(theirs.body)) == (unknown.status, without_nonce(unknown.body)), path
            assert theirs.status == 404 or "{id}" not in path, path
            assert SECRET not in str(theirs.body), path

    assert await everything(duly) == before


@pytest.mark.thorough
async def test_each_level_of_sharing_the_admin_and_the_owner_get_what_they_get_in_chat(key, slack, web, duly):
    for person, right in ((BOB, "view"), (BOB, "run"), (BOB, "edit"), (ADA, "own"), (ALICE, "owner alone")):
        if person == BOB:
            await slack.command(f"share {key} with Bob to {right}", by=ALICE)
        if person == ADA:
            await slack.command(f"share {key} with Ada", by=ALICE)
        token = await web.token(slack, person)
        for words, (method, path, body) in REQUESTS.items():
            answer = await web(method, path.format(key), token, json=body)
            assert (answer.status == 403) == (RIGHTS.index(ON_A_SCHEDULE[words]) > RIGHTS.index(right)), (right, words)
            assert answer.status not in (401, 404, 422), (right, words, answer.body)
            await duly.settled()
        if person != ALICE:
            assert (await web("PATCH", f"/api/schedules/{key}", token, json={"prompt": "leak"})).status in (202, 403)
            assert (await duly.show(key))["text"] == SECRET
        if person == BOB:
            assert (await web("DELETE", f"/api/schedules/{key}", token)).status == 403


async def test_a_token_and_a_session_have_only_the_rights_that_their_person_has_now(key, slack, web):
    slack.users[OSCAR]["is_restricted"] = False
    token, cookie = await web.token(slack, OSCAR), await web.cookie(slack, OSCAR)

    slack.users[OSCAR]["is_restricted"] = True

    assert [(await web("GET", "/api/runs", token)).status, (await web("GET", "/", cookie=cookie)).status] == [401, 401]


async def test_a_form_from_another_site_does_nothing(key, slack, tickets, web, duly):
    cookie, others = await web.cookie(slack, ALICE), await web.cookie(slack, BOB)
    own, foreign = [
        re.search(r'name="key" value="(\w+)"', (await web("GET", "/", cookie=each)).body)[1]
        for each in (cookie, others)
    ]
    before = await everything(duly)

    for path in (
        path for method, path in ROUTES if method == "POST" and not path.startswith(("/api", "/hooks", "/sign-in"))
    ):
        for form_key, headers in (
            ("", {}),
            (foreign, {}),
            (own, {"Origin": "http://other.invalid"}),
            (own, {"Sec-Fetch-Site": "same-site"}),
        ):
            assert (
                await web("POST", filled(path, key), cookie=cookie, data={"key": form_key}, headers=headers)
            ).status == 403

    assert await everything(duly) == before
    assert (
        await web("POST", "/queue/1/approve", cookie=cookie, data={"key": own}, headers={"Origin": web.url})
    ).status == 303


async def test_a_sign_in_link_survives_a_preview_and_works_once_and_not_for_long(slack, web, duly):
    await duly.start(slack)
    await web.ready(duly)
    link, late = await web.link(slack, ALICE), await web.link(slack, ALICE)

    for method in ("GET", "HEAD"):
        assert "Set-Cookie" not in (await web(method, link)).headers
    assert (await web("POST", link, headers={"Origin": "http://other.invalid"})).status == 403
    assert re.search("HttpOnly.*SameSite=lax", (await web("POST", link)).headers["Set-Cookie"])
    assert (await web("POST", link)).status == 401
    duly.jump(minutes=16)
    assert (await web("POST", late)).status == 401
