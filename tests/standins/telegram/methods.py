"""The Bot API's methods. A signature lists the arguments that are modelled; any other is a violation."""

import asyncio
import re
import time
from contextlib import suppress

from tests.standins.telegram.entities import units
from tests.standins.telegram.rules import Refused, check_markup, check_text, require
from tests.standins.telegram.world import BOT, USERS, Alert

_ADMIN_RIGHTS = """can_be_edited is_anonymous can_manage_chat can_delete_messages can_manage_video_chats
    can_restrict_members can_promote_members can_change_info can_invite_users can_post_stories can_edit_stories
    can_delete_stories"""
_MEMBER_RIGHTS = """is_member can_send_messages can_send_audios can_send_documents can_send_photos can_send_videos
    can_send_video_notes can_send_voice_notes can_send_polls can_send_other_messages can_add_web_page_previews
    can_react_to_messages can_edit_tag can_change_info can_invite_users can_pin_messages can_manage_topics"""
_USUAL_RIGHTS = {
    "creator": {"is_anonymous": False},
    "administrator": dict.fromkeys(_ADMIN_RIGHTS.split(), False),
    "restricted": dict.fromkeys(_MEMBER_RIGHTS.split(), True) | {"until_date": 0},
    "kicked": {"until_date": 0},
}
_GIFTS = ("unlimited_gifts", "limited_gifts", "unique_gifts", "premium_subscription", "gifts_from_channels")


