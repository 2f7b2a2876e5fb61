"""This is the base of the verbs that have no record of their own."""

from bot.cards import text_card
from bot.chat import Answer, Reply
from bot.commands.context import Asker
from bot.commands.verb import Verb


class Saying(Verb[str | Answer]):
    """Its result is a sentence for the asker alone, or else a whole answer."""

    def card(self, asker: Asker, result: str | Answer) -> Answer:
        return Reply(text_card(result), private=True) if isinstance(result, str) else result
