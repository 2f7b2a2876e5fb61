"""Each verdict of an import is true to what was stored, and to what will happen."""

import json

import pytest

from scheduler.base.errors import Refusal
from tests.commands.test_moving import imported


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 30 2 * * * * ./nightly-export.sh", "more than five fields"),
        ("0 15 4 * * * ./rotate-logs.sh", "more than five fields"),
        ("0 0 9 * * MON-FRI ./report.sh", "more than five fields"),
        ("0 0 12 1 * ? ./report.sh", "more than five fields"),
        ("30 2 * * * 2027 ./once.sh", "more than five fields"),
        ("@monthly 15 cron.monthly run-parts /etc/cron.monthly", "more than five fields"),
        ("@noon ./lunch.sh", "five fields"),
        ("5 minutes past 9 daily ./report.sh", "not a valid cron hour"),
        ("0 3 * * * -n ./quiet.sh", "-n"),
        ("0 3 * * * # ./retired.sh", "no command"),
        ("CRON_TZ=Asia/Tokyo 30 4 * * * ./report.sh", "line of its own"),
        ("TAG={{date}}\n0 3 * * * ./backup.sh", "would fill in"),
    ],
)
async def test_a_line_that_would_run_otherwise_than_it_reads_is_unsupported(duly, line, cause):
    with pytest.raises(Refusal, match=cause):
        await imported(duly, line)


async def test_what_a_line_starts_in_the_background_is_left_to_finish(duly, tmp_path):
    forms = ["nohup sh -c '{}' >/dev/null 2>&1 &", "( ({}) & ); exit 3", "sh -c '({}) &'", "sh -c '{}' &>/dev/null"]
    lines = [form.format(f"sleep 0.1; touch {tmp_path}/{number}.done") for number, form in enumerate(forms)]
    result = await imported(duly, "".join(f"*/5 * * * * {line}\n" for line in lines))
    await duly.start()

    assert [(await duly.run(each.id))["status"] for each in result.made] == ["quiet", "attention", "quiet", "quiet"]
    assert len(list(tmp_path.glob("*.done"))) == len(forms)
    assert all("until all that it starts" in verdict for verdict in result.verdicts)


async def test_a_plain_line_is_stored_as_it_is_written(duly):
    command = "cd /tmp && curl 'http://localhost/?a=1&b=2' >log 2>&1"
    result = await imported(duly, f"0 3 * * * {command}", tz="UTC")

    assert json.loads(result.made[0].plan)["text"] == command
    assert result.verdicts[0].endswith("Every day at 03:00 (UTC), paused.")


@pytest.mark.parametrize(
    ("line", "remark"),
    [
        ("0 3 * * * tar cf backup-$(date +%F).tar .", "the command ends at its first %"),
        ("0 3 * * * deploy-user /srv/backup.sh", "deploy-user is no program on this machine"),
        ("TZ=Asia/Tokyo", "not for their times"),
    ],
)
async def test_a_verdict_says_what_could_surprise(duly, line, remark):
    assert remark in (await imported(duly, line)).verdicts[0]


async def test_a_verdict_has_the_name_that_was_stored(duly):
    result = await imported(duly, "0 3 * * * sync\n0 4 * * * sync")

    assert [verdict.split(": ")[1] for verdict in result.verdicts] == [each.name for each in result.made]
