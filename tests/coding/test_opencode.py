"""The real OpenCode, in a box, with the scripted model on loopback."""

import json
import shutil
import ssl

import pytest
import trustme

from scheduler.coding import egress_proxy
from tests.coding.shop import AGAIN, add, audited, needs, steps_of
from tests.harness import card_for
from tests.standins.cast import ALICE, SUPPORT
from tests.standins.model import KEY, NAME, calls, model_server, says

pytestmark = [pytest.mark.usefixtures("_boxes"), pytest.mark.timeout(300)]


def settings(url, key="${DULY_MODEL_KEY}", **env):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "{env:MODEL_KEY}"},
        "models": {NAME: {"cost": {"input": 100, "output": 500}, "limit": {"context": 100_000, "output": 1000}}},
    }
    config = {"provider": {"local": provider}, "enabled_providers": ["local"], "agent": {"title": {"disable": True}}}
    return {
        "acp": ["opencode", "acp"],
        "model": f"local/{NAME}",
        "env": {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "MODEL_KEY": key, "npm_config_offline": "true", **env},
        "hosts": [url.partition("//")[2]],
        "readable": [],
    }


@pytest.fixture(autouse=True)
def _opencode(shop, model):
    needs(None if shutil.which("opencode") else "opencode is not on the PATH. .ci/install-opencode installs it.")
    shop.set(**settings(model.url))


def reports(text):
    return calls("duly_report", status="ok", text=text)


async def test_it_reads_a_checkout_and_its_report_and_patch_arrive_in_slack(slack, model, duly):
    model.script(
        calls("todowrite", todos=[{"content": "Read the pins", "status": "in_progress", "priority": "high"}]),
        calls("read", filePath="/work/shop/requirements.txt"),
        calls("bash", command="echo left-pad==1.3 > requirements.txt", description="Raise the pin"),
        lambda shown: reports(f"I read this: {shown.results[1]}"),
        says("Reported."),
    )

    run = await audited(duly, slack, to=[slack.address(SUPPORT)], checklist=True)

    report, attached = slack.messages(SUPPORT)
    assert run["status"] == "ok"
    assert "left-pad==1.0" in report.text
    assert "-left-pad==1.0\n+left-pad==1.3\n" in attached.file["content"]
    steps = await steps_of(duly)
    names = [step["name"] for step in steps if step["kind"] == "tool"]
    assert names == ["box", "other", "checklist", "read", "execute", "report", "changes"]
    assert sum(step["cost"] or 0 for step in steps) == pytest.approx(5 * 0.02)
    assert "left-pad==1.0" in model.checks[0].prompts[0]
    assert KEY not in json.dumps(steps)


@pytest.mark.thorough
async def test_it_can_search_the_checkout(model, duly):
    needs(None if shutil.which("rg") else "ripgrep is not installed.")
    model.script(calls("grep", pattern="left-pad"), lambda shown: reports(shown.results[0]), says("Reported."))

    assert "left-pad==1.0" in (await audited(duly))["text"]


@pytest.mark.thorough
async def test_its_push_waits_for_approval_and_a_new_box_reports_what_came_of_it(slack, model, shop, duly):
    model.script(
        calls("bash", command="echo left-pad==1.3 > requirements.txt", description="Raise the pin"),
        calls("duly_push_branch", repository="shop", message="Raise left-pad"),
        reports("I have pushed it."),
        says("Waiting."),
    )
    model.script(lambda shown: reports(shown.prompts[0].strip().splitlines()[-1]), says("Reported."), when=AGAIN)
    await add(duly, writes="ask", approvers=slack.account(ALICE))
    await duly.start(slack)
    assert (await duly.run("audit"))["status"] == "waiting"

    await slack.press("Approve", on=card_for(slack, ALICE), by=ALICE, aside=True)
    await duly.reaches("audit", "ok")

    branch, _ = shop.origin.branches
    assert shop.origin.git("show", f"{branch}:requirements.txt") == "left-pad==1.3\n"
    assert f"to the new branch {branch}" in (await duly.history())[0]["text"]


@pytest.mark.thorough
async def test_it_reaches_a_model_over_https_through_the_proxy(shop, duly, tmp_path, monkeypatch):
    authority, tls, trusted = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), tmp_path / "ca.pem"
    authority.issue_cert("models.test").configure_cert(tls)
    authority.cert_pem.write_to_path(trusted)
    shop.set(**settings("https://models.test", NODE_EXTRA_CA_CERTS=str(trusted)) | {"readable": [str(trusted)]})
    async with model_server(tls) as hosted:
        hosted.script(says("Over HTTPS."))
        # In place of a name server.
        connect, places = egress_proxy._connect, {"models.test:443": hosted.url.removeprefix("https://")}
        monkeypatch.setattr(egress_proxy, "_connect", lambda host: connect(places[host]))

        assert (await audited(duly))["text"] == "Over HTTPS."


@pytest.mark.thorough
async def test_with_a_key_that_is_refused_the_run_goes_to_the_fallback(model, shop, duly):
    shop.set(**settings(model.url, "dummy-expired-key"), fallbacks=["spare"])
    shop.set("agents.spare", **shop.coder.settings)

    run = await audited(duly)

    assert run["status"] == "ok"
    assert "spare ran in place of auditor. auditor has no account that can run" in run["text"]
    assert "dummy-expired-key" not in run["text"]
