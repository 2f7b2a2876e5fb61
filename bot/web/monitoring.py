"""Serve what a watcher outside asks for."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import get_args

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from sqlalchemy.orm import Session

from bot.web.credentials import Caller, installation
from scheduler import health
from scheduler.base.moments import now
from scheduler.health import Level
from storage.operations import figures
from storage.scheduling import claims
from storage.tables import Delivery, DeliveryState, Run, RunStatus, Schedule

LATENESS_OVER = timedelta(minutes=15)

router = APIRouter()


@router.api_route("/healthz", methods=["GET", "HEAD"])
async def healthz(request: Request, strict: bool = False) -> JSONResponse:
    """It names every part that is not getting its work done. The status is 503 only where a restart may help, unless
    `strict` is set."""
    faults = [problem for problem in await health.problems(installation(request)) if problem.is_fault]
    is_down = any(strict or problem.level == Level.STUCK for problem in faults)
    stale = list(dict.fromkeys(problem.part for problem in faults))
    return JSONResponse({"ok": not stale, "stale": stale}, 503 if is_down else 200)


@router.get("/metrics")
async def metrics(asker: Caller) -> Response:
    asker.must_be_admin("read the metrics")
    text = await asker.duly.db.read(lambda db: generate_latest(_Figures(db)))
    return Response(text, media_type=CONTENT_TYPE_LATEST)


@dataclass
class _Figures:
    """Read from the database, so they count every process's work and survive a restart."""

    db: Session

    def collect(self) -> Iterator[Metric]:
        db, runs = self.db, figures.by_state(self.db, Run)
        yield _by("status", "duly_runs", "Runs that are stored.", dict.fromkeys(get_args(RunStatus), 0) | runs)
        depth = runs.get("queued", 0) + runs.get("ready", 0)
        yield GaugeMetricFamily("duly_queue_depth", "Runs that wait for their turn.", depth)
        sent = dict.fromkeys(get_args(DeliveryState), 0) | figures.by_state(db, Delivery)
        yield _by("state", "duly_deliveries", "Messages in the outbox, sent or not.", sent)
        yield _by("status", "duly_schedules", "Schedules.", figures.by_state(db, Schedule))

        overdue = (now() - (claims.next_due_at(db) or now())).total_seconds()
        yield GaugeMetricFamily(
            "duly_overdue_seconds", "How long the oldest unclaimed occurrence has been due.", max(0, overdue)
        )
        late = figures.lateness(db, now() - LATENESS_OVER)
        quantiles = {str(share): late[int(share * (len(late) - 1))] if late else 0 for share in (0.5, 0.99, 1)}
        yield _by("quantile", "duly_lateness_seconds", "From due to started, in the last 15 minutes.", quantiles)

        tokens, dollars = Counter[str](), dict[str, float]()
        for scope, used, cost in figures.by_model(db):
            model = scope.split(":", 2)[2]
            tokens[model] += int(used)
            dollars[model] = dollars.get(model, 0) + cost
        yield _by("model", "duly_tokens", "Tokens used.", tokens, CounterMetricFamily)
        yield _by("model", "duly_cost_dollars", "What the models have cost.", dollars, CounterMetricFamily)


def _by(
    label: str,
    name: str,
    text: str,
    values: Mapping[str, float],
    kind: type[GaugeMetricFamily | CounterMetricFamily] = GaugeMetricFamily,
) -> Metric:
    family = kind(name, text, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
