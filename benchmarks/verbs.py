"""Each verb and App Home in a large installation: from the command leaving Slack to its answer arriving there."""

import asyncio
import re
import statistics
import time
from collections import defaultdict
from functools import partial
from typing import Any

from benchmarks.crowd import crowd, timed
from benchmarks.rig import judge
from tests.standins.cast import ADA, ALICE
from tests.standins.loopback import eventually

TARGET = 0.1
ROUNDS = 7
VERBS = (
    "list", "list paused", "show {}", "history", "history {}", "history failed", "history since yesterday",
    "history failed on 1 Dec", "why {}", "why {} yesterday", "calendar", "calendar {}", "health", "audit", "audit {}",
    "findings", "approvals", "usage", "trace {}", "memory", "help", "zone", "budget", "tokens", "token", "web", "away",
    "every weekday at 8:30 summarize #support", "edit {} to 9:15", "edit {}", "duplicate {}", "share {} with @bob",
    "unshare {} with @bob", "trigger {}", "skip {}", "pause {}", "resume {}", "run {}", "remove {}", "undo", "people",
)  # fmt: skip
# Their work grows with what they touch, so they are timed once, to their first answer and to their result.
IN_BULK = ("export history", "export calendar", "export", "pause all", "resume all")


async def measure() -> None:
    async with crowd() as large:
        slack = large.slack
        # Alice owns one schedule in 40, beginning with the first. Ada, the admin, sees them all.
        for person, first in ((ALICE, 0), (ADA, 2)):
            times = defaultdict(list)
            for turn in range(ROUNDS + 1):
                name = f"n{first + 40 * (2 + 170 * turn)}"
                for words in VERBS:
                    seconds, answer = await timed(slack.command, words.format(name), by=person)
                    assert not re.search("unexpected|no schedule", answer.text), (words, answer.text)
                    times[words].append(seconds)
                times["App Home"].append((await timed(slack.open_home, by=person))[0])
            # The first round loads libraries.
            medians = sorted(((statistics.median(each[1:]), words) for words, each in times.items()), reverse=True)
            slowest = ", ".join(
                f"{words.replace('{}', 'NAME')} {seconds * 1000:.0f} ms" for seconds, words in medians[:5]
            )
            typical = statistics.median(seconds for seconds, _ in medians)
            figure = f"{person.title()}, {len(medians)} verbs: typically {typical * 1000:.0f} ms; slowest {slowest}"
            judge(figure, "each within 100 ms", medians[0][0] < TARGET)
            await _in_bulk(slack, person)


async def _in_bulk(slack: Any, person: str) -> None:
    answers, figures = [], []
    for words in IN_BULK:
        began, before = time.perf_counter(), len(slack.messages(person))
        seconds, answer = await timed(slack.command, words, by=person)
        if "I'm on it" in answer.text:
            last = "Resumed" if "resume" in words else "Paused" if "pause" in words else None
            await eventually(partial(_has_come, slack.messages, person, before, last), 120)
        answers.append(seconds)
        figures.append(f"{words} {seconds * 1000:.0f} ms, done in {time.perf_counter() - began:.1f} s")
    judge(f"In bulk: {'; '.join(figures)}", "each answers within 100 ms", max(answers) < TARGET)


def _has_come(messages: Any, person: str, before: int, words: str | None) -> bool:
    return any(words in each.text if words else each.file for each in messages(person)[before:])


def main() -> None:
    asyncio.run(measure())
