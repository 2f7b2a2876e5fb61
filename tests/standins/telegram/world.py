"""What Telegram knows: users, chats, messages, and the updates that wait for the bot."""

import asyncio
import re
import time
from dataclasses import dataclass, field
from itertools import count

from tests.standins.cast import ADA, ALICE, BOB, FINANCE, LEADS, OSCAR, SUPPORT
from tests.standins.telegram.entities import covered, detect

TOKEN = "7000000001:stand-in_token"
BOT = {"id": 7000000001, "is_bot": True, "first_name": "duly", "username": "duly_bot"}
BOT_LINK = "https://t.me/duly_bot"
TOPIC = 7
USERS = {
    name: {"id": number, "is_bot": False, "first_name": name.title(), "username": f"{name}_tg"}
    for name, number in {ALICE: 42, BOB: 43, ADA: 44, OSCAR: 66}.items()
}


@dataclass(eq=False)
class Room:
    id: int
    type: str
    name: str
    members: dict = field(default_factory=dict)
    """By user id: the status, and any rights that differ from its usual ones."""
    is_forum: bool = False
    username: str | None = None
    members_can_post: bool = True
    topics: set = field(default_factory=set)
    closed_topics: set = field(default_factory=set)
    migrated_to: int | None = None
    messages: list = field(default_factory=list)

    def status(self, user_id):
        return self.members.get(user_id, {"status": "left"})["status"]

    def to_json(self):
        name = {"first_name" if self.type == "private" else "title": self.name}
        return present(id=self.id, type=self.type, is_forum=self.is_forum, username=self.username, **name)


@dataclass(eq=False)
class Message:
    room: Room = field(repr=False)
    number: int
    sender: dict = field(repr=False)
    raw_text: str = ""
    entities: list = field(default_factory=list)
    markup: dict = field(default_factory=dict)
    thread: int | None = None
    reply_to: "Message | None" = field(default=None, repr=False)
    previews: bool = False
    file: str | None = field(default=None, repr=False)
    at: float = field(default_factory=time.time)
    actions: dict = field(default_factory=dict, repr=False)
    """The data of every button that it ever had, as an out-of-date client could still press them."""

    @property
    def id(self):
        return f"{self.room.id}:{self.number}"

    @property
    def text(self):
        """As a person sees it."""
        return self.raw_text.replace("\N{INVISIBLE SEPARATOR}", "")

    @property
    def keys(self):
        return [key for row in self.markup.get("inline_keyboard", ()) for key in row]

    @property
    def buttons(self):
        return [key["text"] for key in self.keys]

    @property
    def pings(self):
        """Members of the cast by their names there, and anyone else as written."""
        cast = {f"@{user['username']}": name for name, user in USERS.items()}
        cast |= {user["id"]: name for name, user in USERS.items()}
        by_id = [entity["user"]["id"] for entity in self.entities if entity["type"] == "text_mention"]
        return [cast.get(target, target) for target in (*self.marked("mention"), *by_id)]

    @property
    def links(self):
        visible = (entity for entity in self.entities if covered(self.raw_text, entity).isprintable())
        links = (entity for entity in visible if entity["type"] in ("url", "text_link"))
        return [entity.get("url") or covered(self.raw_text, entity) for entity in links]

    def marked(self, kind):
        """The text under each entity of one type."""
        return [covered(self.raw_text, entity) for entity in self.entities if entity["type"] == kind]

    def show(self, text, entities, markup):
        self.raw_text, self.markup = text, markup
        self.entities = detect(text, [_resolved(entity) for entity in entities])
        self.actions |= {key["text"]: key["callback_data"] for key in reversed(self.keys)}

    def to_json(self, *, nested=False):
        text, entities = ("text", "entities") if self.file is None else ("caption", "caption_entities")
        body = present(
            **{"from": self.sender, text: self.raw_text, entities: self.entities},
            message_id=self.number,
            date=int(self.at),
            chat=self.room.to_json(),
            message_thread_id=self.thread,
            is_topic_message=bool(self.thread),
            reply_markup=self.keys and self.markup,
            document=self.file and {"file_id": self.id, "file_unique_id": self.id, "file_size": len(self.file)},
        )
        if nested:
            return body
        if self.reply_to:
            # A plain reply in a supergroup has a thread too, which is no topic.
            thread = {"message_thread_id": self.reply_to.number} if self.room.type == "supergroup" else {}
            return thread | body | {"reply_to_message": self.reply_to.to_json(nested=True)}
        if self.thread:
            opening = {"message_id": self.thread, "date": 1, "chat": body["chat"], "from": USERS[ADA]}
            body["reply_to_message"] = opening | {"forum_topic_created": {"name": "Topic", "icon_color": 0}}
        return body


@dataclass
class Alert:
    text: str
    id = thread = None
    buttons = pings = links = property(lambda self: [])


@dataclass
class Press:
    card: Message
    at: float = field(default_factory=time.monotonic)
    answered: bool = False


class World:
    def __init__(self):
        everyone, leads = _members(*USERS), _members(ALICE, ADA)
        bot = {BOT["id"]: {"status": "member"}}
        self.named = {
            SUPPORT: Room(-1001000000001, "supergroup", "Support", everyone | bot, is_forum=True, topics={TOPIC}),
            LEADS: Room(-4000000002, "group", "Leads", leads | bot),
            FINANCE: Room(-1001000000003, "supergroup", "Finance", everyone),
        }
        for name, user in USERS.items():
            self.named[name] = Room(user["id"], "private", user["first_name"], {} if name == OSCAR else dict(bot))
        self.rooms = {room.id: room for room in self.named.values()}
        self.updates = []
        self.changed = asyncio.Event()
        self.presses = {}
        self.reactions = []
        """What the bot did about a message, in order: that message, and the reply, edit or alert."""
        self.violations = []
        self._numbers = count(100)

    def add_message(self, room, sender, **fields):
        room.messages.append(Message(room, next(self._numbers), sender, **fields))
        return room.messages[-1]

    def tell_bot(self, kind, body):
        self.updates.append({"update_id": next(self._numbers), kind: body})
        self.changed.set()


def present(**fields):
    """Telegram leaves out what is empty or false."""
    return {name: value for name, value in fields.items() if value}


def _members(*names):
    return {USERS[name]["id"]: {"status": "creator" if name == ADA else "member"} for name in names}


def _resolved(entity):
    if user := re.fullmatch(r"tg://user\?id=(\d+)", entity.get("url", "")):
        person = {"id": int(user[1]), "is_bot": False, "first_name": "Someone"}
        return {"type": "text_mention", "offset": entity["offset"], "length": entity["length"], "user": person}
    return entity
