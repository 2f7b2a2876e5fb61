"""Turn Markdown into blocks. No text is dropped: what is not understood stays as it was written."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from bot.markup.blocks import NEWLINE, Block, Span, Style, code, join, linked
from bot.markup.tables import table
from scheduler.network.markdown import DEEPEST, PARSER

_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic", "s": "strike"}


def from_markdown(text: str) -> list[Block]:
    tokens = PARSER.parse(text)
    if _too_deep(tokens, DEEPEST - 1):
        # The parser drops whatever lies deeper than its limit.
        return [code(text)]
    return [block for block in _blocks(Node(tokens).children) if block.text.strip()]


def _too_deep(tokens: Iterable[Token], limit: int) -> bool:
    return any(token.level >= limit or _too_deep(token.children or (), limit - token.level - 1) for token in tokens)


def _blocks(nodes: Iterable[Node]) -> Iterator[Block]:
    for node in nodes:
        match node.type:
            case "heading":
                yield Block(tuple(_spans(node, frozenset({"bold"}))))
            case "fence" | "code_block":
                yield _preformatted(node)
            case "hr":
                yield Block((Span("———"),))
            case "blockquote":
                for block in _blocks(node.children):
                    yield block if block.kind == "code" else replace(block, kind="quote")
            case "bullet_list" | "ordered_list":
                yield from _joined(_list_lines(node, depth=0))
            case "table":
                yield table([[tuple(_spans(cell, frozenset())) for cell in row.children] for row in node.children])
            case _:
                yield Block(tuple(_spans(node, frozenset())))


def _preformatted(node: Node) -> Block:
    names_language = len(node.info.split()) == 1 and node.content.strip()
    lines = (node.content,) if names_language else (node.info.strip(), node.content)
    return code("\n".join(filter(None, lines)).removesuffix("\n"))


def _spans(parent: Node, styles: frozenset[Style]) -> Iterator[Span]:
    before = ""
    for node in parent.children:
        match node.type:
            case "text" | "text_special":
                yield from linked(node.content, styles)
            case "em" | "strong" if before[-1:].isdigit() or _is_dunder(node):
                # 2*3*4 is arithmetic and __init__ is a name; as emphasis they would read 234 and init.
                yield from (Span(node.markup, styles), *_spans(node, styles), Span(node.markup, styles))
            case "softbreak" | "hardbreak":
                yield NEWLINE
            case "code_inline":
                yield Span(node.content, styles | {"code"})
            case "link" | "image":
                # An image becomes a link, since fetching its address could carry data out.
                yield from _link(node, styles)
            case _:
                yield from _spans(node, styles | {_STYLES[node.type]} if node.type in _STYLES else styles)
        before = node.content if node.type == "text" else ""


def _is_dunder(node: Node) -> bool:
    words = [child.content for child in node.children]
    return node.markup == "__" and len(words) == 1 and words[0].isidentifier() and words[0].islower()


def _link(node: Node, styles: frozenset[Style]) -> Iterator[Span]:
    url = str(node.attrs.get("href") or node.attrs.get("src") or "")
    label = list(_spans(node, styles))
    if not any(span.text.strip() for span in label):
        label = [Span(url, styles)]
    yield from (replace(span, link=url or None) for span in label if span.text)
    if title := node.attrs.get("title"):
        yield Span(f" ({title})", styles)


def _list_lines(node: Node, depth: int) -> Iterator[Block]:
    indent = "    " * depth
    for marker, item in zip(_markers(node), node.children, strict=True):
        lead = f"{indent}{marker} "
        if not item.children or item.children[0].type not in ("paragraph", "heading"):
            yield Block((Span(lead.rstrip()),))
            lead = f"{indent}   "
        for child in item.children:
            if child.type.endswith("_list"):
                yield from _list_lines(child, depth + 1)
                continue
            for block in _blocks([child]):
                yield replace(block, spans=(Span(lead), *block.spans)) if block.kind == "text" else block
                lead = f"{indent}   "


def _markers(node: Node) -> list[str]:
    if node.type == "bullet_list":
        return ["•"] * len(node.children)
    # Numbers stay as written, since they may be ranks or years, unless all are the same.
    numbers = [item.info for item in node.children]
    if len(set(numbers)) == 1:
        numbers[1:] = (str(int(numbers[0]) + step) for step in range(1, len(numbers)))
    return [f"{number}." for number in numbers]


def _joined(lines: Iterable[Block]) -> Iterator[Block]:
    """Make one block of each stretch of text lines."""
    for is_text, stretch in groupby(lines, lambda line: line.kind == "text"):
        if is_text:
            yield Block(join((line.spans for line in stretch), NEWLINE))
        else:
            yield from stretch
