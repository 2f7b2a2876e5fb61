"""Put into words how approvals and questions ended."""

import json
from collections.abc import Sequence

from scheduler.model.tool import RESULT_LIMIT, UNKNOWN
from storage.tables import Approval


def told(settled: Sequence[Approval]) -> str:
    endings = [_told(approval) for approval in settled]
    whole = "\n\n".join(endings)
    if len(endings) == 1 or len(whole) <= RESULT_LIMIT:
        return whole
    # One long result must not push the other outcomes out of the part that the model reads first.
    return "\n\n".join([*(f"{ending:.1000}" for ending in endings), "The same in full:", whole])


def not_done(settled: Sequence[Approval]) -> list[str]:
    """List the calls that were not made, so that the reader need not rely on the agent's report for that."""
    endings = {"denied": "was denied", "expired": "was not approved in time", "failed": "failed"}
    endings |= {"cancelled": "was cancelled"}
    calls = (approval for approval in settled if approval.kind == "call" and approval.state in endings)
    return list(dict.fromkeys(f"Not done: a call of {call.tool} {endings[call.state]}." for call in calls))


def call_in_words(tool: str, arguments: str, ending: str) -> str:
    """Describe a call in prose. In a report that repeats it, call syntax would be taken for a model's failed call."""
    return f"The call of {tool} with {arguments}\n{ending}"


def _told(approval: Approval) -> str:
    who = approval.decider.name if approval.decider else "nobody"
    if approval.kind == "question":
        answer = f"{who} answered: {approval.result}" if approval.result else f"{who} leaves this to you."
        return f"{approval.arguments['question']}\n{answer if approval.state == 'answered' else 'Nobody answered.'}"
    approved = f"Approved by {who}"
    if approval.edited is not None:
        approved += f", who changed the arguments to {_json(approval.edited)}"
    ending = {
        "done": f"{approved}. Done. Result: {approval.result}",
        "failed": f"{approved}. It failed: {approval.result}",
        "unknown": f"{approved}. {UNKNOWN}",
        "denied": f"Denied by {who}, and not done. Do not try again. Reason: {approval.result or 'none given.'}",
        "expired": "Not done: nobody approved it in time.",
    }.get(approval.state, f"Not done. {approval.result}")
    return call_in_words(approval.tool, _json(approval.arguments)[:500], ending)


def _json(arguments: object) -> str:
    return json.dumps(arguments, ensure_ascii=False)
