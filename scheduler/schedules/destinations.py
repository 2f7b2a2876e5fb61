"""Check each place that a schedule would read or deliver to."""

from collections.abc import Mapping, Sequence

from scheduler.base.errors import Refusal
from scheduler.config.platforms import invites, is_place, spec_of, with_channels
from scheduler.core import access
from scheduler.core.requester import Requester
from scheduler.model.address import TERMINAL, Address
from scheduler.model.plan import channel_names
from scheduler.model.platform import Gone, Place
from storage.access import named_chats, people

MOST_CHANNELS = 30


async def destination(requester: Requester, to: str, mentions: Mapping[str, str]) -> Place:
    """Return the place that `to` names. Nobody can deliver to a place where they could not post."""
    actor, kind, name = requester.actor, Address(to).platform.lower(), Address(to).local
    address = f"{kind}:{name}" if ":" in to else kind
    if kind == "email":
        return await _mailbox(requester, name)
    if kind == "webhook":
        if not access.may_send_to(requester.duly, actor, address):
            raise Refusal(f"You have no webhook called “{name[:80]}”. The operator sets one up in config.toml.")
        return Place(address, address)
    if invites(address) and (named := await _named_chat(requester, Address(address))):
        return named
    found = actor.account if kind == "dm" else await _channel(requester, to, mentions) if to[0] == "#" else address
    if found is None:
        raise Refusal(f"I know no channel {to}. If it is private, invite me to it first.")
    if found == TERMINAL and actor.is_operator:
        return Place(TERMINAL, "the terminal", private=True)
    if not is_place(found):
        raise Refusal(
            f"“{to[:80]}” is no destination. Use thread, dm, email, #channel, telegram:<name> or webhook:<name>. "
            f"To name a Telegram chat, type there: /schedule here NAME"
        )
    return await inspected(requester, found)


async def to_asker(requester: Requester) -> dict[str, str]:
    """Return the destinations of a result that is for one person. The CLI needs none, as it waits and prints it."""
    if requester.address is None:
        return {}
    place = await destination(requester, "dm", {})
    return {place.address: place.label}


async def sources(
    requester: Requester, brief: str, mentions: Mapping[str, str], typed_in: Sequence[str] | None
) -> tuple[dict[str, Place], list[str]]:
    """Return the channels that a brief names, or else the one it was typed in, and a note for each unknown name."""
    labels = channel_names(brief) or list(typed_in or ())
    if len(labels) > MOST_CHANNELS:
        raise Refusal(f"A brief can name {MOST_CHANNELS} channels at most. Split it into several schedules.")
    found, notes = {}, []
    for label in labels if _readable(requester) else ():
        if address := await _channel(requester, label, mentions):
            found[label] = await inspected(requester, address)
        else:
            notes.append(f"I know no channel {label}, so the agent can't read it.")
    here = requester.address or ""
    if (
        not labels
        and typed_in is None
        and Address(here).platform in with_channels()
        and here != requester.actor.account
    ):
        try:
            place = await inspected(requester, here)
        except Gone:
            return {}, []
        found[place.label] = place
    return found, notes


async def inspected(requester: Requester, address: str) -> Place:
    account = requester.actor.account_at(address)
    if not (account or requester.actor.is_operator):
        raise Refusal(
            f"I can't tell whether you may post in {address}, as I know no account of yours there. "
            "Link your accounts with `link` on Slack, or ask an admin to name that chat."
        )
    return await requester.duly.platform(address).inspect(address, account)


def exposure(read: Sequence[Place], written: Sequence[Place], accounts: Sequence[str]) -> list[str]:
    """Return a warning for each way in which results would reach a wider audience than the owner may expect."""
    others = [place for place in written if place.address not in (*accounts, TERMINAL)]
    return [
        *(
            f"{source.label} is private, and what is read there will be posted in {place.label}."
            for source in read
            for place in others
            if source.private and place.address != source.address
        ),
        *(f"{place.label} is shared with people outside your organisation." for place in others if place.shared),
    ]


async def unreachable_owner(requester: Requester) -> list[str]:
    """Warn an owner to whom the bot cannot write first, since failure notices would be lost."""
    account = requester.actor.account
    if (spec := spec_of(account)) and not spec.writes_first and requester.address != account:
        try:
            await requester.duly.platform(account).inspect(account, account)
        except Gone:
            return ["Open a chat with me and press Start, or I can't tell you when this fails."]
    return []


async def _mailbox(requester: Requester, named: str) -> Place:
    requester.duly.platform("email")
    own = (await requester.duly.db.read(people.get, requester.actor.id)).email
    if not own or named.lower() not in ("", own.lower()):
        raise Refusal(
            f"I email only your own, verified address. To give it: {requester.how_to('email you@example.com')}"
        )
    return Place(f"email:{own}", own, private=True)


async def _named_chat(requester: Requester, address: Address) -> Place | None:
    db = requester.duly.db
    named = await db.read(named_chats.called, address.local.lower()) or await db.read(named_chats.at, address)
    if named is None:
        return None
    if named.is_open:
        return await requester.duly.platform(named.address).inspect(named.address, None)
    return await inspected(requester, named.address)


def _readable(requester: Requester) -> list[str]:
    """Return the platforms with channels that are set up, and on which this person has an account."""
    actor, duly = requester.actor, requester.duly
    return [
        name for name in with_channels() if (actor.is_operator or actor.account_at(name)) and duly.find_platform(name)
    ]


async def _channel(requester: Requester, label: str, mentions: Mapping[str, str]) -> str | None:
    for name in _readable(requester):
        if address := mentions.get(label) or await requester.duly.platform(name).find_channel(label[1:].lower()):
            return address
    return None
