"""Ask the questions that the words around a timing raise: "Monday or Tuesday", "always send it on Friday"."""

from scheduler.timing.errors import Ambiguous, question
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.vocabulary import HABITS
from scheduler.timing.placement.context import Passage
from scheduler.timing.placement.task import divided

_HABITUAL = HABITS - {"repeat", "repeats"} | {"reminding"}  # "Order the repeat prescription" is done once.


def placement_question(other: Passage, chosen: list[Passage]) -> Ambiguous:
    rival = bool(other.slots) and other.clashes_with(Passage.of(chosen))
    if other.is_denied:
        return _role_question(other.typed, "when not to run", divided(chosen, f"except {other.typed}"), chosen)
    return edge_question(other.typed, [other] if rival else [*chosen, other], chosen)


def edge_question(said: str, with_it: list[Passage], without_it: list[Passage]) -> Ambiguous:
    return _role_question(said.rstrip(","), "when to run", divided(with_it), without_it)


def _role_question(said: str, role: str, as_timing: str, without_it: list[Passage]) -> Ambiguous:
    text, quoted = without_it[0].c.text, f"“{said[:30]}”"
    readings = {f"{quoted} says {role}": as_timing, f"{quoted} is part of the task": divided(without_it)}
    return question(f"Does {quoted} say {role}, or is it part of the task?", text, 0, len(text), readings)


def once_or_always(timing: list[Passage]) -> Ambiguous:
    text = timing[0].c.text
    options = {"Every time": f"always {divided(timing)}", "Only once": divided(timing)}
    return question("Is that once, or every time?", text, 0, len(text), options)


def check_no_alternative(timing: list[Passage], passages: list[Passage]) -> None:
    c = timing[0].c
    for left in passages:
        if left.after.word != "or":
            continue
        item, joint = left.items[-1], left.last
        right = next((other for other in passages if other.first == joint + 1), None)
        if not (left in timing or right in timing) or not isinstance(item.part, parts.Times | parts.Dates):
            continue
        if right and type(right.items[0].part) is type(item.part):
            last = right.items[0].last
        elif isinstance(item.part, parts.Times) and c.tokens[joint + 1].number is not None:
            last = joint + 2
        else:
            continue
        leads = ("every", "on", "at")
        lead = c.words[item.first] if c.words[item.first] in leads and c.words[joint + 1] not in leads else ""
        one, other = c.typed(item.first, joint), f"{lead} {c.typed(joint + 1, last)}".strip()
        if c.words[last - 1] in ("am", "pm") and c.tokens[joint - 1].in_digits:  # "At 8 or 9pm"
            one += c.words[last - 1]
        options = {text[0].upper() + text[1:]: text for text in (one, other)}
        raise question("Which of the two is it?", c.text, c.tokens[item.first].start, c.tokens[last - 1].end, options)


def check_no_habit(timing: list[Passage]) -> None:
    """A single time is in doubt where the task speaks of a habit."""
    whole = Passage.of(timing)
    c = whole.c
    if not whole.may_be_habit:
        return
    said = {word for passage in timing for word in c.words[passage.first : passage.last]}
    if not _HABITUAL.isdisjoint(c.words) and said.isdisjoint(HABITS | {"once"}):
        raise once_or_always(timing)
