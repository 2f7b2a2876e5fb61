"""Decide who may do what. Commands ask when a request arrives, and runs ask again when they start."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import select

from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.config.files import EVERYONE, Agent
from scheduler.config.platforms import checked_account, is_chat, vouches
from scheduler.core.installation import Installation
from scheduler.model.address import TERMINAL, Address
from scheduler.model.options import TEAM
from scheduler.model.plan import Plan
from scheduler.model.platform import Gone, PlatformError
from storage.access import people
from storage.scheduling import shares
from storage.tables import OPERATOR_ID, Account, Schedule

_ASKED_AT_ONCE = 8
_PATIENCE = 10
"""One list may wait this many seconds for the platforms to say who is in its chats."""


class NotLetIn(Refusal):
    pass


@dataclass(frozen=True)
class Actor:
    """An actor is a person, with the rights that they have at this moment."""

    id: int
    name: str
    account: str
    admin: bool
    zone: str | None
    accounts: tuple[str, ...]
    """These are all their accounts, their own first. `account` is the one that they are using."""
    reads: dict[str, bool] = field(default_factory=dict, init=False, compare=False, repr=False)
    """This remembers which chats they can read, so that a request asks about each only once."""

    @property
    def is_operator(self) -> bool:
        return self.id == OPERATOR_ID

    @property
    def platform_account(self) -> str | None:
        """Return the account that a platform should check. The operator can go wherever the bot can."""
        return None if self.is_operator else self.account

    def account_at(self, address: str) -> str | None:
        """Return their account on the platform of `address`, if they have one."""
        platform = Address(address).platform
        return next((account for account in self.accounts if Address(account).platform == platform), None)

    @property
    def sees_only(self) -> int | None:
        """Return the id of the only owner whose schedules they see, or None if they see everyone's."""
        return None if self.admin else self.id

    def is_among(self, accounts: Collection[str]) -> bool:
        return self.admin or EVERYONE in accounts or any(account in accounts for account in self.accounts)


OPERATOR = Actor(OPERATOR_ID, "the operator", TERMINAL, admin=True, zone=None, accounts=(TERMINAL,))


async def admit(duly: Installation, account: str, name: str = "", handle: str = "") -> Actor:
    """Find out who has this account. Raise `NotLetIn`, or a `PlatformError` if the platform cannot be asked."""
    if account == TERMINAL:
        return OPERATOR
    person = await duly.db.read(people.with_account, account)
    known = {each.address: each for each in person.accounts} if person else {}
    accounts = tuple(known) or (account,)
    # A platform that vouches for its members has the say, for a linked account too.
    reachable = [each for each in accounts if duly.find_platform(Address(each).platform)]
    vouching = max(reachable, key=vouches, default=account)
    profile = await duly.platform(vouching).profile(vouching)
    listed = any(each in duly.settings.admins for each in accounts)
    if profile is not None and not profile.admitted:
        raise NotLetIn("Only full members of this workspace can use me. Ask one of them to do this for you.")
    if person and person.revoked and not listed:
        raise NotLetIn("An admin has ended your access. Ask one to let you in again.")
    if profile is None and not listed and not any(each.invited for each in known.values()):
        raise NotLetIn(f"You are not let in yet. Ask an admin for an invitation. Your account is {account}.")
    name = profile.name if profile else name
    if person is None or person.left_at or name not in ("", person.name) or handle not in ("", known[account].handle):
        person = await duly.db.write(people.enrol, account, name, handle)
    zone = person.zone or (profile.zone if profile else None)
    if zone and not person.seen_zone:
        await duly.db.write(people.change, person.id, seen_zone=zone)
    return Actor(person.id, person.name, account, person.admin or listed, zone, accounts)


async def admit_named(duly: Installation, account: str) -> Actor:
    """Admit someone whom another person names, by an account that they may have mistyped."""
    try:
        return await admit(duly, checked_account(account))
    except NotLetIn:
        raise Refusal(f"{account} is not let in. An admin can invite them, or you can name someone else.") from None
    except ValueError as error:
        raise Refusal(f"{error}.") from None


async def as_of_now(duly: Installation, person_id: int) -> Actor:
    if person_id == OPERATOR_ID:
        return OPERATOR
    for account in await duly.db.read(people.accounts, person_id):
        return await admit(duly, account)
    raise NotLetIn("That person is no longer known here.")


def usable_servers(duly: Installation, actor: Actor) -> list[str]:
    """A server carries the operator's credentials, so it is for admins until `config.toml` names others."""
    return [name for name in duly.servers.names if actor.is_among(duly.config.rules(name).people)]


