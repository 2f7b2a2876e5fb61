"""Parse formatted text once, then split and render it for each platform."""

from bot.markup.blocks import Block, Span, Style, code, paragraph, plain_text, typed, unlinked

__all__ = ["Block", "Span", "Style", "code", "paragraph", "plain_text", "typed", "unlinked"]