class Methods:
    def __init__(self, world, flood):
        self.world, self.flood = world, flood
        self.webhook = ""
        self.menu = []
        self.poll = None
        self.last_offset, self.last_polled_at = None, 0
        self.seconds_to_answer = 15

    async def get_me(self):
        return BOT

    async def get_webhook_info(self):
        return {"url": self.webhook, "has_custom_certificate": False, "pending_update_count": len(self.world.updates)}

    async def set_my_commands(self, commands):
        for command in commands:
            require(re.fullmatch(r"[a-z0-9_]{1,32}", command["command"]), "BOT_COMMAND_INVALID")
            require(1 <= len(command["description"]) <= 256, "command description is invalid")
        self.menu = [command["command"] for command in commands]
        return True

    async def get_updates(self, allowed_updates, offset=0, timeout=0):  # noqa: ASYNC109
        if self.webhook:
            raise Refused(409, "Conflict: can't use getUpdates method while webhook is active")
        # The server slows down a bot that asks for the same updates in a tight loop.
        is_repeat = offset == self.last_offset and time.monotonic() < self.last_polled_at + 0.5
        self.last_offset, self.last_polled_at = offset, time.monotonic()
        world = self.world
        world.updates = [update for update in world.updates if update["update_id"] >= offset]
        self.poll = poll = object()
        world.changed.set()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    while self.poll is poll and not self._waiting(allowed_updates):
                        world.changed.clear()
                        await world.changed.wait()
            if self.poll is not poll:
                raise Refused(409, "Conflict: terminated by other getUpdates request")
            return self._waiting(allowed_updates)[: 1 if is_repeat else 100]
        finally:
            if self.poll is poll:
                self.poll = None

    async def send_message(self, chat_id, text, entities=(), link_preview_options=None, **placing):
        check_text(text, entities, 4096)
        return self._post(chat_id, text, entities, {"previews": _previews(link_preview_options)}, **placing)

    async def send_document(self, chat_id, document, caption, caption_entities=(), **placing):
        if caption:
            check_text(caption, caption_entities, 1024)
        if not self._room(chat_id).members[BOT["id"]].get("can_send_documents", True):
            raise Refused(400, "Bad Request: not enough rights to send documents to the chat")
        return self._post(chat_id, caption, caption_entities, {"file": document}, **placing)

    async def send_chat_action(self, chat_id, action):
        require(action == "typing", "wrong parameter action in request")
        return bool(self._writable(chat_id, None))

    async def edit_message_text(
        self, chat_id, message_id, text, entities=(), link_preview_options=None, reply_markup=None
    ):
        check_text(text, entities, 4096)
        check_markup(reply_markup or {})
        message = self._own_message(chat_id, message_id)
        if message.file is not None:
            raise Refused(400, "Bad Request: there is no text in the message to edit")
        before = message.to_json()
        message.show(text, entities, reply_markup or {})
        message.previews = _previews(link_preview_options)
        self.world.reactions.append((message, message))
        return _modified(before, message)

    async def edit_message_reply_markup(self, chat_id, message_id):
        message = self._own_message(chat_id, message_id)
        before, message.markup = message.to_json(), {}
        return _modified(before, message)

    async def answer_callback_query(self, callback_query_id, text="", show_alert=False):
        require(units(text) <= 200, "MESSAGE_TOO_LONG")
        press = self.world.presses[callback_query_id]
        if press.answered or time.monotonic() - press.at > self.seconds_to_answer:
            raise Refused(400, "Bad Request: query is too old and response timeout expired or query ID is invalid")
        press.answered = True
        if text and show_alert:
            self.world.reactions.append((press.card, Alert(text)))
        return True

    async def get_file(self, file_id):
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": f"documents/{file_id}"}

    async def get_chat(self, chat_id):
        room = self.world.rooms.get(chat_id)
        if room is None or room.type != "private" or room.status(BOT["id"]) != "kicked":
            room = self._room(chat_id)
        details = {"accent_color_id": 0, "max_reaction_count": 11, "accepted_gift_types": dict.fromkeys(_GIFTS, False)}
        if room.type in ("group", "supergroup"):
            details["permissions"] = {"can_send_messages": room.members_can_post}
        return room.to_json() | details

    async def get_chat_member(self, chat_id, user_id):
        member = self._room(chat_id).members.get(user_id, {"status": "left"})
        user = next((user for user in (BOT, *USERS.values()) if user["id"] == user_id), None)
        if user is None:
            raise Refused(400, "Bad Request: user not found")
        return {"user": user} | _USUAL_RIGHTS.get(member["status"], {}) | member

    def _waiting(self, kinds):
        return [update for update in self.world.updates if update.keys() & set(kinds)]

    def _post(self, chat_id, text, entities, fields, message_thread_id=None, reply_parameters=None, reply_markup=None):
        check_markup(reply_markup or {})
        room = self._writable(chat_id, message_thread_id)
        if self.flood:
            self.flood.count(room)
        cause = reply_parameters and _find(room, reply_parameters["message_id"])
        if reply_parameters and not cause and not reply_parameters.get("allow_sending_without_reply"):
            raise Refused(400, "Bad Request: message to be replied not found")
        message = self.world.add_message(room, BOT, thread=message_thread_id, reply_to=cause, **fields)
        message.show(text, entities, reply_markup or {})
        self.world.reactions.append((cause, message))
        return message.to_json()

    def _room(self, chat_id):
        room = self.world.rooms.get(chat_id)
        if room and room.migrated_to:
            description = "Bad Request: group chat was upgraded to a supergroup chat"
            raise Refused(400, description, migrate_to_chat_id=room.migrated_to)
        if room is None or (room.type != "private" and BOT["id"] not in room.members):
            raise Refused(400, "Bad Request: chat not found")
        match room.type, room.status(BOT["id"]):
            case "private", "left":
                raise Refused(403, "Forbidden: bot can't initiate conversation with a user")
            case "private", "kicked":
                raise Refused(403, "Forbidden: bot was blocked by the user")
            case kind, "kicked":
                raise Refused(403, f"Forbidden: bot was kicked from the {kind} chat")
        return room

    def _writable(self, chat_id, topic):
        room = self._room(chat_id)
        bot = room.members[BOT["id"]]
        if room.type == "channel" and not bot.get("can_post_messages"):
            raise Refused(400, "Bad Request: need administrator rights in the channel chat")
        if bot["status"] != "administrator" and not (room.members_can_post and bot.get("can_send_messages", True)):
            raise Refused(400, "Bad Request: not enough rights to send text messages to the chat")
        if topic in room.closed_topics:
            raise Refused(400, "Bad Request: TOPIC_CLOSED")
        if topic is not None and topic not in room.topics:
            raise Refused(400, "Bad Request: message thread not found")
        return room

    def _own_message(self, chat_id, number):
        message = _find(self._room(chat_id), number)
        if message is None:
            raise Refused(400, "Bad Request: message to edit not found")
        require(message.sender is BOT, "message can't be edited")
        return message


def _find(room, number):
    return next((message for message in room.messages if message.number == number), None)


def _previews(options):
    return not (options or {}).get("is_disabled")


def _modified(before, message):
    if message.to_json() == before:
        raise Refused(400, "Bad Request: message is not modified: specified new message content is the same")
    return message.to_json()
