"""What a command prints is kept, as plain text."""

import pytest

from scheduler.jobs.terminal_text import plain
from tests.standins.cast import ADA, SUPPORT
from tests.standins.loopback import eventually


async def test_a_command_that_is_stopped_at_its_deadline_keeps_what_it_had_printed(slack, duly, tmp_path):
    command = f"echo begun; echo copied 3 of 9; touch {tmp_path}/printed; sleep 1000"
    await duly.add("daily at 9", command=command, name="backup", deadline=2)
    await duly.start(slack)
    await duly.do("run", "backup")
    await eventually((tmp_path / "printed").exists)

    await duly.live(minutes=3)

    [run] = await duly.history()
    assert (run["status"], run["text"]) == ("error", "begun\ncopied 3 of 9")
    assert "deadline of 2 minutes. Its last line was: copied 3 of 9" in slack.messages(ADA)[0].text


async def test_colours_reach_no_chat_and_hide_no_secret_from_masking(slack, duly, home):
    home.write(".env", "SOME_TOKEN=kept-in-the-env-file")
    command = r"printf '\033[1;32mPASS\033[0m \033[31mkept\033[0m-in-the-env-file'"
    await duly.add("daily at 9", command=command, name="tests", to="#support")
    await duly.start(slack)

    assert (await duly.run("tests"))["text"] == "PASS [secret]"
    assert "PASS [secret]" in slack.messages(SUPPORT)[0].text


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("\x1b[38;2;255;0;0mred\x1b(B\x1b[m", "red"),
        ("\x1b[?25l\x1b[2K\x1b7done\x1b8\x1b[?25h\x07", "done"),
        ("\x1b]0;a title\x07text", "text"),
        ("\x1b]8;;https://example.com\x1b\\label\x1b]8;;\x1b\\", "label"),
        ("\x1b]0;never ended\nnext", "\nnext"),
        ("10%\r50%\r100%\r\ndone\r\n", "100%\ndone\n"),
        ("b\bbo\bol\bld\bd", "bold"),
        ("a\tb [31m größer 日本", "a\tb [31m größer 日本"),
    ],
)
def test_terminal_escapes_become_the_text_that_a_terminal_shows(printed, shown):
    assert plain(printed) == shown
