"""Take a started run to its end."""

import logging
from collections.abc import Awaitable, Callable

from sqlalchemy.exc import OperationalError

from scheduler.base.loading import load
from scheduler.base.loops import log_fault, retry_on_db_error
from scheduler.jobs.command import run_command
from scheduler.model.options import Job
from scheduler.model.outcome import Fault, Outcome, RunFailed
from scheduler.runs.attempt import Attempt, Superseded
from scheduler.runs.settle import settle_attempt
from storage.database import LostLeadership

log = logging.getLogger(__name__)


async def execute(attempt: Attempt) -> None:
    run = attempt.run
    try:
        outcome = await _outcome(attempt)
        if attempt.plan.job != "message":
            outcome = outcome.masked(attempt.duly.mask.result)
        # Pages of memory, and what the admins have heard, concern other schedules too.
        is_shared = outcome.pages or (outcome.fault and outcome.fault.for_admins)
        duly = attempt.duly if is_shared else attempt.duly.within(attempt.schedule.real_id)
        settled = await retry_on_db_error(lambda: duly.write(settle_attempt, run.id, run.attempt, outcome))
    except (Superseded, LostLeadership):
        return
    except OperationalError as error:
        # Its last step may or may not be stored. The leader finds the run abandoned, and has it replayed.
        log_fault(error)
        return
    if settled is None:
        log.info("%s, run %s: this attempt ended too late to count.", attempt.schedule.name, run.id)
    else:
        level = logging.WARNING if outcome.fault else logging.INFO
        log.log(level, "%s, run %s: %s", attempt.schedule.name, run.id, settled.error or settled.status)


async def _outcome(attempt: Attempt) -> Outcome:
    try:
        return await _JOBS[attempt.plan.job](attempt)
    except RunFailed as failure:
        return Outcome("error", fault=failure.fault)
    except (Superseded, LostLeadership, OperationalError):
        raise
    except Exception as error:
        log.exception("Run %s met an unexpected fault.", attempt.run.id)
        reason = "duly met an unexpected fault. The operator's log has the details."
        return Outcome("error", fault=Fault(type(error).__name__, reason, for_admins=True))


async def _message(attempt: Attempt) -> Outcome:
    return Outcome("ok", attempt.text)


async def _check(attempt: Attempt) -> Outcome:
    await load("scheduler.jobs.check")
    from scheduler.jobs import check

    return await check.run(attempt)


async def _agent(attempt: Attempt) -> Outcome:
    await load("scheduler.jobs.agent")
    from scheduler.jobs import agent

    return await agent.run(attempt)


_JOBS: dict[Job, Callable[[Attempt], Awaitable[Outcome]]] = {
    "message": _message,
    "command": run_command,
    "check": _check,
    "agent": _agent,
    "heartbeat": _agent,
    "dream": _agent,
    "digest": _agent,
}
