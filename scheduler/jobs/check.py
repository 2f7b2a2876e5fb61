"""Test a URL, with no model."""

import ssl
from dataclasses import dataclass

from scheduler.base.moments import counted, now
from scheduler.base.stopwatch import timed
from scheduler.core.transaction import Transaction
from scheduler.model.outcome import Fault, Outcome, RunFailed, Sighting
from scheduler.model.plan import Plan
from scheduler.model.tool import ToolError
from scheduler.network import web
from scheduler.reading.documents import Document
from scheduler.reading.isolation import TooComplex, isolated
from scheduler.runs.attempt import Attempt
from scheduler.tools import private_hosts
from storage.tables import Schedule

SECONDS = 30
LONGEST_STALL = 5
"""If duly itself stood still for longer than this, a probe that failed says nothing of the site."""
MOST_PROBES = 3


@dataclass(frozen=True)
class _Answer:
    response: web.Response
    document: Document | None
    seconds: float


async def run(attempt: Attempt) -> Outcome:
    url, plan = attempt.text, attempt.plan
    try:
        answer = await _fair_probe(attempt)
        problems = [*_problems(plan, answer), *await _missing_text(attempt, answer.document)]
    except (web.OutOfSockets, TooComplex) as error:
        # These are duly's own limits, so the site may well be healthy.
        raise RunFailed(Fault(type(error).__name__, str(error), passing=True, for_admins=True)) from None
    except ToolError as error:
        problems = [str(error)]
    in_a_row = 0
    if problems or attempt.schedule.failed_checks:
        in_a_row = await attempt.record(_count, attempt.schedule.id, failed=bool(problems))
    if not problems:
        return Outcome("ok", f"{url} answered with HTTP {answer.response.status} in {answer.seconds * 1000:.0f} ms.")
    detail = attempt.duly.mask(" ".join(problems))
    sightings = [Sighting("check", f"{url} is failing", detail)] if in_a_row >= plan.failures else []
    return Outcome("attention", f"{url}: {detail}", sightings=sightings, conclusive=False)


async def _fair_probe(attempt: Attempt) -> _Answer:
    """Probe the site, and raise `ToolError` if it gave no answer."""
    url, plan = attempt.text, attempt.plan
    network = await private_hosts.network_for(attempt.duly, url)
    words = (plan.expect_text or "").encode()
    follows = not 300 <= (plan.expect_status or 0) < 400
    for _ in range(MOST_PROBES):
        try:
            with timed() as stopwatch:
                async with web.request("GET", url, network, SECONDS, follow_redirects=follows) as response:
                    document = await web.document_of(response, until=words) if words else None
        except ToolError:
            if stopwatch.longest_stall < LONGEST_STALL:
                raise
        else:
            answer = _Answer(response, document, stopwatch.seconds)
            if stopwatch.longest_stall < LONGEST_STALL or not _problems(plan, answer):
                return answer
    reason = "duly itself was suspended or held up each time that it asked, so it can't tell how the site is."
    raise RunFailed(Fault("stalled", reason, passing=True, for_admins=True))


async def _missing_text(attempt: Attempt, document: Document | None) -> list[str]:
    words = attempt.plan.expect_text
    # Most checks find the very bytes, which spares them the parser.
    if not (words and document) or words.encode() in document.body:
        return []
    if await isolated((attempt.schedule.owner_id, "check"), Document.holds, document, words):
        return []
    where = f" in its first {web.LARGEST_BODY // 10**6} MB" if len(document.body) > web.LARGEST_BODY else ""
    return [f"It does not hold “{words}”{where}."]


def _problems(plan: Plan, answer: _Answer) -> list[str]:
    problems, response, seconds = [], answer.response, answer.seconds
    if not (response.status == plan.expect_status if plan.expect_status else response.ok):
        problems.append(f"It answered with HTTP {response.status}.")
    if plan.max_latency and seconds > plan.max_latency:
        problems.append(f"It took {seconds:.2f} s, and should take {plan.max_latency:g} at most.")
    if plan.cert_days and not response.certificate:
        problems.append("It has no certificate.")
    elif plan.cert_days and response.certificate:
        days = (ssl.cert_time_to_seconds(response.certificate["notAfter"]) - now().timestamp()) / 86400
        problems += [f"Its certificate expires in {counted(int(days), 'day')}."] if days < plan.cert_days else []
    return problems


def _count(tx: Transaction, schedule_id: str, *, failed: bool) -> int:
    schedule = tx.db.get_one(Schedule, schedule_id)
    schedule.failed_checks = schedule.failed_checks + 1 if failed else 0
    return schedule.failed_checks
