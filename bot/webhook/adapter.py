"""Post each notice to a webhook, signed as the Standard Webhooks specification says."""

import base64
import binascii
import hmac
import json
import time
from collections.abc import Mapping
from datetime import datetime

import aiohttp

from bot.plain_platform import PlainPlatform
from scheduler.base.moments import now
from scheduler.config.files import Webhook
from scheduler.model.address import Address
from scheduler.model.notices import Notice
from scheduler.model.platform import Broken, Envelope, Gone, Rejected, TryLater, Uncertain

SECONDS = 30
_SHOWN = ("schedule_id", "schedule_name", "run_id", "status", "text", "remarks", "files", "late_for")
_OF_FINDINGS = ("finding", "title", "detail", "severity", "standing", "lasted")


class Webhooks(PlainPlatform):
    def __init__(self, defined: Mapping[str, Webhook], variables: Mapping[str, str]) -> None:
        self._defined, self._variables = defined, variables

    async def resend(self, envelope: Envelope, since: datetime) -> str:
        return await self.send(envelope, is_repeat=True)

    async def send(self, envelope: Envelope, *, is_repeat: bool = False) -> str:
        """A repeat has the same id, so every fault is simply tried again. The URL may be a secret, and is not told."""
        where = envelope.address
        if (hook := self._defined.get(Address(where).local)) is None:
            raise Gone(f"config.toml no longer has {where}. Choose another destination.")
        body, sent_at = _body(Notice.from_json(envelope.part), envelope.created_at or now()), str(int(time.time()))
        signature = hmac.digest(self._key(hook), f"{envelope.tag}.{sent_at}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "webhook-id": envelope.tag,
            "webhook-timestamp": sent_at,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
            **({"duly-possible-repeat": "true"} if is_repeat else {}),
        }
        timeout = aiohttp.ClientTimeout(total=SECONDS)
        try:
            async with aiohttp.request(
                "POST", hook.url, data=body, headers=headers, timeout=timeout, allow_redirects=False
            ) as answer:
                status, wait = answer.status, answer.headers.get("Retry-After", "")
        except (aiohttp.ClientError, TimeoutError) as error:
            kind = TryLater if isinstance(error, aiohttp.ClientConnectorError) else Uncertain
            raise kind(f"{where} does not answer. If this lasts, the operator should check its url.") from None
        if status < 300:
            return envelope.tag
        said = f"{where} answered with HTTP {status}. The operator should check its url and its secret."
        if status in (408, 425, 429) or status >= 500:
            raise (Uncertain if status >= 500 else TryLater)(said, seconds=float(wait) if wait.isdecimal() else None)
        raise Gone(said) if status == 410 else Rejected(said)

    def _key(self, hook: Webhook) -> bytes:
        if not (secret := self._variables.get(hook.secret_variable)):
            raise Broken(f"{hook.secret_variable} is not set, so I can't sign. The operator can put it in duly's .env.")
        try:
            return base64.b64decode(secret.removeprefix("whsec_")) if secret.startswith("whsec_") else secret.encode()
        except binascii.Error:
            raise Broken(
                f"{hook.secret_variable} must be base64 after whsec_. The operator can mend it in .env."
            ) from None


def _body(notice: Notice, at: datetime) -> bytes:
    fields = vars(notice)
    data = {key: fields[key] for key in (*_SHOWN, *_OF_FINDINGS) if key in fields}
    return json.dumps({"type": type(notice).__name__.lower(), "timestamp": at.isoformat(), "data": data}).encode()
