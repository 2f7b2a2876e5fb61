"""What a test does and sees, as the people in the chats."""

import time

from tests.standins.cast import ADA
from tests.standins.loopback import eventually
from tests.standins.telegram.bot_api import FAULTS
from tests.standins.telegram.world import BOT, BOT_LINK, TOKEN, USERS, Press, Room

OTHER_BOT = "other_bot"
_BOTS = {OTHER_BOT: {"id": 777, "is_bot": True, "first_name": "Other", "username": OTHER_BOT}}
_ANONYMOUS = {"id": 1087968824, "is_bot": True, "first_name": "Group", "username": "GroupAnonymousBot"}


class People:
    def __init__(self, world, api, url):
        self.world, self.api = world, api
        self.env = {"TELEGRAM_BOT_TOKEN": TOKEN, "DULY_TELEGRAM_API_URL": url}
        self.violations = world.violations

    def room(self, name):
        return self.world.named[name]

    def address(self, name):
        return f"telegram:{self.room(name).id}"

    account = address

    def handle(self, person):
        return f"@{USERS[person]['username']}"

    def messages(self, name):
        return [message for message in self.room(name).messages if message.sender is BOT]

    async def connected(self):
        await eventually(lambda: self.api.methods.poll)

    async def settled(self):
        """Wait until the bot has confirmed every update."""
        await eventually(lambda: not self.world.updates)

    async def command(self, text, *, by, where=None, topic=None):
        # In privacy mode, only a command with the bot's name is sure to reach it in a group.
        command = "/schedule" if where is None else f"/schedule@{BOT['username']}"
        return await self.type(f"{command} {text}", by=by, where=where, topic=topic)

    async def type(self, text, *, by, **details):
        return await self._reaction(self.write(text, by=by, **details), by)

    async def say(self, text, *, by, **details):
        return await self.type(text, by=by, **details)

    async def tell(self, text, *, by, **details):
        """Write a message, and wait only until the bot has dealt with it."""
        message = self.write(text, by=by, **details)
        await self.settled()
        return message

    async def answer(self, text, *, to, by):
        return await self.type(text, by=by, reply_to=to)

    def write(self, text, *, by, where=None, topic=None, reply_to=None, entities=(), age=0, anonymous=False, file=None):
        """Send a message without waiting for an answer. The bot gets it as if its privacy mode were off."""
        room, topic = (reply_to.room, reply_to.thread) if reply_to else (self.room(where or by), topic)
        if room.type == "private":
            room.members[BOT["id"]] = {"status": "member"}
        if topic:
            room.topics.add(topic)
        sender = _ANONYMOUS if anonymous else (USERS | _BOTS)[by]
        message = self.world.add_message(room, sender, thread=topic, reply_to=reply_to, at=time.time() - age, file=file)
        message.show(text, entities, {})
        body = message.to_json()
        if room.type == "channel":
            del body["from"]
        if anonymous or room.type == "channel":
            body["sender_chat"] = room.to_json()
        self.world.tell_bot("channel_post" if room.type == "channel" else "message", body)
        return message

    def edit(self, message, text):
        message.show(text, [], {})
        self.world.tell_bot("edited_message", message.to_json())

    async def press(self, label, *, on, by, aside=False):
        """With `aside`, a change to the pressed card does not count as the answer."""
        press = self.tap(label, on=on, by=by)
        seen = await self._reaction(on, by, aside)
        if not press.answered:
            self.violations.append(f"The press of {label} was not answered")
        return seen

    def tap(self, label, *, on, by):
        """Press a button without waiting for an answer."""
        number = str(len(self.world.presses))
        self.world.presses[number] = Press(on)
        query = {"id": number, "from": USERS[by], "chat_instance": str(on.room.id), "data": on.actions[label]}
        self.world.tell_bot("callback_query", query | {"message": on.to_json()})
        return self.world.presses[number]

    def fail_next_send(self, kind, times=1):
        self.fail_next("send", kind, times)

    def fail_next(self, method, kind, times=1):
        assert kind in FAULTS
        self.api.faults[method].extend([kind] * times)

    def set_member(self, person, where, status, **rights):
        self.room(where).members[USERS[person]["id"]] = {"status": status, **rights}

    def add_bot(self, where, status="member", **rights):
        self.room(where).members[BOT["id"]] = {"status": status, **rights}

    def remove_bot(self, where):
        self.add_bot(where, "kicked")

    block = remove_bot

    def add_channel(self, name):
        """A channel that Ada owns, and in which the bot may post."""
        self._add_room(name, Room(-1002000000000 - len(self.world.rooms), "channel", name.title()))
        self.set_member(ADA, name, "creator")
        self.add_bot(name, "administrator", can_post_messages=True)

    async def leave(self, person, where):
        self.set_member(person, where, "left")
        self._announce(self.room(where), person, left_chat_member=USERS[person])

    async def restrict(self, person, where, **rights):
        """As a bot that is an admin hears of it."""
        room, user, methods = self.room(where), USERS[person]["id"], self.api.methods
        change = {"chat": room.to_json(), "from": USERS[ADA], "date": int(time.time())}
        change["old_chat_member"] = await methods.get_chat_member(room.id, user)
        self.set_member(person, where, "restricted", **rights)
        self.world.tell_bot("chat_member", change | {"new_chat_member": await methods.get_chat_member(room.id, user)})

    def migrate(self, where):
        """Upgrade a group to a supergroup, which `where` names from then on."""
        old = self.room(where)
        new = Room(old.id - 1000000000000, "supergroup", old.name, old.members)
        old.migrated_to = new.id
        self._add_room(where, new)
        self._announce(old, ADA, migrate_to_chat_id=new.id)
        self._announce(new, ADA, migrate_from_chat_id=old.id)

    def _add_room(self, name, room):
        self.world.named[name] = self.world.rooms[room.id] = room

    def _announce(self, room, person, **event):
        self.world.tell_bot("message", self.world.add_message(room, USERS[person]).to_json() | event)

    async def _reaction(self, message, person, aside=False):
        start, direct = len(self.world.reactions), len(self.messages(person))

        def reactions():
            return [seen for to, seen in self.world.reactions[start:] if to is message and not (aside and seen is to)]

        seen, *_ = await eventually(reactions)
        # A person follows a link to the bot's own chat.
        private = self.messages(person)[direct:] if BOT_LINK in seen.links else []
        return private[0] if private else seen
