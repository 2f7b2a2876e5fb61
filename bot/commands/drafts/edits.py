"""Turn what someone says of a schedule into the options that it changes."""

from bot.commands.context import Asker
from bot.commands.language import changes
from bot.commands.language.changes import setting as setting
from scheduler.model.options import Options
from scheduler.model.plan import Plan
from scheduler.timing import Recurrence


def read(asker: Asker, words: str, plan: Plan, recurrence: Recurrence, *, is_previewed: bool = True) -> Options:
    speaker = changes.Speaker(asker.mentions, asker.actor.accounts, asker.duly.config.agents)
    return changes.read(speaker, words, plan, recurrence, is_previewed=is_previewed)


def given(asker: Asker, options: Options, plan: Plan, recurrence: Recurrence) -> Options:
    """Read an edit from the CLI or the API. An option that was given as such wins over what a sentence says."""
    if options.when:
        return options.but(when=changes.whole_timing(options.when, recurrence))
    if options.text:
        said = read(asker, options.text, plan, recurrence, is_previewed=False)
        return Options.of(said.given() | options.given("text"))
    return options
