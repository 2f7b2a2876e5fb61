"""Turn an MCP tool's result into the text that a model reads."""

import json
from contextlib import suppress

from mcp import types


def text_of(result: types.CallToolResult) -> str:
    """Its text, and then its structured content unless the text says the same."""
    texts, structured = list(map(_text, result.content)), result.structured_content
    if structured is not None and not _repeats(structured, texts):
        texts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(filter(None, texts))


def _repeats(structured: object, texts: list[str]) -> bool:
    if any(_spells(text, structured) for text in texts):
        return True
    # SDKs wrap a value that is no object under one key, and give each item of a list a text of its own.
    if isinstance(structured, dict) and len(structured) == 1:
        [value] = structured.values()
        if isinstance(value, list) and len(value) == len(texts) > 0 and all(map(_spells, texts, value)):
            return True
        return any(text and _spells(text, value) for text in texts)
    return False


def _spells(text: str, value: object) -> bool:
    with suppress(ValueError, RecursionError):
        return bool(text == value or json.loads(text) == value)
    return False


def _text(content: types.ContentBlock) -> str:
    match content:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"{content.name}: {content.uri}"
    return f"[{content.type}, which cannot be shown as text]"
