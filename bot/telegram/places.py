"""Ask Telegram who can post where."""

from telegram import ChatFullInfo, ChatMemberAdministrator, ChatMemberMember, ChatMemberOwner, ChatMemberRestricted
from telegram.constants import ChatAction, ChatType

from bot.telegram.addresses import Target, address_of
from bot.telegram.api import Api
from bot.telegram.faults import muted
from scheduler.model.address import Address
from scheduler.model.platform import Gone, Place, Rejected


async def inspect(api: Api, address: str, account: str | None) -> Place:
    target = Target.parse(address)
    if target.is_private and account not in (None, address_of(target.chat)):
        raise Gone(f"{address} is someone else's private chat. Choose your own, or a group that you are in.")
    chat = await api.call(lambda bot: bot.get_chat(target.chat), chat=target.chat)
    name = chat.effective_name or address
    label = name if target.topic is None else f"{name} (topic {target.topic})"
    if target.is_private:
        # Only an attempt shows whether the person has blocked the bot, and this one leaves nothing behind.
        await api.call(lambda bot: bot.send_chat_action(target.chat, ChatAction.TYPING), chat=target.chat)
        return Place(target.address, label, private=True)
    if target.topic and not chat.is_forum:
        raise Gone(f"{name} has no topics. Use {address_of(target.chat)} instead.")
    if not await _can_post(api, chat, (await api.me()).id):
        raise muted(name)
    if account and Address(account).platform != "telegram":
        raise Gone(f"I can't tell whether you may post in {name}. Ask me from your Telegram account.")
    if account and not await _can_post(api, chat, Target.parse(account).chat):
        raise Gone(f"You can't post in {name}, so I can't post there for you. Choose a chat where you can.")
    # Anyone can find and read a chat that has a username.
    return Place(target.address, label, private=not chat.username, shared=bool(chat.username))


async def _can_post(api: Api, chat: ChatFullInfo, user: int) -> bool:
    try:
        member = await api.call(lambda bot: bot.get_chat_member(chat.id, user), chat=chat.id)
    except Rejected:
        return False
    members_can = bool(chat.permissions and chat.permissions.can_send_messages)
    match member:
        case ChatMemberOwner():
            return True
        case ChatMemberAdministrator():
            return chat.type != ChatType.CHANNEL or bool(member.can_post_messages)
        case ChatMemberRestricted():
            return members_can and member.is_member and member.can_send_messages
    return members_can and isinstance(member, ChatMemberMember)
