"""Review an agent's report, and turn it into the run's outcome."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import get_args

from scheduler import memory
from scheduler.agent import evidence
from scheduler.agent.loop import Work
from scheduler.agent.report import Report
from scheduler.approvals import outcomes
from scheduler.model.outcome import Fault, Outcome, Page, Sighting
from scheduler.network import addresses
from scheduler.tools import reach
from scheduler.tools.builtin import NO_EVIDENCE
from scheduler.tools.builtin.memory import PUBLISH, page_of
from scheduler.tools.call import ALREADY_WAITING
from scheduler.tools.schema import misfit
from scheduler.tools.toolbox import Toolbox
from storage.execution import approvals
from storage.tables import Severity

MOST_RETURNS = 2
LONGEST_SHOWN = 10_000

_BLOCKED = Fault("blocked", "The agent could not do the job. Its report says why.")


@dataclass
class Judge:
    work: Work
    brief: str
    _returns: Counter[str] = field(default_factory=Counter)
    _blocked: str | None = None
    _misfit: str | None = None
    _unconfirmed: str | None = None
    _not_done: list[str] = field(default_factory=list)

    async def review(self, key: str, report: Report, toolbox: Toolbox) -> str | None:
        work, plan = self.work, self.work.attempt.plan
        self._blocked = self._misfit = self._unconfirmed = None
        self._not_done = outcomes.not_done(await work.attempt.duly.db.read(approvals.of_run, work.attempt.run.id))
        if report.status == "blocked":
            return None
        sources = {entry.source for entry in toolbox.entries.values() if entry.tool.effect == "read"}.difference(
            NO_EVIDENCE
        )
        must_look = plan.alerts and bool(sources or work.missing or plan.workspace)
        if blocked := evidence.why_blocked(
            work.journal, evidence.failed_sources(work.journal, self.brief), must_look=must_look
        ):
            self._blocked = blocked
            return None
        if plan.alerts and _lacks_findings(report) and self._may_return("findings"):
            return "Not delivered: a monitor delivers only its findings. Give each problem as one."
        if plan.output_schema and (fault := misfit(plan.output_schema, report.data)):
            self._misfit = fault
            if self._may_return("data"):
                return f"Not delivered: `data` does not fit its schema. {fault}"
        if not self._needs_evidence(toolbox):
            return None
        checker = work.model_caller([("", plan.agent)], checking=True)
        verdict = await evidence.verdict_on(checker, f"{key}.check", work.journal, self.brief, report)
        if verdict is None or not verdict.complete:
            self._unconfirmed = verdict.gap if verdict else "the evidence check gave no answer"
        if verdict and not verdict.complete and self._may_return("evidence"):
            return f"Not delivered, as your calls do not bear it out: {verdict.gap}\nDo the rest, or report honestly."
        return None

    def outcome(self, report: Report) -> Outcome:
        work, plan, mask = self.work, self.work.attempt.plan, self.work.attempt.duly.mask
        doubt = self._unconfirmed and mask(f"Unconfirmed: {self._unconfirmed.rstrip('.')}.")
        flag = self._misfit and mask(f"Its data does not fit the output schema: {self._misfit}")
        failed = {} if self._blocked else evidence.failed_sources(work.journal, self.brief)
        gaps = [mask(gap) for gap in (*(f"Could not read {cause}" for cause in evidence.causes(failed)), *work.missing)]
        not_made = [mask(remark) for remark in (*self._not_made(), *self._not_done)]
        remarks = [remark for remark in (doubt, flag, *gaps, *not_made) if remark]
        # Of a monitor's report only the findings are delivered, so each must carry what code has to add.
        text, sightings = mask(report.whole_text), self._sightings(report, [doubt, *not_made])
        if doubt and plan.alerts and not sightings:
            self._blocked = f"The all-clear is not earned. {doubt}"
        if self._blocked:
            blocked = mask(self._blocked)
            return Outcome("blocked", blocked, Fault("blocked", " ".join(blocked.split())), remarks + self._writes())
        if report.status == "blocked":
            return Outcome("blocked", text, _BLOCKED, remarks, sightings)
        sightings += [Sighting("duly:schema", "Its data does not fit the schema", flag, "warning")] if flag else []
        return Outcome(
            "attention" if flag else report.status,
            text,
            remarks=remarks,
            sightings=sightings,
            gaps=gaps,
            left_undone=bool(self._not_done and not sightings),
            conclusive=not (doubt or gaps or (plan.alerts and _lacks_findings(report))),
            pages=[] if doubt or work.attempt.run.cause == "follow-up" else self._pages(report),
            data=json.loads(mask(json.dumps(report.data))) if plan.output_schema and not flag else None,
        )

    def _writes(self) -> list[str]:
        """List the run's writes, for when the report that would have told of them is not delivered."""
        calls = (step for step in evidence.calls_in(self.work.journal) if step.state in ("done", "queued"))
        writes = ", ".join(dict.fromkeys(step.name for step in calls if step.is_write))
        return [f"It did call {writes}. Its trace shows what came of that."] if writes else []

    def _may_return(self, reason: str) -> bool:
        self._returns[reason] += 1
        return self._returns[reason] <= MOST_RETURNS

    def _needs_evidence(self, toolbox: Toolbox) -> bool:
        """Say whether the agent used tools, or was given some for this job and could be claiming that it did."""
        attempt = self.work.attempt
        plan = attempt.plan
        has_servers = any(entry.source in attempt.duly.servers.names for entry in toolbox.entries.values())
        has_sources = has_servers or plan.channels or plan.workspace or addresses.links_in(self.brief)
        was_equipped = has_sources or plan.writes != "read"
        is_wanted = plan.verify and attempt.run.cause != "follow-up"
        return is_wanted and bool(evidence.calls_in(self.work.journal) or was_equipped or self.work.missing)

    def _sightings(self, report: Report, remarks: list[str | None]) -> list[Sighting]:
        mask = self.work.attempt.duly.mask
        found = [(each.key, each.title, each.detail or "", each.severity) for each in report.findings or ()]
        if _lacks_findings(report):
            title = report.text.partition("\n")[0].strip("#* ")
            found = [(re.sub(r"\d", "", title), title, report.text, "warning")]
        return [
            Sighting(_plain_key(key), mask(title)[:200], mask("\n\n".join(filter(None, [detail, *remarks]))), severity)
            for key, title, detail, severity in sorted(found, key=lambda each: get_args(Severity).index(each[3]))
        ]

    def _pages(self, report: Report) -> list[Page]:
        attempt = self.work.attempt
        published = (step for step in self.work.journal.steps.values() if step.name == PUBLISH and step.state == "done")
        pages = [page_of(attempt, step.detail["arguments"]) for step in published]
        if attempt.plan.reflect and report.reflection:
            note = attempt.duly.mask(report.reflection)[:1500]
            pages.append(Page("reflection", memory.own_subject(attempt.schedule), "Reflection on the last run", note))
        return pages

    def _not_made(self) -> list[str]:
        """List the calls that were not made, so that the reader need not rely on the report for that."""
        steps = self.work.journal.steps.values()
        shown = [
            f"Would {'ask first, then ' * step.detail['asks']}call {step.name} with "
            + _in_short(json.dumps(step.detail["arguments"], ensure_ascii=False))
            for step in steps
            if step.state == "shown"
        ]
        stopped: dict[str, dict[str, None]] = {}
        made = {step.name for step in steps if step.state in ("done", "queued")}
        for step in steps:
            if step.state == "blocked" and not step.key.startswith(reach.BROWSING):
                why = "Still waiting for approval" if step.result == ALREADY_WAITING else "Blocked, and not done"
                stopped.setdefault(why, {})[step.name] = None
            elif step.state == "failed" and step.is_write and step.name not in made:
                stopped.setdefault("Failed, and not done", {})[step.name] = None
        return [*shown, *(f"{why}: {', '.join(names)}." for why, names in stopped.items())]


def _in_short(arguments: str) -> str:
    return arguments if len(arguments) <= LONGEST_SHOWN else f"{arguments[:LONGEST_SHOWN]}… (its trace has the rest)"


def _lacks_findings(report: Report) -> bool:
    return report.status == "attention" and not report.findings


def _plain_key(key: str) -> str:
    """Normalise a key, so that case and punctuation make no other finding, and no model can spell duly's own key."""
    return "-".join(re.findall(r"[^\W_]+", key.casefold()))[:100] or "finding"
