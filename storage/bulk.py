"""Insert many rows with one statement.

Row by row, SQLAlchemy converts every value of every row, and Python's SQLite gives up the interpreter at each row and
must wait to get it back. Here a value that all rows share is converted and sent once.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import ColumnDefault
from sqlalchemy.orm import Session

from storage.tables import Table

_ROWS_AT_ONCE = 1000
"""This keeps a statement of up to 32 columns within the 32,766 values that SQLite takes."""


def insert_many(db: Session, into: type[Table], rows: Sequence[Mapping[str, Any]]) -> None:
    """The rows all name the same columns, and go in in their order. No JSON column may differ between them."""
    link, table = db.connection(), Table.metadata.tables[into.__tablename__]
    mark = "?" if link.dialect.paramstyle == "qmark" else "%s"
    defaults = {column.name: [column.default.arg] for column in table.c if isinstance(column.default, ColumnDefault)}
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[first : first + _ROWS_AT_ONCE]
        shared: dict[str, Any] = {}
        varying: dict[str, list[Any]] = {}
        for name, values in (defaults | {name: [row[name] for row in some] for name in some[0]}).items():
            convert = table.c[name].type.dialect_impl(link.dialect).bind_processor(link.dialect)
            if values.count(values[0]) == len(values):
                shared[name] = convert(values[0]) if convert else values[0]
            else:
                varying[name] = list(map(convert, values)) if convert else values
        picked = [*[mark] * len(shared), *(f"column{number}" for number in range(1, len(varying) + 1))]
        listed = ", ".join([f"({', '.join([mark] * len(varying)) or 0})"] * len(some))
        link.exec_driver_sql(
            f"INSERT INTO {table.name} ({', '.join([*shared, *varying])}) "
            f"SELECT {', '.join(picked)} FROM (VALUES {listed}) AS listed",
            (*shared.values(), *chain.from_iterable(zip(*varying.values(), strict=True))),
        )
