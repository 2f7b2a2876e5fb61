"""Start one agent's program in a box, with what its settings give it and no more."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from scheduler.base.errors import Refusal
from scheduler.coding import bubblewrap, egress_proxy
from scheduler.coding.box import Box, open_box
from scheduler.coding.checkouts import Checkout
from scheduler.coding.presets import hosts_of, ready_for
from scheduler.config.files import Agent, filled
from scheduler.core.installation import Installation
from scheduler.model.outcome import Fault
from storage.backends.sqlite import SqliteFile

CONTEXT = "/context"


class CannotRun(Refusal):
    """This agent has no program or no account that can run, but another may."""


@dataclass(frozen=True)
class Launch:
    duly: Installation
    name: str
    checkouts: Sequence[Checkout]
    context: Mapping[str, str]

    @property
    def agent(self) -> Agent:
        return self.duly.config.agent(self.name)

    @property
    def folder(self) -> str:
        return self.checkouts[0].folder if len(self.checkouts) == 1 else bubblewrap.WORK

    @asynccontextmanager
    async def started(
        self, tools: egress_proxy.Handler, on_fault: Callable[[Fault], None], on_refusal: Callable[[str], None]
    ) -> AsyncIterator[tuple[Box, list[str]]]:
        """Yield the box, and the command in it that leads to `tools`.

        `on_refusal` hears of each host that is refused.
        """
        agent, hosts = self.agent, hosts_of(self.agent)
        own_env, forwarded = self._own_env(), egress_proxy.on_loopback(hosts)
        view = await asyncio.to_thread(self._view)
        async with AsyncExitStack() as closing:
            box = await closing.enter_async_context(open_box(view, [*forwarded, 0, 0], agent.max_output_mb, on_fault))
            *straight, proxy, to_tools = box.listeners
            for listener, host in zip(straight, forwarded.values(), strict=True):
                await closing.enter_async_context(egress_proxy.accepting(listener, egress_proxy.straight_to(host)))
            await closing.enter_async_context(egress_proxy.accepting(proxy, egress_proxy.proxy_to(hosts, on_refusal)))
            await closing.enter_async_context(egress_proxy.accepting(to_tools, tools, long_lines=True))
            box.start(
                command=[f"{bubblewrap.PROGRAMS}/{Path(agent.acp[0]).name}", *agent.acp[1:]],
                env=_plain_env(proxy.getsockname()[1]) | own_env,
                folder=self.folder,
                max_memory_mb=agent.max_memory_mb,
                max_processes=agent.max_processes,
                files=self._files(),
                checkouts=[checkout.as_order() for checkout in self.checkouts],
            )
            yield box, [*bubblewrap.INSIDE, "relay", str(to_tools.getsockname()[1])]

    def _files(self) -> dict[str, str]:
        settings = {f"{bubblewrap.HOME}/{name}": text for name, text in ready_for(self.agent).files.items()}
        return bubblewrap.FILES | settings | {f"{CONTEXT}/{name}": text for name, text in self.context.items()}

    def _own_env(self) -> dict[str, str]:
        agent, ready = self.agent, ready_for(self.agent)
        try:
            given = {name: filled(value, self.duly.settings.variables) for name, value in agent.env.items()}
        except KeyError as unset:
            raise CannotRun(f"{self.name} has no account, as the variable {unset.args[0]} is not set.") from None
        if ready.accounts and not hosts_of(agent):
            raise CannotRun(f"{self.name} has no account: give it {' or '.join(ready.accounts)} in its env.")
        self.duly.mask.add_named(given)
        return ready.env | given

    def _view(self) -> bubblewrap.BoxView:
        agent, home, store = self.agent, self.duly.settings.home.resolve(), self.duly.db.store
        own_folders = [home, store.path.resolve().parent] if isinstance(store, SqliteFile) else [home]
        if not (program := shutil.which(self._path(agent.acp[0]) if "/" in agent.acp[0] else agent.acp[0])):
            raise CannotRun(f"{self.name} can't start, as its program {agent.acp[0]} is not installed.")
        others = filter(None, map(shutil.which, ready_for(agent).programs))
        programs = {Path(each).name: Path(each).resolve() for each in (*others, program)}
        readable = list(map(self._path, agent.readable))
        for path in readable:
            if not path.exists():
                raise Refusal(f"The agent {self.name} is to read {path}, which does not exist. Check config.toml.")
            if _is_dulys(path.resolve(), home, own_folders):
                raise Refusal(f"The agent {self.name} may not read {path}, which lies among duly's own files.")
        return bubblewrap.BoxView(
            shown=[*map(_with_its_packages, programs.values()), *readable],
            placed={checkout.objects: checkout.mirror.objects for checkout in self.checkouts},
            programs=programs,
            hidden=own_folders,
            megabytes=agent.max_disk_mb,
        )

    def _path(self, written: str) -> Path:
        return self.duly.settings.home / Path(written).expanduser()


def _is_dulys(path: Path, home: Path, own_folders: Sequence[Path]) -> bool:
    is_beside = path.is_file() and path.parent in own_folders
    return is_beside or path.is_relative_to(home / "mirrors")


def _with_its_packages(program: Path) -> Path:
    """A program from npm needs the packages that were installed beside it."""
    return next((folder for folder in reversed(program.parents) if folder.name == "node_modules"), program)


def _plain_env(proxy_port: int) -> dict[str, str]:
    proxy = f"http://127.0.0.1:{proxy_port}"
    network = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "localhost,127.0.0.1"}
    return {
        "PATH": f"{bubblewrap.PROGRAMS}:/usr/local/bin:/usr/bin:/bin",
        "HOME": bubblewrap.HOME,
        "USER": "agent",
        "LANG": "C.UTF-8",
        **network,
        **{name.upper(): value for name, value in network.items()},
    }
