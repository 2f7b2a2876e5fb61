"""Format 2.

Tables are only ever altered in place. On SQLite, a batch that made one anew would delete the rows that refer to it.
"""

import re
import unicodedata

import sqlalchemy as sa
from alembic import context, op

revision = "0002"
down_revision = "0001"

INSTANT = sa.BigInteger()
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

_LOGIN = re.compile(r"[^\s/:]*:(?!//|\d+[/?])\S*?@(?![^\s/]*@)|(?<![^\s/])[^\s/:@]{20,}@(?=[\w.:-]+/)")
_KEY = re.compile(
    r"(?i)(?<![\w-])((?:[\w-]*(?:password|passwd|secret|token|apikey)"
    r"|(?:[\w-]*[_-])?(?:pass|pwd|key|sig|signature|auth))(?:[_-][\w-]*)?=)[^\s&]+"
)


def upgrade() -> None:
    op.add_column("schedules", sa.Column("name_is_chosen", sa.Boolean()))
    _take_secrets_out_of_names()
    _encrypt_credentials()
    _order_deliveries()
    _track_private_data()
    _follow_the_clock()
    _track_health()
    _take_numbers_out_of_actions()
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


def _without_secrets(text: str) -> str:
    return _KEY.sub(r"\1…", _LOGIN.sub("", text))


def _take_secrets_out_of_names() -> None:
    """Format 1 named a schedule, and a check's finding, after words that may hold a password."""
    db = op.get_bind()

    def replace(table: str, column: str, schedule_id: str, old: str, new: str) -> None:
        change = f"UPDATE {table} SET {column} = replace({column}, :old, :new) WHERE schedule_id = :id"
        db.execute(sa.text(change), {"old": old, "new": new, "id": schedule_id})

    renamed = {}
    for schedule_id, old, plan in db.execute(sa.text("SELECT id, name, plan FROM schedules")).all():
        new = old
        # A name ends after 40 characters, which may be before the @ that shows where a password ends.
        for address in re.findall(r'://([^\s"\\]+)', plan):
            if _LOGIN.match(address):
                new = _LOGIN.sub("", new.replace(address[:40].rstrip(".,:;"), _without_secrets(address)[:40]))
        if (new := _KEY.sub(r"\1…", new)) != old:
            # With its id, it can't collide with another name.
            renamed[schedule_id] = old, (new := f"{new[:70]} ({schedule_id})")
            key = " ".join(unicodedata.normalize("NFKC", new).casefold().split())
            rename = sa.text("UPDATE schedules SET name = :name, name_key = :key WHERE id = :id")
            db.execute(rename, {"name": new, "key": key, "id": schedule_id})
            replace("runs", "thread_name", schedule_id, old, new)
    for schedule_id, title in db.execute(sa.text("SELECT schedule_id, title FROM findings WHERE key = 'check'")).all():
        replace("findings", "title", schedule_id, title, _without_secrets(title))

    deliveries = sa.table("deliveries", sa.column("id"), sa.column("schedule_id"), sa.column("notice", sa.JSON()))
    unsent = sa.select(deliveries).where(sa.text("state = 'pending' AND parts IS NULL"))
    for delivery_id, schedule_id, notice in db.execute(unsent).all():
        if schedule_id in renamed:
            notice["schedule_name"] = renamed[schedule_id][1]
            quoted = [key for key in ("title", "text") if key in notice and notice.get("form") != "typed"]
            notice |= {key: _without_secrets(notice[key]) for key in quoted}
            db.execute(deliveries.update().where(deliveries.c.id == delivery_id).values(notice=notice))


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


def _track_health() -> None:
    op.add_column("approvals", sa.Column("updated_at", INSTANT))
    op.add_column("deliveries", sa.Column("updated_at", INSTANT))
    updated = sa.text("updated_at IS NOT NULL")
    op.create_index(
        "ix_deliveries_updated", "deliveries", ["updated_at"], sqlite_where=updated, postgresql_where=updated
    )
    op.create_table(
        "outages",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("epoch", SERIAL, nullable=False),
        sa.PrimaryKeyConstraint("kind", "name", name="pk_outages"),
    )
    # Format 1 told the kinds of pause apart by their wording.
    op.add_column("schedules", sa.Column("pause_kind", sa.Text()))
    op.execute("""
        UPDATE schedules SET pause_kind = CASE
            WHEN pause_reason LIKE 'Paused together with others by an admin,%' THEN 'together by admin'
            WHEN pause_reason LIKE 'Paused together with others%' THEN 'together'
            WHEN pause_reason = 'Its owner has left.' THEN 'owner left'
            WHEN pause_reason LIKE 'Paused %' OR pause_reason = 'It was added paused.' THEN 'alone'
            ELSE 'fault'
        END WHERE pause_reason IS NOT NULL
    """)
    troubled = sa.text(
        "failure_causes IS NOT NULL OR delivery_faults IS NOT NULL OR watchdog_at IS NOT NULL "
        "OR learned_nothing >= 5 OR pause_kind IN ('owner left', 'fault')"
    )
    op.drop_index("ix_schedules_troubled", "schedules")
    op.create_index(
        "ix_schedules_troubled", "schedules", ["owner_id"], sqlite_where=troubled, postgresql_where=troubled
    )


def _take_numbers_out_of_actions() -> None:
    """Format 1 recorded "paused 1,200 at once" as the action."""
    op.add_column("audit", sa.Column("number", SERIAL))
    for done in ("paused", "resumed"):
        op.execute(f"""
            UPDATE audit SET action = '{done} at once',
                number = CAST(replace(replace(replace(action, '{done} ', ''), ' at once', ''), ',', '') AS BIGINT)
            WHERE action LIKE '{done} % at once'
        """)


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
