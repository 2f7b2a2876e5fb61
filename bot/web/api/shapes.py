"""These are the parameters and refusals that all of the API's routes share."""

from typing import Annotated

from fastapi import Header, Path, Query
from pydantic import BaseModel, Field

Limit = Annotated[int, Query(ge=1, le=200)]
Cursor = Annotated[str, Query(pattern=r"^[0-9a-z]{0,17}$", description="The `next` of the page before.")]
Key = Annotated[
    str | None, Header(alias="Idempotency-Key", max_length=255, description="A repeat with it makes nothing more.")
]
Name = Annotated[str, Path(alias="id", pattern=r"^[^\x00]{1,200}$", description="A schedule's id or name.")]
Number = Annotated[int, Path(alias="id", ge=1, le=10**15)]


class Reading(BaseModel):
    label: str
    text: str = Field(description="The request again, with this meaning.")


class Refused(BaseModel):
    error: str
    readings: list[Reading] = Field([], description="For an ambiguous timing.")
