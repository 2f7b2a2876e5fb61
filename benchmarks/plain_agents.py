"""An agent run's conversation through pydantic-ai alone: the same prompts, tools and model, and nothing stored."""

import asyncio
import gc
import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from pydantic_ai import Agent, Tool, ToolOutput
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelRequest, ToolReturnPart, UserPromptPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from scheduler.agent.evidence import Verdict
from scheduler.agent.report import Report
from scheduler.providers.apis import connect
from scheduler.providers.models import Endpoint

Conversation = Callable[[], Awaitable[None]]


class Opening(NamedTuple):
    """The first request of a conversation, as duly sent it."""

    instructions: str
    prompts: list[str]
    tools: list[dict[str, Any]]

    @staticmethod
    def of(body: dict[str, Any]) -> "Opening":
        instructions, *prompts = (message["content"] for message in body["messages"])
        return Opening(instructions, prompts, [tool["function"] for tool in body["tools"]])


class Script(NamedTuple):
    job: Opening
    page: str
    """What the tool returns. Here nothing is fetched."""
    check: Opening


def cpu_seconds(
    way: Callable[[Model, Script], Conversation], endpoint: Endpoint, script: Script, warm_up: int, count: int
) -> float:
    async def measure() -> float:
        # The connection and the garbage collector are set up as duly's are, so that neither passes for a saving.
        apis = connect(endpoint)
        converse = way(apis.models[0], script)
        gc.set_threshold(10_000)
        for some in (warm_up, count):
            gc.freeze()
            before = time.process_time()
            async with asyncio.TaskGroup() as tasks:
                for _ in range(some):
                    tasks.create_task(converse())
                    # A thousand connections in one instant overflow the stand-in's queue. duly's are spread out too.
                    await asyncio.sleep(0.005)
        spent = time.process_time() - before
        await apis.close()
        return spent

    return asyncio.run(measure())


def with_agents(model: Model, script: Script) -> Conversation:
    """As its documentation has people use it. The agents are made once."""

    async def fetch(**_: object) -> str:
        return script.page

    offered = (tool for tool in script.job.tools if tool["name"] != "report")
    tools = [Tool.from_schema(fetch, tool["name"], tool["description"], tool["parameters"]) for tool in offered]
    job = Agent(model, instructions=script.job.instructions, tools=tools, output_type=ToolOutput(Report, name="report"))
    check = Agent(model, instructions=script.check.instructions, output_type=ToolOutput(Verdict, name="verdict"))

    async def converse() -> None:
        await job.run("\n\n".join(script.job.prompts))
        await check.run("\n\n".join(script.check.prompts))

    return converse


def with_requests(model: Model, script: Script) -> Conversation:
    """Three bare requests. This is the part of the library that duly uses, as it has a loop of its own."""

    async def ask(opening: Opening, *later: ModelMessage) -> Any:
        first = ModelRequest([UserPromptPart(prompt) for prompt in opening.prompts], instructions=opening.instructions)
        tools = [
            ToolDefinition(
                name=tool["name"],
                description=tool["description"],
                parameters_json_schema=tool["parameters"],
                strict=False,
            )
            for tool in opening.tools
        ]
        parameters = ModelRequestParameters(function_tools=tools)
        return await model_request(model, [first, *later], model_request_parameters=parameters)

    async def converse() -> None:
        response = await ask(script.job)
        result = ToolReturnPart("fetch", script.page, response.tool_calls[0].tool_call_id)
        await ask(script.job, response, ModelRequest([result], instructions=script.job.instructions))
        await ask(script.check)

    return converse
