"""Encrypt personal credentials."""

import sqlalchemy as sa
from alembic import context, op

revision = "0002"
down_revision = "0001"

INSTANT = sa.BigInteger()
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _encrypt_credentials()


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
