"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INSTANT = sa.BigInteger()
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "allowances",
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("most", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("scope", "kind", name="pk_allowances"),
    )
    op.create_table(
        "leadership",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("epoch", SERIAL, nullable=False),
        sa.Column("seen_at", INSTANT, nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_leadership"),
    )
    op.create_table(
        "people",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("zone", sa.Text(), nullable=True),
        sa.Column("seen_zone", sa.Text(), nullable=True),
        sa.Column("admin", sa.Boolean(), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=True),
        sa.Column("left_at", INSTANT, nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("away_until", INSTANT, nullable=True),
        sa.Column("stand_in_id", SERIAL, nullable=True),
        sa.Column("became_id", SERIAL, nullable=True),
        sa.ForeignKeyConstraint(["became_id"], ["people.id"], name="fk_people_became_id"),
        sa.ForeignKeyConstraint(["stand_in_id"], ["people.id"], name="fk_people_stand_in_id"),
        sa.PrimaryKeyConstraint("id", name="pk_people"),
    )
    op.create_index("ix_people_stand_in_id", "people", ["stand_in_id"])
    op.create_table(
        "receipts",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("made", sa.Text(), nullable=False),
        sa.Column("at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_receipts"),
    )
    op.create_index("ix_receipts_at", "receipts", ["at"])
    op.create_table(
        "seen_events",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("seen_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_seen_events"),
    )
    op.create_index("ix_seen_events_seen_at", "seen_events", ["seen_at"])
    op.create_table(
        "spending",
        sa.Column("period", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("dollars", sa.Double(), nullable=False),
        sa.Column("warned", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("period", "scope", name="pk_spending"),
    )
    op.create_table(
        "accounts",
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("person_id", SERIAL, nullable=False),
        sa.Column("invited", sa.Boolean(), nullable=False),
        sa.Column("handle", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_accounts_person_id"),
        sa.PrimaryKeyConstraint("address", name="pk_accounts"),
    )
    op.create_index("ix_accounts_person_id", "accounts", ["person_id"])
    op.create_table(
        "credentials",
        sa.Column("person_id", SERIAL, nullable=False),
        sa.Column("server", sa.Text(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_credentials_person_id"),
        sa.PrimaryKeyConstraint("person_id", "server", name="pk_credentials"),
    )
    op.create_table(
        "documents",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("owner_id", SERIAL, nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("through_run_id", SERIAL, nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["people.id"], name="fk_documents_owner_id"),
        sa.PrimaryKeyConstraint("id", name="pk_documents"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_documents_of", "documents", ["owner_id", "agent", "subject"])
    op.create_table(
        "drafts",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("person_id", SERIAL, nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_drafts_person_id"),
        sa.PrimaryKeyConstraint("id", name="pk_drafts"),
    )
    op.create_index("ix_drafts_created_at", "drafts", ["created_at"])
    op.create_index("ix_drafts_person_id", "drafts", ["person_id"])
    op.create_table(
        "invitations",
        sa.Column("code_hash", sa.Text(), nullable=False),
        sa.Column("admin", sa.Boolean(), nullable=False),
        sa.Column("made_by", SERIAL, nullable=False),
        sa.Column("links", sa.Boolean(), nullable=False),
        sa.Column("expires_at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(["made_by"], ["people.id"], name="fk_invitations_made_by"),
        sa.PrimaryKeyConstraint("code_hash", name="pk_invitations"),
    )
    op.create_table(
        "named_chats",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("named_by", SERIAL, nullable=False),
        sa.Column("is_open", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["named_by"], ["people.id"], name="fk_named_chats_named_by"),
        sa.PrimaryKeyConstraint("name", name="pk_named_chats"),
    )
    op.create_table(
        "schedules",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("owner_id", SERIAL, nullable=False),
        sa.Column("owned_since", INSTANT, nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("name_key", sa.Text(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("revision", SERIAL, nullable=False),
        sa.Column("mandate", SERIAL, nullable=False),
        sa.Column("grants", sa.JSON(), nullable=True),
        sa.Column("stands_for", sa.Text(), nullable=True),
        sa.Column("conversation", sa.Text(), nullable=True),
        sa.Column("trigger_hash", sa.Text(), nullable=True),
        sa.Column("plan", sa.Text(), nullable=False),
        sa.Column("recurrence", sa.Text(), nullable=True),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("pause_reason", sa.Text(), nullable=True),
        sa.Column("resume_at", INSTANT, nullable=True),
        sa.Column("next_run_at", INSTANT, nullable=True),
        sa.Column("run_count", SERIAL, nullable=False),
        sa.Column("covered_until", INSTANT, nullable=True),
        sa.Column("succeeded_at", INSTANT, nullable=True),
        sa.Column("gate_output", sa.Text(), nullable=True),
        sa.Column("gate_open", sa.Boolean(), nullable=False),
        sa.Column("last_seen", sa.Text(), nullable=True),
        sa.Column("learned_nothing", SERIAL, nullable=False),
        sa.Column("watchdog_at", INSTANT, nullable=True),
        sa.Column("failed_checks", SERIAL, nullable=False),
        sa.Column("failures", SERIAL, nullable=False),
        sa.Column("failure_causes", sa.JSON(), nullable=True),
        sa.Column("delivery_faults", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["owner_id"], ["people.id"], name="fk_schedules_owner_id"),
        sa.PrimaryKeyConstraint("id", name="pk_schedules"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_schedules_due", "schedules", ["status", "next_run_at", "id"])
    op.create_index("ix_schedules_name_key", "schedules", ["name_key"])
    op.create_index("ix_schedules_of", "schedules", ["owner_id", "status", "id"])
    op.create_index(
        "ix_schedules_resuming",
        "schedules",
        ["resume_at"],
        sqlite_where=sa.text("resume_at IS NOT NULL"),
        postgresql_where=sa.text("resume_at IS NOT NULL"),
    )
    op.create_index(
        "ix_schedules_troubled",
        "schedules",
        ["owner_id"],
        sqlite_where=sa.text(
            "failure_causes IS NOT NULL OR delivery_faults IS NOT NULL OR watchdog_at IS NOT NULL OR learned_nothing >= 5"
        ),
        postgresql_where=sa.text(
            "failure_causes IS NOT NULL OR delivery_faults IS NOT NULL OR watchdog_at IS NOT NULL OR learned_nothing >= 5"
        ),
    )
    op.create_index(
        "one_conversation",
        "schedules",
        ["conversation", "owner_id"],
        unique=True,
        sqlite_where=sa.text("conversation IS NOT NULL"),
        postgresql_where=sa.text("conversation IS NOT NULL"),
    )
    op.create_index(
        "one_name_per_owner",
        "schedules",
        ["owner_id", "name_key"],
        unique=True,
        sqlite_where=sa.text("status NOT IN ('removed', 'unlisted')"),
        postgresql_where=sa.text("status NOT IN ('removed', 'unlisted')"),
    )
    op.create_index(
        "one_schedule_per_trigger",
        "schedules",
        ["trigger_hash"],
        unique=True,
        sqlite_where=sa.text("trigger_hash IS NOT NULL"),
        postgresql_where=sa.text("trigger_hash IS NOT NULL"),
    )
    op.create_table(
        "tokens",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("person_id", SERIAL, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("expires_at", INSTANT, nullable=True),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_tokens_person_id"),
        sa.PrimaryKeyConstraint("id", name="pk_tokens"),
        sa.UniqueConstraint("hash"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_tokens_person_id", "tokens", ["person_id"])
    op.create_table(
        "audit",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("at", INSTANT, nullable=False),
        sa.Column("person_id", SERIAL, nullable=False),
        sa.Column("schedule_id", sa.Text(), nullable=True),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("whom_id", SERIAL, nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_audit_person_id"),
        sa.ForeignKeyConstraint(["schedule_id"], ["schedules.id"], name="fk_audit_schedule_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["whom_id"], ["people.id"], name="fk_audit_whom_id"),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
    )
    op.create_index("ix_audit_person_id", "audit", ["person_id"])
    op.create_index("ix_audit_schedule_id", "audit", ["schedule_id"])
    op.create_table(
        "runs",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("schedule_id", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("actor_id", SERIAL, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("attempt", SERIAL, nullable=False),
        sa.Column("cut_offs", SERIAL, nullable=False),
        sa.Column("due_at", INSTANT, nullable=False),
        sa.Column("ready_at", INSTANT, nullable=False),
        sa.Column("started_at", INSTANT, nullable=True),
        sa.Column("deadline_at", INSTANT, nullable=True),
        sa.Column("lease_until", INSTANT, nullable=True),
        sa.Column("finished_at", INSTANT, nullable=True),
        sa.Column("seconds_spent", sa.Double(), nullable=False),
        sa.Column("occurrences", SERIAL, nullable=False),
        sa.Column("late", sa.Boolean(), nullable=False),
        sa.Column("plan", sa.Text(), nullable=True),
        sa.Column("mandate", SERIAL, nullable=True),
        sa.Column("holds", sa.Boolean(), nullable=True),
        sa.Column("number", SERIAL, nullable=True),
        sa.Column("since", INSTANT, nullable=True),
        sa.Column("instructions", sa.Text(), nullable=True),
        sa.Column("context", sa.Text(), nullable=True),
        sa.Column("thread_id", SERIAL, nullable=True),
        sa.Column("thread_name", sa.Text(), nullable=True),
        sa.Column("reserved", sa.JSON(), nullable=True),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("data", sa.JSON(), nullable=True),
        sa.Column("files", sa.JSON(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["actor_id"], ["people.id"], name="fk_runs_actor_id"),
        sa.ForeignKeyConstraint(["schedule_id"], ["schedules.id"], name="fk_runs_schedule_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_runs_history", "runs", ["schedule_id", "id", "status", "due_at"])
    op.create_index("ix_runs_status", "runs", ["status"])
    op.create_index(
        "ix_runs_unfinished",
        "runs",
        ["schedule_id", "status"],
        sqlite_where=sa.text("status IN ('queued', 'running', 'ready', 'waiting')"),
        postgresql_where=sa.text("status IN ('queued', 'running', 'ready', 'waiting')"),
    )
    op.create_index("ix_runs_window", "runs", ["status", "due_at"])
    op.create_index(
        "one_run_per_occurrence",
        "runs",
        ["schedule_id", "due_at"],
        unique=True,
        sqlite_where=sa.text("cause = 'clock'"),
        postgresql_where=sa.text("cause = 'clock'"),
    )
    op.create_index(
        "one_running_one_queued",
        "runs",
        ["schedule_id", "status"],
        unique=True,
        sqlite_where=sa.text("status IN ('queued', 'running')"),
        postgresql_where=sa.text("status IN ('queued', 'running')"),
    )
    op.create_table(
        "shares",
        sa.Column("schedule_id", sa.Text(), nullable=False),
        sa.Column("person_id", SERIAL, nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_shares_person_id"),
        sa.ForeignKeyConstraint(["schedule_id"], ["schedules.id"], name="fk_shares_schedule_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("schedule_id", "person_id", name="pk_shares"),
    )
    op.create_index("ix_shares_person_id", "shares", ["person_id"])
    op.create_table(
        "approvals",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("schedule_id", sa.Text(), nullable=False),
        sa.Column("run_id", SERIAL, nullable=False),
        sa.Column("step_key", sa.Text(), nullable=False),
        sa.Column("card", SERIAL, nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("arguments", sa.JSON(), nullable=False),
        sa.Column("detail", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("expires_at", INSTANT, nullable=True),
        sa.Column("reminded", sa.Boolean(), nullable=False),
        sa.Column("decided_by", SERIAL, nullable=True),
        sa.Column("edited", sa.JSON(), nullable=True),
        sa.Column("result", sa.Text(), nullable=True),
        sa.Column("told", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["decided_by"], ["people.id"], name="fk_approvals_decided_by"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_approvals_run_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["schedule_id"], ["schedules.id"], name="fk_approvals_schedule_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_approvals"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_approvals_card", "approvals", ["card"])
    op.create_index("ix_approvals_of", "approvals", ["schedule_id", "state"])
    op.create_index("ix_approvals_open", "approvals", ["state", "expires_at"])
    op.create_index("ix_approvals_run_id", "approvals", ["run_id"])
    op.create_table(
        "deliveries",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("schedule_id", sa.Text(), nullable=True),
        sa.Column("run_id", SERIAL, nullable=True),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("notice", sa.JSON(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("version", SERIAL, nullable=False),
        sa.Column("parts", sa.JSON(), nullable=True),
        sa.Column("message_ids", sa.JSON(), nullable=False),
        sa.Column("shown", sa.JSON(), nullable=True),
        sa.Column("outdated", sa.Boolean(), nullable=False),
        sa.Column("doubts", SERIAL, nullable=False),
        sa.Column("retries", SERIAL, nullable=False),
        sa.Column("trying_since", INSTANT, nullable=True),
        sa.Column("not_before", INSTANT, nullable=False),
        sa.Column("held_up_by", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_deliveries_run_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["schedule_id"], ["schedules.id"], name="fk_deliveries_schedule_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_deliveries"),
    )
    op.create_index("ix_deliveries_queue", "deliveries", ["state", "address", "id"])
    op.create_index("ix_deliveries_run_id", "deliveries", ["run_id"])
    op.create_index("ix_deliveries_schedule_id", "deliveries", ["schedule_id"])
    op.create_index("ix_deliveries_subject", "deliveries", ["subject"])
    op.create_table(
        "findings",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("schedule_id", sa.Text(), nullable=False),
        sa.Column("run_id", SERIAL, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("opened_at", INSTANT, nullable=False),
        sa.Column("resolved_at", INSTANT, nullable=True),
        sa.Column("told_severity", sa.Text(), nullable=True),
        sa.Column("told_at", INSTANT, nullable=True),
        sa.Column("critical_since", INSTANT, nullable=True),
        sa.Column("acknowledged_by", sa.Text(), nullable=True),
        sa.Column("snoozed_until", INSTANT, nullable=True),
        sa.Column("steady_seconds", sa.Double(), nullable=True),
        sa.Column("clear_since", INSTANT, nullable=True),
        sa.Column("note_due", sa.Boolean(), nullable=False),
        sa.Column("attend_at", INSTANT, nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_findings_run_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["schedule_id"], ["schedules.id"], name="fk_findings_schedule_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_findings"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_findings_attend_at", "findings", ["attend_at"])
    op.create_index("ix_findings_of", "findings", ["schedule_id", "key", "id"])
    op.create_index(
        "ix_findings_open",
        "findings",
        ["id"],
        sqlite_where=sa.text("resolved_at IS NULL"),
        postgresql_where=sa.text("resolved_at IS NULL"),
    )
    op.create_index("ix_findings_run_id", "findings", ["run_id"])
    op.create_index(
        "one_open_per_key",
        "findings",
        ["schedule_id", "key"],
        unique=True,
        sqlite_where=sa.text("resolved_at IS NULL"),
        postgresql_where=sa.text("resolved_at IS NULL"),
    )
    op.create_table(
        "seen_entries",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("run_id", SERIAL, nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_seen_entries_run_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", "run_id", name="pk_seen_entries"),
    )
    op.create_index("ix_seen_entries_run_id", "seen_entries", ["run_id"])
    op.create_table(
        "steps",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("run_id", SERIAL, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("started_at", INSTANT, nullable=False),
        sa.Column("finished_at", INSTANT, nullable=True),
        sa.Column("detail", sa.JSON(), nullable=False),
        sa.Column("result", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_steps_run_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_steps"),
    )
    op.create_index("one_step_per_key", "steps", ["run_id", "key"], unique=True)
    op.create_table(
        "sent_messages",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("delivery_id", SERIAL, nullable=False),
        sa.ForeignKeyConstraint(
            ["delivery_id"], ["deliveries.id"], name="fk_sent_messages_delivery_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_sent_messages"),
    )
    op.create_index("ix_sent_messages_delivery_id", "sent_messages", ["delivery_id"])

    op.execute("INSERT INTO leadership (epoch) VALUES (0)")
    op.execute("INSERT INTO people (name, admin) VALUES ('the operator', true)")
    op.execute("INSERT INTO accounts (address, person_id, invited) VALUES ('terminal', 1, true)")
