"""Put a plan into words, for a preview or a schedule's card."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any

from scheduler.base.masking import masked
from scheduler.base.moments import counted
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.options import DEFAULT_AGENT, NO_DEADLINE, NOTHING, Mark, Preferences
from scheduler.model.plan import GATES, Plan
from scheduler.timing import Request

_MODES = {
    "standard": "reports every run",
    "alert": "alerts only on what is new or worse",
    "live": "alerts only on what is new or worse, counting from the end of each run",
}
_READY_MADE = {
    "heartbeat": "Heartbeat: checks in, and speaks only if something needs you",
    "dream": "Dream: folds your agent's runs into a memory that all your schedules with it are told",
}


def plan_lines(plan: Plan) -> list[str]:
    where = f"To {', '.join(plan.destinations.values())}" if plan.destinations else "Kept in the history only"
    agent = f" {plan.agent}" if plan.agent != DEFAULT_AGENT else ""
    job = _READY_MADE.get(plan.job) or f"{plan.job.title()}{agent}: {shown_text(plan)}"
    manner = [where, *_reach(plan), *([_MODES[plan.mode]] if plan.job not in ("message", "dream") else [])]
    lines = (job, " · ".join(_conditions(plan)), " · ".join(manner), " · ".join([*_extras(plan), *_others(plan)]))
    return [line for line in lines if line]


def assumed(request: Request) -> list[str]:
    return [f"I assumed {assumption}." for assumption in request.assumptions]


def shown_text(plan: Plan) -> str:
    """Return its text with secrets masked. A message is shown as it is, since it is delivered so."""
    return plan.text if plan.job == "message" else masked(plan.text)


def shown_options(plan: Plan, *, but_defaults: bool = False) -> dict[str, Any]:
    options = plan.model_dump(include=set(Preferences.model_fields), exclude_defaults=but_defaults)
    return options | {name: masked(options[name]) for name in GATES if options.get(name)}


def differences(old: Blueprint, new: Blueprint) -> list[str]:
    """Return a line for each thing that an edit changes, so that none is confirmed unseen."""

    def facts(blueprint: Blueprint) -> dict[str, object]:
        plan = blueprint.plan
        return {
            "name": blueprint.name,
            "timing": blueprint.recurrence.describe(),
            "job": plan.job,
            "text": plan.text,
            "to": tuple(plan.destinations.values()),
            "reads": tuple(plan.channels),
            **{name: getattr(plan, name) for name in Preferences.model_fields},
        }

    before, after = facts(old), facts(new)
    changed = [name for name in before if before[name] != after[name]]
    # Compared before they are masked, as a new password is a change too.
    for shown, plan in ((before, old.plan), (after, new.plan)):
        shown |= shown_options(plan) | {"text": textwrap.shorten(shown_text(plan)[:1000], 200, placeholder="…")}
    return [f"{name.replace('_', '-')}: {written(before[name])} → {written(after[name])}" for name in changed]


def written(value: object) -> str:
    """Return an option's value as a person would type it."""
    match value:
        case bool():
            return "yes" if value else "no"
        case None | tuple() | list():
            return ", ".join(value or ()) or NOTHING
        case dict():
            return json.dumps(value, ensure_ascii=False)
    return f"{value:.10g}" if isinstance(value, float) else " ".join(str(value).splitlines())


def _others(plan: Plan) -> Iterator[str]:
    chosen = plan.model_dump(
        include=set(Preferences.model_fields) - set(Preferences.marked(Mark.PHRASED)), exclude_defaults=True
    )
    chosen |= {"deadline": None} if plan.deadline == NO_DEADLINE else {}
    return (f"{name.replace('_', '-')}: {written(value)[:200]}" for name, value in chosen.items())


def _conditions(plan: Plan) -> Iterator[str]:
    if plan.job == "check":
        yield f"Must answer with HTTP {plan.expect_status}" if plan.expect_status else "Must answer without an error"
        yield from [f"hold “{plan.expect_text}”"] if plan.expect_text else []
        yield from [f"take {plan.max_latency:g} s at most"] if plan.max_latency else []
        yield from [f"have a certificate valid for {counted(plan.cert_days, 'day')}"] if plan.cert_days else []
        yield from [f"critical after {counted(plan.failures, 'failure')} in a row"] if plan.alerts else []


def _reach(plan: Plan) -> Iterator[str]:
    yield from [f"reads {', '.join(plan.channels)}"] if plan.channels else []
    if plan.has_brief:
        yield {
            "read": "read-only",
            "ask": f"asks {', '.join(plan.approvers) or 'its owner'} before changing anything",
            "allow": f"changes {'and deletes ' * plan.destructive}things without asking",
        }[plan.writes]


def _extras(plan: Plan) -> Iterator[str]:
    labels = {address: label for label, address in plan.mentions.items()}
    extras = {
        "Pings {} if critical": ", ".join(labels.get(address, address) for address in plan.ping),
        f"Tells {{}} after {plan.escalate_after:g} minutes unacknowledged": ", ".join(plan.escalate_to),
        "Reminds every {}": plan.remind and counted(plan.remind, "minute"),
        "Quiet {}": plan.quiet_hours,
        "Wakes when this changes: {}": plan.gate and masked(plan.gate),
        "Budget {}": ", ".join(plan.budget),
        "Shares memory under {}": ", ".join(plan.subjects),
        "Tells its owner when each run ends": plan.notify,
        "One continuing thread": plan.thread == "continuing",
    }
    return (template.format(value) for template, value in extras.items() if value)
