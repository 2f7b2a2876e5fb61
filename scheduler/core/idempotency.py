"""A request that carries an idempotency key makes its thing once, however often it arrives."""

from collections.abc import Awaitable, Callable
from datetime import timedelta

from scheduler.base.errors import Conflict, Refusal
from scheduler.base.moments import now
from scheduler.core.installation import Installation
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from storage.access import codes
from storage.messaging import idempotency

REPEAT_WITHIN = timedelta(minutes=1)
"""On a slow connection, the repeat of a press can come this late."""

Stamp = Callable[[Transaction, str], None]
"""A stamp is called with the id of what was made, in the transaction that made it."""


def no_stamp(tx: Transaction, made: str) -> None:
    """Record nothing, for a request that has no key."""


async def once_for(requester: Requester, request: str, make: Callable[[Stamp], Awaitable[str]]) -> str:
    return await once(requester.duly, f"person {requester.actor.id}", requester.idempotency_key, request, make)


async def once(
    duly: Installation,
    scope: str,
    key: str | None,
    request: str,
    make: Callable[[Stamp], Awaitable[str]],
    within: timedelta = idempotency.KEPT,
) -> str:
    """Return the id of what `make` made, now or for an earlier request with this key."""
    if not key:
        return await make(no_stamp)
    stored_as, fingerprint = codes.hashed(f"{scope}\n{key}"), codes.hashed(request)

    def stamp(tx: Transaction, made: str) -> None:
        if idempotency.get(tx.db, stored_as, tx.now - within):
            raise Conflict("That request is already being served. Send it again in a moment.")
        idempotency.add(tx.db, stored_as, fingerprint, made, tx.now)

    if not (receipt := await duly.db.read(idempotency.get, stored_as, now() - within)):
        try:
            return await make(stamp)
        except Refusal:
            # Its twin may have won meanwhile, and be the cause.
            if not (receipt := await duly.db.read(idempotency.get, stored_as, now() - within)):
                raise
    if receipt.fingerprint != fingerprint:
        raise Conflict("That idempotency key was used for another request. Give each request a key of its own.")
    return receipt.made
