"""What OpenAI's Responses API refuses of an account that stores nothing, and the shape of its answers."""

import json
import re
from itertools import pairwise, zip_longest

REASONS = re.compile(r"gpt-[5-9]|o\d")
"""Matches the names of the models that reason."""

_ID_PREFIXES = {"message": "msg", "function_call": "fc", "reasoning": "rs"}
_REQUIRED = {
    "message": {"role", "content"},
    "function_call": {"call_id", "name", "arguments"},
    "function_call_output": {"call_id", "output"},
    "reasoning": {"summary"},
}
_INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}


def kind_of(item):
    return item.get("type", "message")


def is_the_models(item):
    return item.get("role") == "assistant" or kind_of(item) in ("function_call", "reasoning")


def turns_in(items):
    return sum(is_the_models(item) and not is_the_models(before) for before, item in pairwise(items))


def faults_in(body):
    # The SDK's types are generated from OpenAI's specification.
    from openai.types.responses import FunctionToolParam, response_create_params

    known = response_create_params.ResponseCreateParamsNonStreaming.__annotations__
    yield from (f"Unknown parameter: {name}." for name in body.keys() - known.keys())
    if body.get("store") is not False or body.get("previous_response_id") or body.get("conversation"):
        yield "This account stores nothing."
    if "reasoning.encrypted_content" in body.get("include", ()) and not REASONS.match(body["model"]):
        yield "This model has no encrypted content."
    for tool in body.get("tools", ()):
        yield from (f"Unknown parameter: tools.{name}." for name in tool.keys() - FunctionToolParam.__annotations__)
        if not re.fullmatch(r"[\w-]{1,64}", tool.get("name", ""), re.ASCII):
            yield "A tool needs a valid name."
        if tool.get("strict") and not _is_strict(tool["parameters"]):
            yield f"The schema of {tool['name']} is not strict."
    for item, following in zip_longest(body["input"], body["input"][1:], fillvalue={}):
        yield from _faults_in_item(item, following)


def _faults_in_item(item, following):
    kind = kind_of(item)
    if kind not in _REQUIRED or _REQUIRED[kind] - item.keys():
        yield f"An item of the type {kind} can't be read."
    elif kind == "reasoning":
        if item.get("encrypted_content") != _sealed(item.get("id")):
            yield f"The item {item.get('id')} is not stored, and its own encrypted content did not come with it."
        if not is_the_models(following):
            yield f"The reasoning {item.get('id')} came without the item that must follow it."
    elif kind == "message" and not isinstance(item["content"], str):
        wanted = "output_text" if item["role"] == "assistant" else "input_text"
        yield from (f"{part['type']} is not {wanted}." for part in item["content"] if part["type"] != wanted)
    if item.get("id") and not item["id"].startswith(_ID_PREFIXES.get(kind, "")):
        yield f"{item['id']} is no id of a {kind}."


def _is_strict(schema):
    return schema.get("additionalProperties") is False and {*schema.get("required", ())} == {*schema["properties"]}


def answer_to(body, turn, ids):
    output = []
    if REASONS.match(body["model"]):
        item = {"type": "reasoning", "id": f"rs_{next(ids)}"}
        item["summary"] = [{"type": "summary_text", "text": turn.thinking}] if turn.thinking else []
        if "reasoning.encrypted_content" in body.get("include", ()):
            item["encrypted_content"] = _sealed(item["id"])
        output.append(item)
    if turn.text:
        content = [{"type": "output_text", "text": turn.text, "annotations": []}]
        output.append({"type": "message", "id": f"msg_{next(ids)}", "role": "assistant", "content": content})
    for name, arguments in turn.calls:
        call = {"id": f"fc_{next(ids)}", "call_id": f"call_{next(ids)}", "name": name}
        output.append({"type": "function_call", **call, "arguments": json.dumps(arguments)})
    stopped = _INCOMPLETE.get("length" if turn.cut_off else turn.stop)
    return {
        "id": f"resp_{next(ids)}",
        "object": "response",
        "created_at": 1,
        "model": body["model"],
        "status": "incomplete" if stopped else "completed",
        "incomplete_details": stopped and {"reason": stopped},
        "output": output,
        "store": False,
        "usage": {
            "input_tokens": 100,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": 20,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": 120,
        },
    }


def _sealed(item_id):
    return f"sealed-{item_id}"
