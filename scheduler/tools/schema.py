"""Check arguments against a tool's schema."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jsonschema import Draft202012Validator, validators
from jsonschema.exceptions import SchemaError, best_match
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from scheduler.base.errors import Refusal
from scheduler.model.tool import Arguments


def misfit(schema: Arguments, arguments: Arguments | None) -> str | None:
    """Say how the arguments break the schema, or return None if they fit."""
    # With an empty registry, a `$ref` in a server's schema is never fetched.
    validator = validators.validator_for(schema, Draft202012Validator)(schema, registry=Registry())
    try:
        error = best_match(validator.iter_errors(arguments))
    except Exception as fault:
        return f"schema: the tool's own schema can't be used ({type(fault).__name__})"
    return f"{'.'.join(map(str, error.absolute_path)) or 'arguments'}: {error.message[:500]}" if error else None


def unknown_keys(schema: Arguments, edited: Arguments, original: Arguments) -> list[str]:
    """Return the keys that an edit has added and the schema does not name.

    Most schemas allow such keys, and most servers then drop them, so a misspelt one would be lost without a word.
    """

    def parts(each: Any, seen: frozenset[str] = frozenset()) -> Iterator[Arguments]:
        """Yield a schema, and all that it is composed of."""
        if isinstance(each, list):
            yield from (part for member in each for part in parts(member, seen))
        elif isinstance(each, dict):
            yield each
            yield from parts([each.get(word) for word in ("allOf", "anyOf", "oneOf", "then", "else")], seen)
            if isinstance(ref := each.get("$ref"), str) and ref not in seen:
                with suppress(Unresolvable):
                    yield from parts(resolver.lookup(ref).contents, seen | {ref})

    def unknown(schemas: list[Any], value: object, before: object, path: str) -> Iterator[str]:
        if not (found := list(parts(schemas))):
            return
        if isinstance(value, list):
            # Items may have been moved, so what any of them had before counts.
            earlier = [each for each in before if isinstance(each, dict)] if isinstance(before, list) else []
            merged = {key: each[key] for each in earlier for key in each}
            for number, item in enumerate(value):
                yield from unknown([part.get("items") for part in found], item, merged, f"{path}{number}.")
        elif isinstance(value, dict):
            named = [part["properties"] for part in found if isinstance(part.get("properties"), dict)]
            others = [part.get("additionalProperties", False) for part in found]
            is_open = any(each is not False for each in others) or any("patternProperties" in part for part in found)
            # An inner object that names no keys is free-form, while a tool that names none takes none.
            is_open = is_open or (bool(path) and not any(named))
            had = before if isinstance(before, dict) else {}
            for key, inner in value.items():
                own = [each[key] for each in named if key in each]
                if own or is_open or key in had:
                    yield from unknown(own or others, inner, had.get(key), f"{path}{key}.")
                else:
                    yield path + key

    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    return list(unknown([schema], edited, original, ""))


def check_schema(schema: Arguments) -> None:
    try:
        validators.validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        raise Refusal(f"That is not a JSON Schema: {error.message[:200]}.") from None
    if schema.get("type") != "object":
        raise Refusal('The output schema must have "type": "object".')
