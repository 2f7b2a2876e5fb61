"""HEARTBEAT.md, skills and knowledge, as people save them."""

import pytest

from tests.standins.model import calls, reports

NOTHING_YET = "# Heartbeat\n\n<!-- Nothing is\nlisted yet. -->\n\n# Put things to check under this line.\n- [ ]\n"


async def test_a_heartbeat_file_that_holds_only_comments_lists_nothing(slack, model, duly, home):
    await duly.start(slack)
    heartbeat = await duly.add("heartbeat")

    async def brief(text):
        home.write("HEARTBEAT.md", text)
        await duly.run(heartbeat["id"])
        return model.requests[-1].prompts[0]

    assert await brief(NOTHING_YET) == await brief("")
    assert (await brief("# Disks\n<!-- - Is /old full? -->- Is /var full?")).endswith("\n# Disks\n- Is /var full?")
    assert (await brief("#support: is anyone waiting?")).endswith("\n#support: is anyone waiting?")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
async def test_skills_and_knowledge_are_read_as_windows_saves_them(model, duly, home, encoding):
    home.write("config.toml", '[agents.default]\nskills = "skills"\nknowledge = ["notes"]')
    for name in ("skills/greet/SKILL.md", "notes/hours.md"):
        home.write(name, "")
        (home.path / name).write_bytes("Das Büro öffnet um zehn.\r\nGrüße".encode(encoding))
    model.script(calls("load_skill", name="greet") + calls("search_knowledge", query="Büro"), reports("Done."))
    await duly.start()
    await duly.add("daily at 9 greet", name="greet")

    await duly.run("greet")

    assert model.results == ["Das Büro öffnet um zehn.\nGrüße", "[hours.md]\nDas Büro öffnet um zehn.\nGrüße"]


async def test_a_search_names_the_files_that_it_could_not_read(model, duly, home):
    home.write("config.toml", '[agents.default]\nknowledge = ["notes"]')
    home.write("notes/policy.pdf", "%PDF\0")
    with (home.path / "notes/dump.txt").open("wb") as dump:
        dump.truncate(30_000_000)
    model.script(calls("search_knowledge", query="policy"), reports("Done."))
    await duly.start()
    await duly.add("daily at 9 look", name="look")

    await duly.run("look")

    assert model.results[0].endswith("Not searched: dump.txt is larger than 20 MB. policy.pdf is not a text file.")
