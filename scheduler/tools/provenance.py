"""Tell the addresses that came from a person or a source from those that a model made up."""

import json
import re
from collections.abc import Callable, Iterable

from scheduler.model.tool_sources import THE_BOX
from scheduler.network import addresses
from scheduler.runs.attempt import Attempt
from storage.tables import Step


def owners_words(attempt: Attempt) -> str:
    return f"{attempt.text}\n{attempt.run.instructions or ''} {attempt.plan.gate_url or ''}"


def is_source(step: Step) -> bool:
    """Tell whether a step is a source.

    It is not if a model wrote its result, as with a delegate's report or a document in memory.
    """
    return step.name == "wait_for_approvals" or step.detail.get("source") not in (None, "memory", THE_BOX)


def supplied(
    steps: Iterable[Step], counts: Callable[[Step], object], find: Callable[[str], set[str]] = addresses.spelled_in
) -> set[str]:
    """Return the addresses that `find` sees in the results of the steps that count.

    One that the model had already passed to a tool is left out, since a tool may echo or store what it is given.
    """
    found: set[str] = set()
    passed: set[str] = set()
    for step in steps:
        if step.kind != "tool" or step.state == "blocked":
            continue
        passed |= set(map(_essence, find(json.dumps(step.detail["arguments"], ensure_ascii=False))))
        if step.state == "done" and counts(step):
            found |= {address for address in find(step.result or "") if _essence(address) not in passed}
    return found


def _essence(address: str) -> str:
    """Return what is left of an address however a tool respells it."""
    return re.sub(r"^\w+:/*|\W", "", address).lower()
