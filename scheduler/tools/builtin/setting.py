"""A built-in tool is given this, to know about the run that it serves."""

from dataclasses import dataclass

from scheduler.config.files import Agent
from scheduler.core.access import Actor
from scheduler.runs.attempt import Attempt


@dataclass(frozen=True)
class Setting:
    attempt: Attempt
    owner: Actor
    agent: Agent
