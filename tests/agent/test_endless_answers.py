"""A model's answer has a limit."""

import pytest

from tests.standins.model import reports, says


@pytest.mark.parametrize(("name", "path"), [("local", "/v1"), ("openai:gpt-5.6", "/v1"), ("anthropic:claude-x", "")])
async def test_an_answer_that_never_ends_fails_its_own_run_and_no_other(model, duly, home, name, path):
    home.set(DULY_MODEL=name, DULY_MODEL_URL=model.url + path)
    model.script(says("And then", endless=True), when="ramble")
    model.script(reports("Done."))
    await duly.start()
    # Importing an SDK can take longer than the harness waits for a run.
    await duly.installation.models.client(None)
    for brief in ("ramble", "tidy"):
        await duly.add(f"daily at 9 {brief}")

    await duly.live("2027-01-04T09:00+01:00")

    [run] = await duly.history("ramble")
    assert "longer than 4 MB" in run["error"]
    assert (await duly.statuses("tidy"), len(model.requests)) == (["ok"], 2)
