"""Turn a schedule into the text of each field of the editor, and those texts back into options."""

from collections.abc import Mapping
from typing import Any

from bot.chat import Field
from bot.commands.context import Asker
from bot.commands.drafts import editor_timing, edits
from scheduler.base.errors import Refusal
from scheduler.config.platforms import with_channels
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.address import Address
from scheduler.model.options import DEFAULT_AGENT, JOB_OPTIONS, NOTHING, Preferences
from scheduler.model.plan import Plan
from scheduler.schedules.plan_text import shown_options, shown_text, written

Values = Mapping[str, str]

_JOBS = {"agent": "An agent does it", "message": "Post it as written", "check": "Check this URL"}
_MODES = {"standard": "Every result", "alert": "Only what is new or worse", "live": "The same, as a Live monitor"}
_WRITES = {"read": "Read-only", "ask": "Ask before changing anything", "allow": "Change things without asking"}
_NOTIFY = {"no": "No", "yes": "Yes, by direct message"}
_OWN_FIELDS = ("mode", "writes", "agent", "notify")
_OTHERS = [name for name in Preferences.model_fields if name not in _OWN_FIELDS]


def blank(asker: Asker) -> dict[str, str]:
    usual = {"job": "agent", "mode": "standard", "writes": "read", "agent": DEFAULT_AGENT, "notify": "no"}
    return editor_timing.BLANK | usual | {"tz": asker.zone.key if asker.zone else ""}


def values_of(asker: Asker, blueprint: Blueprint) -> dict[str, str]:
    plan = blueprint.plan
    chosen = {name: value for name, value in shown_options(plan, but_defaults=True).items() if name in _OTHERS}
    return editor_timing.values_of(blueprint.recurrence) | {
        "tz": blueprint.recurrence.zone.key,
        "name": blueprint.name,
        "job": plan.job,
        "text": shown_text(plan),
        "to": ", ".join(_place(asker, *each) for each in plan.destinations.items()) or "history",
        "mode": plan.mode,
        "writes": plan.writes,
        "agent": plan.agent,
        "notify": "yes" if plan.notify else "no",
        "more": "\n".join(f"{name.replace('_', '-')}: {written(value)}" for name, value in chosen.items()),
    }


def all_for(asker: Asker, values: Values) -> list[Field]:
    def field(key: str, label: str, kind: str = "line", **details: Any) -> Field:
        return Field(key, label, kind, values.get(key, ""), **details)  # type: ignore[arg-type]

    theirs = (name for name, agent in asker.duly.config.agents.items() if asker.actor.is_among(agent.people))
    agents = {name: name for name in (DEFAULT_AGENT, values["agent"], *theirs)}
    others = ", ".join(name.replace("_", "-") for name in _OTHERS)
    return [
        field("text", "What to do", "text"),
        *([field("job", "How", "choice", choices=_JOBS)] if values["job"] in _JOBS else []),
        *editor_timing.fields(values),
        field("tz", "Time zone", live=True),
        field(
            "to", "Where to", hint="#channel, dm, email, telegram:NAME, webhook:NAME or history, with commas between."
        ),
        field("name", "Name"),
        field("mode", "Deliver", "choice", choices=_MODES),
        field("writes", "Changes", "choice", choices=_WRITES),
        *([field("agent", "Agent", "choice", choices=agents)] if len(agents) > 1 else []),
        field("notify", "Notify when complete", "choice", choices=_NOTIFY),
        field("more", "More options", "text", hint=f"One a line, such as deadline: 30. There are: {others}."),
    ]


def changed(shown: Values, entered: Values, *, is_new: bool) -> dict[str, Any]:
    """Return the options for the fields that differ. An emptied field stays as it was, apart from More options."""
    values = {**shown, **entered}
    differs = {key for key in values if values[key].strip() != shown.get(key, "").strip()}
    options: dict[str, Any] = {
        key: values[key] for key in ("tz", "name", "to", *_OWN_FIELDS) if key in differs and values[key]
    }
    if is_new or differs & {field.key for field in editor_timing.fields(values)}:
        options["when"] = editor_timing.words_for(values)
    if is_new or differs & {"job", "text"}:
        if not values.get("text", "").strip():
            raise Refusal("Say what it should do, under “What to do”.")
        options[dict[str, str](JOB_OPTIONS).get(values["job"], "task")] = values["text"]  # type: ignore[arg-type]
    before, after = _settings(shown.get("more", "")), _settings(values.get("more", ""))
    defaults = {name: Preferences.model_fields[name].default for name in before.keys() - after.keys()}
    options |= {name: NOTHING if default is None else default for name, default in defaults.items()}
    return options | {name: value for name, value in after.items() if before.get(name) != value}


def _settings(text: str) -> dict[str, str]:
    found = {}
    for line in filter(str.strip, text.splitlines()):
        if not (setting := edits.setting(line, Plan(job="agent", text=""))) or setting[0] not in _OTHERS:
            raise Refusal(f"“{line.strip()[:80]}” is not one of the further options. Write one like deadline: 30.")
        found[setting[0]] = setting[1]
    return found


def _place(asker: Asker, address: str, label: str) -> str:
    if address == asker.actor.account:
        return "dm"
    return label if label.startswith("#") and Address(address).platform in with_channels() else address
