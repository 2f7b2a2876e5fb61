"""Issue, check and revoke the secrets with which a person uses the API and the pages."""

from collections.abc import Sequence
from datetime import timedelta

from scheduler.base.errors import Conflict, Refusal, Unknown
from scheduler.base.moments import now
from scheduler.core import access
from scheduler.core.idempotency import REPEAT_WITHIN
from scheduler.core.installation import Installation
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from storage.access import codes
from storage.tables import Token, TokenKind

SIGN_IN_WITHIN = timedelta(minutes=15)
SESSION_LASTS = timedelta(days=14)
MOST_FOR_API = 50


def site_of(duly: Installation) -> str:
    if not duly.settings.site:
        raise Refusal("The API and the pages are off. The operator can turn them on with DULY_HTTP=127.0.0.1:8080.")
    return duly.settings.site


async def new_for_api(asker: Requester, label: str) -> tuple[Token, str]:
    secret = f"duly_{codes.new()}"

    def save(tx: Transaction) -> Token:
        if len(codes.tokens_of(tx.db, asker.actor.id, ["api"], tx.now)) >= MOST_FOR_API:
            raise Conflict(f"You have {MOST_FOR_API} tokens. End one first: {asker.how_to('tokens revoke NUMBER')}")
        tx.audit(asker.actor.id, "made a token", detail=label or None)
        return codes.issue(tx.db, secret, asker.actor.id, "api", tx.now, None, label)

    return await asker.duly.write_quietly(save), secret


async def sign_in_link(asker: Requester) -> str:
    site, code = site_of(asker.duly), codes.new()
    await asker.duly.db.write(codes.issue, code, asker.actor.id, "sign-in", now(), now() + SIGN_IN_WITHIN)
    return f"{site}/sign-in/{code}"


async def sign_in(duly: Installation, code: str, nonce: str) -> str | None:
    """Return the secret of a new session, or None if the link is unknown, used or expired.

    A browser drops the answer to the first half of a double click. Only the page that was pressed knows its `nonce`,
    so the second half is given the same session, while the used link opens nothing for anyone else.
    """
    secret = codes.hashed(f"{code}:{nonce or codes.new()}")

    def exchange(tx: Transaction) -> None:
        if link := codes.use_up(tx.db, code, "sign-in", tx.now):
            codes.issue(tx.db, secret, link.person_id, "session", tx.now, tx.now + SESSION_LASTS)

    if await duly.db.read(codes.token, code, "sign-in", now()):
        await duly.write_quietly(exchange)
    session = await duly.db.read(codes.token, secret, "session", now())
    return secret if session and now() - session.created_at < REPEAT_WITHIN else None


async def sign_out(duly: Installation, secret: str) -> None:
    await duly.db.write(codes.use_up, secret, "session", now())


async def bearer(duly: Installation, secret: str, kind: TokenKind) -> access.Actor | None:
    """Return the person whose secret this is, with the rights that they have at this moment."""
    token = await duly.db.read(codes.token, secret, kind, now())
    try:
        return await access.as_of_now(duly, token.person_id) if token else None
    except access.NotLetIn:
        return None


async def of(asker: Requester) -> Sequence[Token]:
    return await asker.duly.db.read(codes.tokens_of, asker.actor.id, ["api", "session"], now())


async def revoke(asker: Requester, number: int | None) -> None:
    """End one of their tokens or sign-ins, or all of them if `number` is None."""

    def end(tx: Transaction) -> None:
        own = codes.tokens_of(tx.db, asker.actor.id, ["api", "session", "sign-in"], tx.now)
        if (
            not codes.revoke(tx.db, asker.actor.id, [each.id for each in own if number in (None, each.id)])
            and number is not None
        ):
            raise Unknown(f"You have no token with that number. To see yours: {asker.how_to('tokens')}")
        tx.audit(asker.actor.id, "ended their tokens" if number is None else "ended a token")

    await asker.duly.write_quietly(end)
