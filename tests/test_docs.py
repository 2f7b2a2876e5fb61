"""The examples in the docs work as they stand."""

import re
from functools import partial
from pathlib import Path

import pytest

from bot.cli.app import app_for
from bot.commands import registry
from scheduler.config.files import Config, load_config, load_servers
from scheduler.config.settings import groups

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text() for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
EVERYTHING = "\n".join(PAGES.values())


@pytest.mark.parametrize(("kind", "example"), re.findall(r"(?s)```(toml|json)\n(.*?)```", EVERYTHING))
def test_an_example_file_loads_also_as_windows_saves_it(tmp_path, kind, example):
    name, load = (
        ("config.toml", load_config) if kind == "toml" else ("mcp.json", partial(load_servers, config=Config()))
    )
    empty = load(tmp_path)
    (tmp_path / name).write_text(example)
    loaded = load(tmp_path)
    (tmp_path / name).write_text(example, encoding="utf-8-sig", newline="\r\n")

    assert load(tmp_path) == loaded
    assert loaded != empty or example.startswith("[limits]")


def test_each_setting_verb_and_subcommand_is_documented():
    names = [
        *(name for group in groups() for name in group.names()),
        *(word for word, verb in registry.verbs().items() if "chat" in verb.surfaces),
    ]
    names += [command.name for command in app_for([]).registered_commands]

    assert [name for name in names if not re.search(rf"(`|duly ){name}\b", EVERYTHING)] == []


def test_each_link_between_pages_leads_somewhere():
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / path if path else page
            assert target.is_file(), (page, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (page, anchor)
