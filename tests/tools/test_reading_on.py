"""Whatever is too long for a model to read at once can be read on."""

import re

from tests.harness import card_for, schedule
from tests.standins.cast import ALICE
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports

SKILL = "".join(f"Rule {number:05}.\n" for number in range(7000))
SKILLED = '[agents.default]\nskills = "skills"\n'
NOTE = re.compile(r'\n\[This is part \d+ of \d+\. To read on, call `read_more` with result="(.+)" and part=(\d+)\.\]')


def reads_on(shown):
    """A model that does as the last note says."""
    note = NOTE.search((shown.results or shown.prompts[1:])[-1])
    return calls("read_more", result=note[1], part=int(note[2])) if note else reports("Done.")


def joined(parts):
    return "".join(NOTE.sub("", part) for part in parts)


async def test_a_long_skill_is_read_to_its_end(model, duly, home):
    home.write("config.toml", SKILLED)
    home.write("skills/rules/SKILL.md", SKILL)
    model.script(calls("load_skill", name="rules"), reads_on)
    await duly.start()
    await duly.add("daily at 9 follow the rules", name="rules")

    await duly.run("rules")

    assert joined(model.results) == SKILL
    assert max(map(len, model.results)) < 41_000
    assert not any("Rule 06999" in str(detail) for (detail,) in home.sql("SELECT detail FROM steps WHERE key = '1.1'"))


async def test_what_is_read_on_after_a_restart_is_the_same_page_and_counts_as_evidence(site, model, duly, home):
    home.write("config.toml", '[network]\nhosts = ["localhost"]')
    site.page("/", "a" * 50_000 + "The needle.", "text/plain")

    def fetches_and_then_hangs(_):
        model.gate.clear()
        return calls("fetch", url=site.by_name)

    model.script(fetches_and_then_hangs, reads_on)
    await duly.start()
    await duly.add("daily at 9", prompt=f"read {site.by_name}", name="read")
    await duly.do("run", "read")
    await eventually(lambda: len(model.requests) == 2)

    await duly.stop()
    site.page("/", "Gone.", "text/plain")
    model.gate.set()
    await duly.start()
    await duly.reaches("read", "ok")

    assert model.results[-1] == "a" * 10_000 + "The needle."
    assert "The needle." in model.checks[0].prompts[0]


async def test_the_long_result_of_an_approved_call_is_read_on(slack, model, tickets, duly, home):
    home.write("config.toml", '[tools.tickets]\npeople = ["everyone"]\napproval = {list_open = "always"}')
    model.script(calls("tickets_list_open", repeat=3000), reads_on)
    await duly.start(slack)
    await schedule(slack, "daily at 9 count the tickets", by=ALICE)
    await duly.live((await duly.listed())[0]["next_run_at"])

    await slack.press("Approve", on=card_for(slack, ALICE), by=ALICE)
    await duly.settled()

    assert joined(model.results).count("Printer on fire") >= 3000


async def test_a_gates_long_output_is_read_on(model, duly):
    model.script(reads_on)
    await duly.start()
    await duly.add("daily at 9 explain", gate_command="seq 20000")

    await duly.run("explain")

    assert joined([model.requests[0].prompts[1], *model.results]).endswith("\n".join(map(str, range(1, 20_001))))


async def test_a_delegate_cannot_read_on_in_the_results_of_the_agent_that_briefed_it(model, duly, home):
    home.write("config.toml", SKILLED + 'delegates = ["aide"]\n[agents.aide]\ndescription = "Helps."')
    home.write("skills/rules/SKILL.md", SKILL)
    beyond = calls("read_more", result="1.1", part=9) + calls("delegate", agent="aide", brief="peek")
    model.script(calls("load_skill", name="rules"), beyond, reports("Done."))
    model.script(calls("read_more", result="1.1", part=2), lambda shown: reports(shown.results[0]), when="peek")
    await duly.start()
    await duly.add("daily at 9 follow the rules", name="rules")

    await duly.run("rules")

    assert "The last part is 3." in model.results[1]
    assert "None of your results was cut under that name." in model.results[2]
