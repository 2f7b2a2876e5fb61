"""Formatted text for no platform in particular: parsed once, then split and rendered for each."""

from bot.markup.blocks import Block, Span, Style, code, paragraph, plain_text, typed, unlinked

__all__ = ["Block", "Span", "Style", "code", "paragraph", "plain_text", "typed", "unlinked"]
