import re
from typing import get_args

from bot.commands import registry
from bot.commands.runs.audit_verbs import WORDING
from storage.tables import AuditAction


async def test_an_older_button_that_holds_the_words_of_the_command_still_works(duly):
    await duly.start()
    made = await duly.add("daily at 9 say hello")
    for _ in range(3):
        await duly.run("hello")

    answer = await registry.press(await duly.operator(), f"history:{made['id']} ok since 2027-01-01 <3", None)

    assert re.findall(r"run (\d+)", " ".join(block.text for block in answer.card.blocks)) == ["2", "1"]


def test_each_audit_action_has_its_wording():
    assert set(WORDING) == set(get_args(AuditAction))
