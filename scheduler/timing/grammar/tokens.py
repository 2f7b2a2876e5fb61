"""Cut text into tokens that remember where they came from, so that the task can be returned as typed."""

import re
import unicodedata
from typing import NamedTuple

from scheduler.timing.grammar.skimming import worth_reading
from scheduler.timing.grammar.vocabulary import CARDINALS, COMPOUNDS, ORDINALS, spelled
from scheduler.timing.rfc5545 import LINE

OPAQUE = "<opaque>"  # A quotation, link, mention or the like: never timing, whatever it says.
END = "<end>"

_TOKEN = re.compile(
    rf"""
    (?P<opaque> ```.*?``` | `[^`\n]*` | "[^"]*" | [“„][^“„”]*[”“] | «[^«»]*»
      | (?<!\w)['‘](?!till?\b)(?>(?:[^'‘’\n]|(?<=\w)['’](?=\w))+)['’](?!\w)
      | <[^<>\s][^<>\n]*> | \{{\{{[^{{}}]*\}}\}} | {LINE.pattern}
      | (?:[a-z]{{2,10}}://|www\.)\S*[^\s,.;)]
      | [\w.+-]{{1,64}}@[a-z][\w-]*\.\w[\w.-]*
      | \#\w[\w-]* | @(?!(?:noon|midday|midnight|every)\b|at:)[a-z]\w*(?:[.-]\w+)*
      | (?<![0-9])[a-z][\w-]{{1,60}}+(?:\.[a-z]{{2,}}\w*)+(?:/\S*)?
      | [$€£₹][0-9][0-9.,]* | [0-9][0-9.]{{0,9}}\ ?% | [0-9]{{10,}}
      | (?:1(?::|-?on-?|-2-)1|(?<!at\ )1\ on\ 1)s?(?![\w:/.-]*[0-9])\b
      | (?<!from\ )one[ -](?:to|on)[ -]ones?\b
      | (?![mtwrf]&[mtwrf]\b)[a-z]&[a-z]\b
      | (?:flat|apt|unit|room|ward|gate|bay|seat|block|section)\ [0-9]{{1,3}}[a-d]\b
    )
    | [0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}t[0-9:.]*[0-9](?:z|[+-][0-9]{{2}}(?::?[0-9]{{2}})?)?
    | [0-9]{{1,4}}(?P<mark>[-/.])[0-9]{{1,2}}(?P=mark)[0-9]{{1,4}}(?![0-9:]|\ ?[ap]m)
    | [0-9]{{1,2}}/[0-9]{{1,2}}(?![0-9:]|\ ?[ap]m)
    | [0-9]{{1,2}}:[0-9]{{2}}(?::[0-9]{{2}}(?:\.[0-9]{{1,6}})?)?
    | (?P<ordinal>[0-9]{{1,3}})(?:st|nd|rd|th)\b
    | (?<!\S)\+[01][0-9]:?[0-9]{{2}}(?![0-9])
    | (?<!\S)\+[01]?[0-9](?:[:.][0-9]{{1,2}})?h?(?![\w:.]|\ [ap]m)
    | 2(?:moro|morrow|day|nite)\b
    | (?P<number>[0-9]{{1,9}}(?:\.[0-9]{{1,6}})?)
    | (?P<message>(?<!\S)pm(?=\ (?:me|him|them|everyone)\b(?!\ (?:and|&))))
    | (?P<half>[ap])\.\ ?m\b\.?
    | (?:'(?=till?\b))?[^\W\d]+(?:['’][^\W\d]+)*
    | \n | [^\s\u200b-\u200d\u2060\ufeff]
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_FULL_WIDTH = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFF5F)}


class Token(NamedTuple):
    word: str  # lower case, in its usual spelling
    start: int
    end: int
    number: float | None = None
    ordinal: int | None = None

    @property
    def is_punctuation(self) -> bool:
        """Tell whether this is no word: a mark, an emoji or the end of the text."""
        return self.word == END or (len(self.word) == 1 and not self.word.isalnum())

    @property
    def in_digits(self) -> bool:
        return self.word[0] in "0123456789"


def tokenise(text: str) -> list[Token]:
    """Return the tokens of `text`, closed by END. What is skipped in a long brief is OPAQUE."""
    matches = list(_TOKEN.finditer(text.translate(_FULL_WIDTH)))
    tokens: list[Token] = []
    read = 0
    for first, last in worth_reading([match[0].lower() for match in matches]):
        if first > read:
            tokens.append(Token(OPAQUE, matches[read].start(), matches[first - 1].end()))
        tokens += _tokens(matches[first:last])
        read = last
    return [*tokens, Token(END, len(text), len(text))]


def _tokens(matches: list[re.Match[str]]) -> list[Token]:
    tokens: list[Token] = []
    for match in matches:
        token = _token(match)
        if token.word in COMPOUNDS:
            first, size, second = COMPOUNDS[token.word]
            seam = token.start + size
            tokens += [token._replace(word=first, end=seam), token._replace(word=second, start=seam)]
        else:
            tokens.append(token)
            _join_tens(tokens)
    return tokens


def _token(match: re.Match[str]) -> Token:
    start, end = match.span()
    if match["opaque"]:
        return Token(OPAQUE, start, end)
    if match["message"]:
        return Token("dm", start, end)
    if match["half"]:
        return Token(f"{match['half'].lower()}m", start, end)
    if match["number"]:
        return Token(match[0], start, end, number=float(match[0]))
    if match["ordinal"]:
        return Token(match[0].lower(), start, end, ordinal=int(match["ordinal"]))
    word = spelled(match[0].lower().replace("’", "'"))
    return Token(word, start, end, CARDINALS.get(word), ORDINALS.get(word))


def _join_tens(tokens: list[Token]) -> None:
    """Make one token of a closing "forty five" or "twenty-first"."""
    ones = tokens[-1]
    if ones.in_digits or not 0 < (ones.number or ones.ordinal or 0) < 10:
        return
    length = 3 if len(tokens) > 2 and tokens[-2].word == "-" else 2
    if len(tokens) >= length and (tens := CARDINALS.get(tokens[-length].word, 0)) >= 20:
        number, ordinal = ones.number and tens + ones.number, ones.ordinal and tens + ones.ordinal
        tokens[-length:] = [
            Token(f"{tokens[-length].word}-{ones.word}", tokens[-length].start, ones.end, number, ordinal)
        ]
