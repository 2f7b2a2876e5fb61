"""Decide what counts as an agent's report, and how often the agent may get that wrong."""

from collections.abc import Collection
from dataclasses import dataclass

from pydantic import ValidationError

from scheduler.agent import leaks
from scheduler.agent.report import NAME, Report
from scheduler.base.errors import first_fault
from scheduler.model.outcome import Fault, RunFailed
from scheduler.model.tool import Arguments

MOST_SLIPS = 3

_LEAKED = "It holds your thinking, or a tool call written as text, which was not made. Put what you only quote in code."


@dataclass
class Ending:
    takes_prose: bool
    """A monitor's outcome must be stated: prose never steers delivery."""
    tools: Collection[str] = (NAME,)
    """These are the tools that the agent was given."""
    _slips: int = 0

    def by_call(self, arguments: Arguments) -> Report | str:
        """Return the report, or else what to tell the agent. Raise `RunFailed` once it has slipped too often."""
        return self._checked(arguments, may_quote=True)

    def by_prose(self, text: str, *, cut_off: bool) -> Report | str:
        if self.takes_prose and not cut_off:
            return self._checked({"status": "ok", "text": text}, may_quote=False)
        fault = "Your answer was cut off." if cut_off else "It states no outcome."
        return self._slip(fault, MOST_SLIPS if self.takes_prose else 1)

    def _checked(self, arguments: Arguments, *, may_quote: bool) -> Report | str:
        if isinstance(text := arguments.get("text"), str):
            arguments = arguments | {"text": leaks.without_thinking(text)}
        try:
            report = Report.model_validate(arguments)
        except ValidationError as error:
            return self._slip(first_fault(error), MOST_SLIPS)
        if leaks.shows_inner_workings(report.whole_text, self.tools, may_quote=may_quote):
            return self._slip(_LEAKED, MOST_SLIPS)
        return report

    def _slip(self, fault: str, most: int) -> str:
        self._slips += 1
        if self._slips > most:
            raise RunFailed(Fault("no report", f"The model gave no usable report in {self._slips} tries."))
        return f"That is no usable report. {fault} Call `report`."
