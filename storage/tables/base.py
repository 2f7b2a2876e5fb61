"""Define what all tables share."""

from datetime import UTC, datetime, timedelta
from typing import Any, ClassVar, Literal

from sqlalchemy import JSON, BigInteger, Dialect, Index, Integer, MetaData, Text, TypeDecorator
from sqlalchemy import text as sql
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

# SQLite numbers rows only in a column of exactly this type.
Serial = BigInteger().with_variant(Integer, "sqlite")
# For rows that people and buttons name by number: a deleted one's must never come to name another.
NEVER_REUSES_IDS = {"sqlite_autoincrement": True}


class Instant(TypeDecorator[datetime]):
    """This is an aware datetime, kept as microseconds since 1970: exact, free of zones, and quick to convert."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else (value - _EPOCH) // _MICROSECOND

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else _EPOCH + value * _MICROSECOND


class Table(DeclarativeBase):
    metadata = MetaData(
        naming_convention={"pk": "pk_%(table_name)s", "fk": "fk_%(table_name)s_%(column_0_name)s"}
        | {"ix": "ix_%(table_name)s_%(column_0_name)s"}
    )
    type_annotation_map: ClassVar = {
        datetime: Instant,
        int: Serial,
        str: Text,
        Literal: Text,
        dict[str, Any]: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }


def time_of_last_update() -> Mapped[datetime | None]:
    """Every UPDATE sets it, so that a row that has stopped moving can be told from one that is being worked on."""
    return mapped_column(onupdate=lambda: datetime.now(UTC))


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(name, *columns, unique=unique, sqlite_where=sql(where), postgresql_where=sql(where))
