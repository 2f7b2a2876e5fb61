"""Turn a card into Telegram messages. Answers and results both pass through here."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace

from telegram import MessageEntity

from bot.cards import Button, Card
from bot.markup import Block, Span, paragraph, plain_text
from bot.markup.pages import Budget, paginate, utf16_length
from bot.telegram.disarm import ANSWER_MARK, disarm, sendable
from bot.telegram.entities import Entity, encode, spell_out
from scheduler.model.platform import Part

MOST_MESSAGES = 10
MESSAGES_BEFORE_FILE = 3
MOST_BUTTONS = 100
REPEAT_LABEL = "Possible repeat: Telegram did not confirm this message the first time."

# Short of 4,096 units and 90 entities, which leaves room for a label, a mark, and words that a cut brings alive.
_BUDGET = Budget(length=4000, marks=84, blocks=4000, block_length=4000)
_OWN_TEXT = "result.txt"
_FILE_CAPTION = "This is too long for chat. The file has all of it."


@dataclass(frozen=True)
class Post:
    """A post is one Telegram message."""

    text: str
    entities: list[Entity] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)
    file: str | None = None
    """This is the content of an attached text file, whose caption is `text`."""
    file_name: str = _OWN_TEXT

    def to_part(self) -> Part:
        return asdict(self)

    @classmethod
    def from_part(cls, part: Part) -> "Post":
        return cls(**{**part, "buttons": [Button(**button) for button in part["buttons"]]})

    @property
    def sdk_entities(self) -> list[MessageEntity]:
        return [MessageEntity(**entity) for entity in self.entities]


def posts_for(card: Card) -> list[Post]:
    posts = text_posts(card.blocks)
    if len(posts) > MOST_MESSAGES and not card.inline:
        posts = [*posts[:MESSAGES_BEFORE_FILE], Post(_FILE_CAPTION, file=sendable(plain_text(card.blocks)))]
    files = (Post("", file=text, file_name=name) for name, text in card.files.items())
    return [*_with_buttons(posts, card.buttons), *files]


def text_posts(blocks: Iterable[Block]) -> list[Post]:
    # Disarmed first so that its entities are counted, and again since a cut can leave an @ at the start of a word.
    pages = paginate(map(disarm, blocks), _BUDGET) or [[paragraph("(no text)", "italic")]]
    return [Post(*encode(map(disarm, page))) for page in pages]


def plainer(post: Post) -> list[Post]:
    """Return the content with no file and only the formatting that keeps it inert, or nothing if it is so already."""
    if post.file is None and all(entity["type"] == "code" for entity in post.entities):
        return []
    text = post.file or spell_out(post.text, post.sdk_entities)
    return _with_buttons(text_posts([Block((Span(text),))]), post.buttons)


def as_repeat(post: Post) -> Post:
    label = f"{REPEAT_LABEL}\n\n"
    entities = [entity.copy() for entity in post.entities]
    for entity in entities:
        entity["offset"] += len(label)
    italic = Entity(type="italic", offset=0, length=len(REPEAT_LABEL))
    return replace(post, text=label + post.text, entities=[italic, *entities])


def as_answer(post: Post, hidden_link: str | None = None) -> Post:
    """End the post with the invisible mark, which can carry a link. Both come back with any reply to it."""
    end = utf16_length(post.text)
    link = [Entity(type="text_link", offset=end, length=1, url=hidden_link)] if hidden_link else []
    return replace(post, text=post.text + ANSWER_MARK, entities=[*post.entities, *link])


def _with_buttons(posts: list[Post], buttons: Sequence[Button]) -> list[Post]:
    return [*posts[:-1], replace(posts[-1], buttons=list(buttons[:MOST_BUTTONS]))]
