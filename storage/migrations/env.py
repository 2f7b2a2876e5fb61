"""This is alembic's entry point. `storage.schema` opens the connection and the transaction."""

from typing import Any

from alembic import context
from sqlalchemy import Column, Text
from sqlalchemy.ext.compiler import compiles


@compiles(Text, "postgresql")
def _in_byte_order(kind: Text, compiler: object, **about: Any) -> str:
    """Columns sort and compare as on SQLite, whatever the server's language."""
    return 'TEXT COLLATE "C"' if isinstance(about.get("type_expression"), Column) else "TEXT"


context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