def agent_for(duly: Installation, actor: Actor, name: str) -> Agent:
    agent = duly.config.agent(name)
    if not actor.is_among(agent.people):
        raise Refusal(f"{actor.name} may not schedule the agent {name}. The operator can allow that in config.toml.")
    return agent


def may_allow(duly: Installation, actor: Actor, plan: Plan) -> bool:
    """Say whether they can let this plan write with nobody asked."""
    agent = duly.config.agents.get(plan.agent)
    return actor.is_among(agent.may_allow if agent else ())


def may_send_to(duly: Installation, actor: Actor, address: str) -> bool:
    """A webhook speaks for the operator, so it is for admins until `config.toml` names others."""
    kind, name = Address(address).platform, Address(address).local
    return kind != "webhook" or (name in duly.config.webhooks and actor.is_among(duly.config.webhooks[name].people))


async def is_in(duly: Installation, actor: Actor, address: str) -> bool:
    if actor.is_operator:
        return True
    if not (account := actor.account_at(address)):
        return False
    try:
        return bool(await duly.platform(address).inspect(Address(address).chat, account))
    except Gone:
        return False


async def may_read(duly: Installation, actor: Actor, schedule: Schedule, plan: Plan) -> bool:
    """Say whether this person may see a schedule's words. For what a run did, give the plan that it ran with."""
    return (await may_read_each(duly, actor, [(schedule, plan.destinations)]))[0]


async def may_read_each(
    duly: Installation, actor: Actor, wanted: Sequence[tuple[Schedule, Collection[str]]]
) -> list[bool]:
    """Say whether they may read each schedule, given where it delivers. Being an admin gives no such right.

    They are for the owner, those with whom it is shared, whoever could read them in one of those places, and the
    operator, who has the database. Admins stand in for the operator's own schedules that go to no chat.
    """
    if actor.is_operator or all(schedule.owner_id == actor.id for schedule, _ in wanted):
        return [True] * len(wanted)
    shared = await duly.db.read(shares.with_person, actor.id)

    def is_theirs(schedule: Schedule, places: Collection[str]) -> bool:
        stands_in = actor.admin and schedule.owner_id == OPERATOR_ID and not any(map(is_chat, places))
        return schedule.owner_id == actor.id or schedule.id in shared or stands_in

    others = {Address(at).chat for schedule, places in wanted if not is_theirs(schedule, places) for at in places}
    await _ask_about(duly, actor, others - actor.reads.keys())
    return [
        is_theirs(schedule, places) or any(actor.reads[Address(at).chat] for at in places)
        for schedule, places in wanted
    ]


async def _ask_about(duly: Installation, actor: Actor, addresses: set[str]) -> None:
    """Fill in `actor.reads`. A chat about which its platform does not answer counts as closed."""
    if not addresses:
        return
    reads = {address: address in actor.accounts for address in addresses}
    direct = await duly.db.read(lambda db: set(db.scalars(select(Account.address))))
    chats = iter([at for at in addresses - direct if is_chat(at) and actor.account_at(at)])

    async def ask() -> None:
        for chat in chats:
            with suppress(PlatformError):
                is_public = not (await duly.platform(chat).inspect(chat, None)).private
                reads[chat] = is_public or await is_in(duly, actor, chat)

    with suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE):
            await asyncio.gather(*(ask() for _ in range(_ASKED_AT_ONCE)))
    actor.reads.update(reads)


async def may_decide(duly: Installation, actor: Actor, schedule: Schedule, plan: Plan, *, question: bool) -> bool:
    """Say whether they may settle an approval or a question. The team is whoever is in a chat that it goes to."""
    if schedule.conversation:
        return actor.id == schedule.owner_id or actor.is_operator
    # Nobody should approve what they may not read. The operator's requests are sent to the admins, though.
    if actor.admin and (schedule.owner_id == OPERATOR_ID or await may_read(duly, actor, schedule, plan)):
        return True
    if actor.id == schedule.owner_id and (question or not plan.approvers):
        return True
    away = await duly.db.read(people.covered_by, actor.id, now())
    is_owner = schedule.owner_id in (actor.id, *(person.id for person in away))
    if question or not plan.approvers:
        return is_owner
    accounts = {*actor.accounts, *(account.address for person in away for account in person.accounts)}
    if accounts.intersection(plan.approvers):
        return True
    return TEAM in plan.approvers and (is_owner or any([await is_in(duly, actor, at) for at in plan.destinations]))
