"""Work out what a preview says of an agent: its tools, its cost, and whether each named URL answers."""

import asyncio

from bot.commands.context import Asker
from bot.commands.schedules.schedule_cards import runs_a_month
from scheduler.base.errors import PrivateHost, Refusal
from scheduler.base.moments import now
from scheduler.coding.presets import hosts_of
from scheduler.config.files import Config
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.plan import Plan
from scheduler.model.tool import ToolError
from scheduler.network import addresses, web
from scheduler.providers import prices
from scheduler.runs.attempt import Attempt
from scheduler.tools import policy, private_hosts
from scheduler.tools.toolbox import open_toolbox
from storage.tables import Run, Schedule

PATIENCE = 5
MOST_NAMED = 25
MOST_CHECKED = 10
USUAL_TOKENS = 20_000


async def outlook(asker: Asker, blueprint: Blueprint) -> list[str]:
    groups = await asyncio.gather(
        _tools(asker, blueprint),
        asyncio.to_thread(_projection, asker, blueprint),
        *(_check(asker, url) for url in _named_urls(blueprint.plan)),
    )
    return [line for lines in groups for line in lines]


async def not_yet_allowed(asker: Asker, plan: Plan) -> list[str]:
    """Return the private addresses in a brief that an admin would have to allow."""

    async def refused(url: str) -> str | None:
        try:
            async with asyncio.timeout(PATIENCE):
                await private_hosts.check(asker.duly, url)
        except (Refusal, TimeoutError) as error:
            return url if isinstance(error, PrivateHost) else None
        return None

    return list(filter(None, await asyncio.gather(*map(refused, _named_urls(plan))))) if plan.has_brief else []


def _named_urls(plan: Plan) -> list[str]:
    return [url for url in dict.fromkeys(addresses.links_in(plan.text)) if "{{" not in url][:MOST_CHECKED]


async def _tools(asker: Asker, blueprint: Blueprint) -> list[str]:
    duly, plan = asker.duly, blueprint.plan
    if not plan.has_brief:
        return []
    imagined = Attempt(duly, Run(due_at=now()), Schedule(zone=blueprint.recurrence.zone.key), plan)
    toolbox = await open_toolbox(imagined, asker.actor, [duly.config.agent(plan.agent)], patience=PATIENCE)
    by_verdict: dict[str, list[str]] = {"run": [], "ask": [], "block": []}
    for name, offer in toolbox.entries.items():
        if offer.source in ("memory", "checklist"):
            continue
        by_verdict[policy.judge(offer.tool, {}, plan, offer.approval, granted=False).kind].append(name)
    lines = [
        f"{label}: {', '.join(names[:MOST_NAMED])}"
        + (f", and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else "")
        for label, names in zip(("Tools", "With approval", "Blocked"), by_verdict.values(), strict=True)
        if names
    ]
    rules = {offer.source: duly.config.rules(offer.source) for offer in toolbox.entries.values()}
    private = [source for source, rule in rules.items() if rule.private or rule.credential]
    others = [label for address, label in plan.destinations.items() if address != asker.actor.account]
    if private and others:
        lines.append(f"{', '.join(private)} is private, and what is read there will be posted in {', '.join(others)}.")
    return _box(duly.config, plan) + lines + toolbox.missing + toolbox.unset


def _box(config: Config, plan: Plan) -> list[str]:
    if not (agent := config.agent(plan.agent)).acp:
        return []
    workspace = f"the workspace {plan.workspace}" if plan.workspace else "no workspace"
    return [f"Runs in a fresh box with {workspace}, and reaches {', '.join(hosts_of(agent)) or 'no host'}."]


def _projection(asker: Asker, blueprint: Blueprint) -> list[str]:
    duly, plan, first = asker.duly, blueprint.plan, blueprint.recurrence.after(now())
    if not (plan.uses_model and first):
        return []
    runs, agent = runs_a_month(blueprint.recurrence, first), duly.config.agent(plan.agent)
    if agent.acp:
        return [f"Cost: on the account of {plan.agent}, which duly can't foresee."]
    endpoint = duly.models.endpoint(plan.model or agent.model)
    rate = prices.rate_at(endpoint, duly.config.prices)
    cost = rate.cost(USUAL_TOKENS - 1000, 1000)
    amount = f"${max(0.01, cost.dollars * (runs or 1)):,.2f}"
    if not cost.dollars:
        amount = f"{USUAL_TOKENS * round(runs or 1):,} tokens (this model counts as free)"
    guess = f" This is a guess, as {prices.advice_on_guess(endpoint.name)}" if cost.is_guess else ""
    return [f"Cost: roughly {amount} {'a month' if runs else 'a run'}, if a run takes {USUAL_TOKENS:,} tokens.{guess}"]


async def _check(asker: Asker, url: str) -> list[str]:
    """Say whether a URL answers. It is asked with HEAD, since a GET may set something off before Confirm."""
    try:
        async with web.request("HEAD", url, await private_hosts.network_for(asker.duly, url), PATIENCE) as response:
            answers = response.ok or response.status in (405, 501)
            return [f"{url} answers." if answers else f"{url} answers with HTTP {response.status}."]
    except ToolError as error:
        return [f"I can't reach {url}: {error}"]
