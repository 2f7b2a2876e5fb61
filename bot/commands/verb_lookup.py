"""Decide whether a text is a verb, however politely it is put."""

import re
from contextlib import suppress
from typing import Any

from bot.cards import text_card
from bot.chat import Answer, Reply
from bot.commands import registry
from bot.commands.context import Asker
from bot.commands.drafts import previews
from bot.commands.language.closings import without_closing, without_please
from bot.commands.verb import Verb
from scheduler.base.errors import Conflict, NotAllowed, Refusal, Unfit
from scheduler.base.moments import now
from scheduler.timing import Ambiguous, TimingError, find_zone, parse_request

_VERBS = {word: verb for word, verb in registry.verbs().items() if "chat" in verb.surfaces}
_WORDS = {spelling: word for word, verb in _VERBS.items() for spelling in (word, *verb.synonyms)}
_SPELLINGS = "|".join(sorted(_WORDS, key=len, reverse=True))
_COMMAND = re.compile(
    rf"(?is)(?:(?:can|could|would)\syou\s)?(?:please,?\s)?((?a:{_SPELLINGS}))(?:(?:,?\splease)?[.!?]*|\s+(.+))"
)
_LONG_GAP = re.compile(r"\s{200}")
"""No command has one, and the patterns that read a verb's words would be slow on it."""


async def as_verb(asker: Asker, text: str) -> Answer | None:
    """Answer a verb, or return None if the text begins with none. Raises `Unfit` if it only seems to."""
    if not (said := _COMMAND.fullmatch(text or "help")):
        is_answer = await previews.awaiting_zone(asker) and _is_zone(text)
        return await _answer(asker, "zone", text) if is_answer else None
    word, rest = _WORDS[said[1].lower()], without_please(said[2] or "")
    check_usage(asker, _VERBS[word], rest)
    try:
        return await _answer(asker, word, rest)
    except Unfit as unfit:
        if refusal := await _as_command_after_all(asker, word, f"{word} {rest}", unfit):
            raise refusal from None
        raise
    except (Conflict, NotAllowed) as refusal:
        # It may name a schedule, or say how one stands.
        if asker.address in (None, *asker.actor.accounts):
            raise
        return Reply(text_card(str(refusal)), private=True)


def check_usage(asker: Asker, verb: type[Verb[Any]], rest: str) -> None:
    """Refuse words where the verb takes none, and none where it needs some."""
    word, takes = verb.word, verb.usage
    if _LONG_GAP.search(rest):
        raise Unfit("That has a very long run of spaces. Take it out, and type it again.")
    if rest and not takes:
        raise Unfit(f"`{word}` takes nothing after it. To schedule something, say when too.")
    if not rest and takes[:1].isalpha():
        raise Refusal(
            f"That needs more: {asker.how_to(f'{word} {takes}')}. To see your schedules: {asker.how_to('list')}"
        )


async def _answer(asker: Asker, word: str, rest: str) -> Answer:
    """Try the words as typed first, since a name may end as a sentence does."""
    if (bare := without_closing(rest)) == rest or not bare:
        return await (await _VERBS[word].read(asker, rest)).answer(asker)
    with suppress(Unfit, TimingError):
        return await (await _VERBS[word].read(asker, rest)).answer(asker)
    return await (await _VERBS[word].read(asker, bare)).answer(asker)


async def _as_command_after_all(asker: Asker, word: str, text: str, unfit: Unfit) -> Refusal | None:
    """“stop digest tomorrow” has a timing, but no agent could do what is left of it."""
    try:
        # With another verb in its place, since "skip" is a word of timings too.
        task = parse_request(re.sub(r"^\S+", "do", text), now=now(), zone=asker.zone_or_utc).task
    except Ambiguous as question:
        readings = (reading.text for reading in question.readings[:1] if reading.text.split()[1:] != text.split()[1:])
        return next(iter([await _as_command_after_all(asker, word, each, unfit) for each in readings]), None)
    except TimingError:
        return None
    rest = " ".join(each for each in task.split()[1:] if each not in asker.mentions).strip(" ,")
    if _VERBS[word].topic == "changing" and rest and await asker.names_one(rest):
        ways = "skip NAME, pause NAME until DAY, or edit NAME"
        return Refusal(f"I can {word} that only now, and not for another time. One of these may do it: {ways}")
    return Refusal(str(unfit)) if not rest else None


def _is_zone(text: str) -> bool:
    with suppress(TimingError):
        return bool(find_zone(text))
    return False
