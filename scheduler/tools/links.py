"""Show as code each address that a model made up. As a link, one press would carry its data to a stranger."""

import asyncio
import re
from collections.abc import Iterable, Iterator

from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from scheduler.config.files import Network
from scheduler.network import addresses
from scheduler.network.addresses import LINKABLE, WIDE_MARKS
from scheduler.network.markdown import PARSER
from scheduler.runs.attempt import Attempt
from scheduler.tools import provenance
from storage.execution import steps
from storage.tables import Step

_CODE = r"(?s:^[ >]*+(?P<fence>`{3,}+|~{3,}+).*?(?:^[ >]*+(?P=fence)|\Z))|(?<![`\\])(?P<ticks>`++).{1,2000}?(?P=ticks)"
_LABELLED = (
    r"!?\[(?P<label>(?>(?:[^\[\]]|\[[^\[\]]*+\])*))\]"
    r"""\(<?(?P<url>(?i:https?:|mailto:)(?>(?:[^\s<>()`]|\([^\s<>()`]*+\))+))>?(?: "[^"\n]*+")?\)"""
)
# A word with an escape or with emphasis inside it, such as **report**.pdf.
_MARKED = r"(?<![\w.@/\\*-])(?=\**+[\w./-]++[\\*]++\.?\w)(?P<marked>[\w.@/\\*-]++)"
_MARKDOWN = re.compile(
    rf"(?m)(?P<code>{_CODE})|{_LABELLED}|{_MARKED}|(?P<open><)?(?P<bare>{LINKABLE.pattern})(?(open)>)"
)
_CLAUSE = re.compile(f"(?=[{WIDE_MARKS}])")
# Thai, Chinese, Japanese and Korean put no space between a name and the words around it.
_SPACED_SCRIPT = re.compile(r"[^\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af]+")
_IN_LINE = re.compile(rf"(?P<open>`)?(?P<bare>{LINKABLE.pattern})(?(open)`)")


class Links:
    def __init__(self, held: set[str], network: Network) -> None:
        # A site's bare name leads only to its front page.
        hosts = set(map(addresses.host_of, held))
        self._held = held | hosts | {host.removeprefix("www.") for host in hosts}
        self._network = network

    @staticmethod
    def of(attempt: Attempt, run_steps: Iterable[Step]) -> "Links":
        """Collect the links that the brief, the operator's instructions or one of the run's sources held."""
        config, context = attempt.duly.config, attempt.run.context or ""
        if attempt.run.cause == "follow-up":
            # It quotes earlier answers, whose made-up addresses are in code.
            context = re.sub(r"`[^`]*`", " ", context)
        told = "\n".join([provenance.owners_words(attempt), config.agent(attempt.plan.agent).instructions, context])
        held = addresses.spelled_in(told) | addresses.named_in(told)
        return Links(held | provenance.supplied(run_steps, provenance.is_source), config.network)

    @staticmethod
    async def stored(attempt: Attempt) -> "Links":
        """Collect the links for a tool, which may execute after an approval and so has no journal."""
        return await asyncio.to_thread(Links.of, attempt, await attempt.duly.db.read(steps.of_run, attempt.run.id))

    def in_line(self, text: str) -> str:
        """Check the links in text that is not Markdown, such as a title."""
        return self._rewritten(text, [])

    def in_markdown(self, text: str) -> str:
        kept: list[str] = []

        def rewritten(found: re.Match[str]) -> str:
            if found["code"]:
                return found[0]
            if found["marked"]:
                plain = re.sub(r"(\*{1,3}+)([^*]++)\1", r"\2", unescapeAll(found[0]))
                return self._rewritten(plain, kept) if LINKABLE.search(plain) else found[0]
            if found["bare"]:
                return self._bare(found, kept)
            if not self._allows(url := found["url"]):
                return f"`{url}`"
            kept.append(url)
            # An image would be loaded with no press at all.
            return f"[{self._rewritten(found['label'], kept)}]({url})"

        return _fenced_where_unsafe(_MARKDOWN.sub(rewritten, text), kept)

    def _rewritten(self, text: str, kept: list[str]) -> str:
        return _IN_LINE.sub(lambda found: self._bare(found, kept), text)

    def _bare(self, found: re.Match[str], kept: list[str]) -> str:
        readings = addresses.readings(found["bare"])
        if allowed := next(filter(self._allows, reversed(readings)), None):
            kept.append(allowed)
            return found[0]
        *clauses, last = _CLAUSE.split(found["bare"])
        if clauses:
            return "".join(self._ended(clause, kept) for clause in clauses) + self._rewritten(last, kept)
        return _as_code(readings[-1]) + found["bare"].removeprefix(readings[-1])

    def _ended(self, clause: str, kept: list[str]) -> str:
        """A space ends a link that is kept, or a client would take the next clause for part of it."""
        before = len(kept)
        shown = self._rewritten(clause, kept)
        return f"{shown} " if len(kept) > before else shown

    def _allows(self, address: str) -> bool:
        address = address.removeprefix("mailto:")
        return address in self._held or self._network.lists(addresses.host_of(address))


def _as_code(address: str) -> str:
    """A name can't be pressed once its dots are in code, so the words that run into it stay outside."""
    if ":" in address:
        return f"`{address}`"
    return _SPACED_SCRIPT.sub(lambda part: f"`{part[0]}`" if "." in part[0] else part[0], address)


def _fenced_where_unsafe(text: str, kept: list[str]) -> str:
    """Escapes, entities and stray marks can hide an address from a pattern, so the parser has the last word.

    A block or a list item in which it finds an address that was not kept on purpose becomes code as a whole.
    """
    allowed = set(map(_as_shown, kept))
    lines, unsafe, block = re.split(r"\r\n?|\n", text), {}, [0, 0]
    for token in PARSER.parse(text):
        if token.map and token.level == (1 if token.type == "list_item_open" else 0):
            block = token.map
        if any(allowed.isdisjoint(map(_as_shown, addresses.readings(each))) for each in _live(token.children or ())):
            unsafe[block[0]] = block[1]
    for start, end in reversed(unsafe.items()):
        fence = "`" * (1 + max(map(len, re.findall("`+", "``\n" + "\n".join(lines[start:end])))))
        lines[start:end] = [fence, *lines[start:end], fence]
    return "\n".join(lines) if unsafe else text


def _live(tokens: Iterable[Token]) -> Iterator[str]:
    """Return each address that a reader could press."""
    shown = []
    for token in tokens:
        if token.type in ("link_open", "image"):
            yield str(token.attrs.get("href") or token.attrs["src"])
            yield from _live(token.children or ())
            shown.append(f" {token.attrs.get('title', '')} ")
        elif token.type in ("text", "text_special"):
            shown.append(token.content)
        elif token.tag not in ("em", "strong", "s"):
            shown.append(" ")
    yield from LINKABLE.findall("".join(shown))


def _as_shown(address: str) -> str:
    """The parser encodes an address, and may take its underscores for emphasis."""
    return re.sub(r"^mailto:|[*_~]", "", PARSER.normalizeLink(unescapeAll(address)))
