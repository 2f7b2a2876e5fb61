"""Apply options to a plan, and check the result against its owner's rights."""

from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.loading import load
from scheduler.config.platforms import built_in_sources, is_mention
from scheduler.core import access
from scheduler.core.requester import Requester
from scheduler.model.options import TEAM, ForAgents, ForAlerts, ForChecks, ForMessages, Options, Preferences, Task
from scheduler.model.plan import LONGEST_AGENT_MINUTES, Plan, channel_names
from scheduler.model.platform import Place
from scheduler.model.tool_sources import could_give, named_call
from scheduler.schedules import destinations


async def plan_for(requester: Requester, options: Options, task: Task | None, base: Plan) -> tuple[Plan, list[str]]:
    """Return `base` with the options and the task applied, and notes that its owner should read."""
    given = options.preferences
    plan = _without_the_useless(_changed(requester, base, options, task), given)
    has_shell = (task and plan.job == "command") or given.get("gate_command")
    if has_shell and not requester.has_shell:
        raise NotAllowed("Only the operator can schedule a command, and only with `duly add`.")
    if plan.uses_model and plan.deadline > LONGEST_AGENT_MINUTES:
        raise Refusal(f"An agent's deadline can be {LONGEST_AGENT_MINUTES} minutes at most.")
    if plan.uses_model and (task or given.keys() & ForAgents.model_fields.keys() - {"budget"}):
        await _check_agent(requester, plan)
    if url := (plan.text if task and plan.job == "check" else given.get("gate_url")):
        await load("scheduler.tools.private_hosts")
        from scheduler.tools import private_hosts

        await private_hosts.check(requester.duly, url)
    if plan.cert_days and not plan.text.lower().startswith("https:"):
        raise Refusal("Only an https address has a certificate to check.")
    for account in given.get("escalate_to", ()):
        await access.admit_named(requester.duly, account)

    read: dict[str, Place] = {}
    notes: list[str] = []
    known = base.channels | options.mentions
    if task:
        if task.job == "agent":
            read, notes = await destinations.sources(requester, task.text, known, _typed_in(options, base))
        plan = plan.but(channels={label: place.address for label, place in read.items()})
    if task or options.to is not None:
        wanted = plan.destinations if options.to is None else options.to
        written = [
            await destinations.destination(requester, to, known)
            for to in wanted
            if to.lower() not in ("thread", "history")
        ]
        plan = plan.but(destinations={place.address: place.label for place in written})
        _check_reaches_whom_it_reminds(requester, plan)
        read = read or {
            label: await destinations.inspected(requester, address) for label, address in plan.channels.items()
        }
        notes += destinations.exposure(list(read.values()), written, requester.actor.accounts)
    return plan, notes


def _check_reaches_whom_it_reminds(requester: Requester, plan: Plan) -> None:
    whom, own = plan.text.partition(" ")[0], set(requester.actor.accounts)
    is_for_another = (
        plan.reminder and whom.startswith("@") and plan.mentions.get(whom, requester.actor.account) not in own
    )
    if is_for_another and plan.destinations and own.issuperset(plan.destinations):
        raise Refusal(f"{whom} would not see that in your direct messages. Type it in a channel that you are both in.")


def _typed_in(options: Options, base: Plan) -> list[str] | None:
    """Return the channels for a brief that names none. None stands for the one that it is being typed in."""
    if base.text:
        return [] if channel_names(base.text) else list(base.channels)
    return options.reads


def _changed(requester: Requester, base: Plan, options: Options, task: Task | None) -> Plan:
    changes = options.preferences
    if changes.get("writes") in ("read", "ask"):
        changes.setdefault("destructive", False)
    if task and task.job != base.job and task.job in ("check", "heartbeat"):
        changes.setdefault("mode", "alert")
    if "ping" in changes:
        # The terminal shows the operator everything, and has no way to ping.
        known = {"me": requester.actor.platform_account, **options.mentions}
        changes["ping"] = tuple(filter(None, (known.get(whom, whom) for whom in options.ping)))
        for whom in changes["ping"]:
            if not is_mention(whom):
                raise Refusal(f"I don't know {whom}. Pick them from the list as you type, or give an id: slack:U123.")
    plan = base.but(**changes)
    if task:
        pinged = {
            label: to
            for label, to in (base.mentions | options.mentions).items()
            if task.job == "message" or to in plan.ping
        }
        plan = plan.but(job=task.job, text=task.text, mentions=pinged)
    if plan.alerts and plan.job in ("message", "dream"):
        raise Refusal(f"A {plan.job} finds nothing to alert about. Leave its mode at standard.")
    if plan.gate and plan.job == "dream":
        raise Refusal("A dream has no use for a gate. Leave it out.")
    return plan


def _without_the_useless(plan: Plan, given: dict[str, object]) -> Plan:
    """Refuse an option that was given now and could have no effect, and drop any such that was there before."""
    groups = (
        (ForAgents, plan.uses_model, "an agent"),
        (ForMessages, plan.job == "message", "a message"),
        (ForChecks, plan.job == "check", "a check"),
        (ForAlerts, plan.alerts, "the modes alert and live"),
    )
    defaults = {}
    for group, applies, what in groups:
        for name in () if applies else group.model_fields:
            defaults[name] = Preferences.model_fields[name].default
            if given.get(name, defaults[name]) != defaults[name]:
                raise Refusal(f"The option {name.replace('_', '-')} is only for {what}. Leave it out.")
    return plan.but(**defaults)


async def _check_agent(requester: Requester, plan: Plan) -> None:
    duly, owner = requester.duly, requester.actor
    agent = access.agent_for(duly, owner, plan.agent)
    if agent.acp or plan.workspace:
        await load("scheduler.coding.workspace_checks")
        from scheduler.coding import workspace_checks

        await workspace_checks.check_new(duly, owner, plan)
    else:
        duly.models.endpoint(plan.model or agent.model)
    if plan.destructive and plan.writes != "allow":
        raise Refusal("Destructive tools can only be allowed at the write level allow. At ask, each call is approved.")
    if plan.writes == "allow" and not access.may_allow(duly, owner, plan):
        raise NotAllowed("Only an admin can let a schedule write without approval. Choose ask instead.")
    if sum(map(bool, (plan.gate_url, plan.gate_tool, plan.gate_command))) > 1:
        raise Refusal("A schedule has one gate. Set the other to none.")
    sources = [*built_in_sources(), *access.usable_servers(duly, owner)]
    for pattern in (*plan.tools, *([named_call(plan.gate_tool)[0]] if plan.gate_tool else [])):
        if not any(could_give([pattern], source) for source in sources):
            raise Refusal(f"There is no tool like {pattern}. Tools come from: {', '.join(sources)}.")
    for account in plan.approvers:
        if account != TEAM:
            await access.admit_named(duly, account)
    if plan.output_schema is not None:
        await load("scheduler.tools.schema")
        from scheduler.tools import schema

        schema.check_schema(plan.output_schema)
