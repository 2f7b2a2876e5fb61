"""Format 2.

Tables are only ever altered in place. On SQLite, a batch that made one anew would delete the rows that refer to it.
"""

import sqlalchemy as sa
from alembic import context, op

revision = "0002"
down_revision = "0001"

INSTANT = sa.BigInteger()
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _encrypt_credentials()
    _order_deliveries()
    _track_private_data()
    _follow_the_clock()
    op.add_column("spending", sa.Column("guessed_dollars", sa.Double(), nullable=False, server_default="0"))
    op.create_table(
        "admin_warnings",
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("schedule_id", sa.Text(), nullable=False),
        sa.Column("told_at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(
            ["schedule_id"], ["schedules.id"], name="fk_admin_warnings_schedule_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("cause", name="pk_admin_warnings"),
    )
    op.create_table(
        "inbox_events",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("number", SERIAL, autoincrement=False, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("source", "number", name="pk_inbox_events"),
    )


def _add_flag(table: str, column: str, true_where: str) -> None:
    op.add_column(table, sa.Column(column, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(f"UPDATE {table} SET {column} = true WHERE {true_where}")


def _order_deliveries() -> None:
    _add_flag("deliveries", "urgent", "subject LIKE 'finding:%' OR subject LIKE 'approvals:%'")
    op.drop_index("ix_deliveries_queue", "deliveries")
    op.create_index("ix_deliveries_queue", "deliveries", ["state", "address", "id", "urgent"])
    first_of_group = sa.ForeignKey("deliveries.id", name="fk_deliveries_group_id", ondelete="SET NULL")
    op.add_column("deliveries", sa.Column("group_id", SERIAL, first_of_group), inline_references=True)
    grouped = sa.text("group_id IS NOT NULL")
    op.create_index("ix_deliveries_group", "deliveries", ["group_id"], sqlite_where=grouped, postgresql_where=grouped)


def _follow_the_clock() -> None:
    op.add_column("leadership", sa.Column("clock_reached", INSTANT))
    op.add_column("leadership", sa.Column("clock_leaps", sa.JSON()))
    op.add_column("schedules", sa.Column("pause_ended_at", INSTANT))


def _track_private_data() -> None:
    # Format 1 did not record what a run had read, so any run may have read private data.
    _add_flag("schedules", "remembers_private", "id IN (SELECT schedule_id FROM runs)")
    op.create_table(
        "private_addresses",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("shown", sa.Text(), nullable=False),
        sa.Column("allowed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_private_addresses"),
        sqlite_autoincrement=True,
    )
    op.create_index("one_row_per_address", "private_addresses", ["fingerprint"], unique=True)


def _encrypt_credentials() -> None:
    """The table is made anew, since PostgreSQL keeps the old version of an updated row in its file."""
    encrypt = context.config.attributes["encrypt"]
    stored = op.get_bind().execute(sa.text("SELECT person_id, server, secret FROM credentials")).all()
    op.drop_table("credentials")
    credentials = op.create_table(
        "credentials",
        sa.Column("person_id", SERIAL, nullable=False),
        sa.Column("server", sa.Text(), nullable=False),
        sa.Column("encrypted", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_credentials_person_id"),
        sa.PrimaryKeyConstraint("person_id", "server", name="pk_credentials"),
    )
    op.bulk_insert(
        credentials,
        [{"person_id": person, "server": server, "encrypted": encrypt(secret)} for person, server, secret in stored],
    )
