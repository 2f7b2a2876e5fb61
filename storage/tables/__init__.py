"""The tables. Their constraints hold the invariants, so that no order of events can break them."""

from storage.tables.base import Instant, Serial, Table
from storage.tables.knowledge import Allowance, Document, DocumentKind, Finding, SeenEntry, Severity, Spending
from storage.tables.once import AdminWarning, InboxEvent, Leadership, Outage, Receipt, SeenEvent
from storage.tables.outbox import Delivery, DeliveryState, SentMessage
from storage.tables.people import (
    OPERATOR_ID,
    Account,
    AuditEntry,
    Credential,
    Draft,
    Invitation,
    NamedChat,
    Person,
    PrivateAddress,
    Token,
    TokenKind,
)
from storage.tables.runs import Approval, ApprovalState, Cause, Run, RunStatus, Step, StepState
from storage.tables.schedules import LEARNS_NOTHING_AFTER, TROUBLED, Level, PauseKind, Schedule, ScheduleStatus, Share

__all__ = [
    "LEARNS_NOTHING_AFTER",
    "OPERATOR_ID",
    "TROUBLED",
    "Account",
    "AdminWarning",
    "Allowance",
    "Approval",
    "ApprovalState",
    "AuditEntry",
    "Cause",
    "Credential",
    "Delivery",
    "DeliveryState",
    "Document",
    "DocumentKind",
    "Draft",
    "Finding",
    "InboxEvent",
    "Instant",
    "Invitation",
    "Leadership",
    "Level",
    "NamedChat",
    "Outage",
    "PauseKind",
    "Person",
    "PrivateAddress",
    "Receipt",
    "Run",
    "RunStatus",
    "Schedule",
    "ScheduleStatus",
    "SeenEntry",
    "SeenEvent",
    "SentMessage",
    "Serial",
    "Severity",
    "Share",
    "Spending",
    "Step",
    "StepState",
    "Table",
    "Token",
    "TokenKind",
]
