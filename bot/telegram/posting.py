"""Send and edit messages, in one attempt each."""

from collections.abc import Sequence
from contextlib import suppress

from telegram import (
    Bot,
    ForceReply,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    LinkPreviewOptions,
    Message,
    ReplyParameters,
)

from bot.cards import Button
from bot.telegram.addresses import Target
from bot.telegram.api import Api
from bot.telegram.faults import Unchanged
from bot.telegram.parts import Post
from scheduler.model.platform import Rejected

_NO_PREVIEWS = LinkPreviewOptions(is_disabled=True)
_ROW_BUTTONS = 3
_ROW_CHARACTERS = 30


async def send(
    api: Api, target: Target, post: Post, *, reply_to: int | None = None, force_reply: ForceReply | None = None
) -> int:
    markup = force_reply or _keyboard(post.buttons)
    reply = ReplyParameters(reply_to, allow_sending_without_reply=True) if reply_to else None

    async def request(bot: Bot) -> Message:
        if post.file is None:
            return await bot.send_message(
                target.chat,
                post.text,
                entities=post.sdk_entities,
                link_preview_options=_NO_PREVIEWS,
                message_thread_id=target.topic,
                reply_parameters=reply,
                reply_markup=markup,
            )
        return await bot.send_document(
            target.chat,
            # Without a byte order mark, some phones guess another encoding.
            post.file.encode("utf-8-sig" if post.file_name.endswith(".txt") else "utf-8"),
            filename=post.file_name,
            caption=post.text,
            caption_entities=post.sdk_entities,
            message_thread_id=target.topic,
            reply_parameters=reply,
            reply_markup=markup,
        )

    return (await api.call(request, chat=target.chat, repeatable=False)).message_id


async def edit(api: Api, chat: int, message: int, post: Post) -> None:
    if post.file is not None:
        raise Rejected("That is too long to fit into an earlier Telegram message.")
    with suppress(Unchanged):
        await api.call(
            lambda bot: bot.edit_message_text(
                post.text,
                chat,
                message,
                entities=post.sdk_entities,
                link_preview_options=_NO_PREVIEWS,
                reply_markup=_keyboard(post.buttons),
            ),
            chat=chat,
        )


def _keyboard(buttons: Sequence[Button]) -> InlineKeyboardMarkup | None:
    rows: list[list[Button]] = []
    for button in buttons:
        if rows and _fits([*rows[-1], button]):
            rows[-1].append(button)
        else:
            rows.append([button])
    return InlineKeyboardMarkup([[_key(button) for button in row] for row in rows]) if rows else None


def _fits(row: Sequence[Button]) -> bool:
    """The buttons of a row are equally wide, and a phone cuts off a label that does not fit."""
    return len(row) <= _ROW_BUTTONS and len(row) * max(len(button.label) for button in row) <= _ROW_CHARACTERS


def _key(button: Button) -> InlineKeyboardButton:
    style = None if button.style == "plain" else button.style
    return InlineKeyboardButton(button.label, callback_data=button.action, style=style)
