"""Copy every row from one database to another, of either kind."""

from sqlalchemy import Table as SqlTable
from sqlalchemy import bindparam, delete, func, insert, select, update
from sqlalchemy.orm import Session

from storage.backends.store import Store
from storage.tables import Table

BATCH = 2000
_BEGIN_WITH_A_ROW = ("leadership", "people", "accounts")
_NOTED_WHILE_IDLE = ("seen_events", "outages", "spending")


def is_unused(db: Session) -> bool:
    """It holds only what the migration puts there, and what an idle duly or `duly doctor` notes."""
    return all(
        db.scalar(select(func.count()).select_from(table)) == (name in _BEGIN_WITH_A_ROW)
        for name, table in Table.metadata.tables.items()
        if name not in _NOTED_WHILE_IDLE
    )


def copy_all(source: Session, source_store: Store, target: Session, target_store: Store) -> dict[str, int]:
    """Replace what `target` holds. Returns the number of rows in each table."""
    tables, counts = Table.metadata.sorted_tables, {}
    for table in reversed(tables):
        target.execute(delete(table))
    for table in tables:
        counts[table.name] = _copy_rows(source, target, table)
        if (column := table.autoincrement_column) is not None:
            highest = source.scalar(select(func.max(column))) or 0
            target_store.count_ids_from(target, table.name, max(highest, source_store.last_id(source, table.name)))
    return counts


def _copy_rows(source: Session, target: Session, table: SqlTable) -> int:
    # A row may refer to a later one of its own table, so such references are filled in afterwards.
    later = [key.parent for key in table.foreign_keys if key.column.table is table]
    first = select(*(column for column in table.columns if column not in set(later)))
    copied = 0
    for rows in source.execute(first, execution_options={"yield_per": BATCH}).mappings().partitions():
        target.execute(insert(table), [dict(row) for row in rows])
        copied += len(rows)
    for column in later:
        fill_in = update(table).where(table.c.id == bindparam("row")).values({column: bindparam("refers_to")})
        for row, refers_to in source.execute(select(table.c.id, column).where(column.is_not(None))):
            target.execute(fill_in, {"row": row, "refers_to": refers_to})
    return copied
