"""An outcome says how a run ended."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from scheduler.base.masking import masked_within
from storage.tables import DocumentKind, RunStatus, Severity


@dataclass(frozen=True)
class Fault:
    cause: str
    """Faults that are alike have the same cause. The owner hears of each cause once."""
    reason: str
    passing: bool = False
    """It will mend itself, so it never pauses a schedule."""
    for_admins: bool = False
    """It may take the operator to mend it."""
    told: bool = False
    """The owner has heard of it in another way."""


@dataclass(frozen=True)
class Sighting:
    """This is a problem, as one run saw it."""

    key: str
    title: str
    detail: str = ""
    severity: Severity = "critical"


@dataclass(frozen=True)
class Page:
    """This is something that a run leaves in memory."""

    kind: DocumentKind
    subject: str
    title: str
    text: str
    summary: str = ""
    through_run_id: int = 0


@dataclass(frozen=True)
class Outcome:
    status: RunStatus
    text: str | None = None
    fault: Fault | None = None
    remarks: list[str] = field(default_factory=list)
    """These tell the reader what to know besides the text, such as a source that could not be read."""
    sightings: list[Sighting] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """There is a sentence for each source that it could not read, though it read others."""
    conclusive: bool = True
    """It looked everywhere, so what it did not see is gone."""
    pages: list[Page] = field(default_factory=list)
    data: dict[str, Any] | None = None
    files: dict[str, str] = field(default_factory=dict)
    """This maps the name of each file that goes with the report to its text."""
    gate_output: str | None = None
    in_doubt: bool = False
    """One of its writes has an unknown outcome."""
    left_undone: bool = False
    """One of its writes was denied, expired or failed, and no finding says so."""
    slept: bool = False
    """Its gate showed no change, so the agent was not woken."""

    def masked(self, mask: Callable[[str], str]) -> "Outcome":
        """Return a copy with `mask` applied to all that people will read of it."""
        return replace(
            self,
            text=self.text and mask(self.text),
            fault=self.fault and replace(self.fault, reason=mask(self.fault.reason)),
            remarks=list(map(mask, self.remarks)),
            gaps=list(map(mask, self.gaps)),
            data=masked_within(self.data, mask),
            sightings=[replace(each, title=mask(each.title), detail=mask(each.detail)) for each in self.sightings],
        )


class RunFailed(Exception):
    """Raising this ends a run as an `error`."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.reason)
        self.fault = fault
