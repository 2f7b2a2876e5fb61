"""This machine's copy of a repository. Only duly's own git, outside any box, talks to the origin."""

import asyncio
import hashlib
import os
import re
import shutil
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from subprocess import PIPE
from urllib.parse import urlsplit

from filelock import AsyncFileLock

from scheduler.base.child_process import dying_with_duly, plain_environment
from scheduler.config.files import Repository
from scheduler.core.installation import Installation
from scheduler.model.tool import OutcomeUnknown, ToolError

_OUTPUT_KEPT = 2**16
_TIP = "refs/heads/tip"
_SETTINGS = {"gc.autoDetach": "false", "maintenance.autoDetach": "false", "core.hooksPath": "/dev/null"}
# From a shallow origin, git would otherwise leave the old commit in place, and call that a success.
_FETCHING = ("--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow")
_AUTHOR = {"user.name": "duly", "user.email": "duly@localhost", "commit.gpgSign": "false"}
_GIVE_TOKEN = '!give() { echo "username=$DULY_GIT_USER"; echo "password=$DULY_GIT_TOKEN"; }; give'
_USER_IN_A_URL = re.compile(r"(?<=://)[^/\s]+@")
"""Some forges take a token there."""


class GitFailed(ToolError):
    pass


async def _read(pipe: asyncio.StreamReader | None) -> bytes:
    """Git passes on whatever the origin says, so only the beginning is kept."""
    kept = b""
    while pipe and (data := await pipe.read(_OUTPUT_KEPT)):
        kept += data[: _OUTPUT_KEPT - len(kept)]
    return kept


async def _give(process: asyncio.subprocess.Process, text: str) -> None:
    assert process.stdin
    with closing(process.stdin), suppress(ConnectionError):
        process.stdin.write(text.encode())
        await process.stdin.drain()


class Mirror:
    def __init__(self, duly: Installation, repository: Repository) -> None:
        self._duly, self._repository = duly, repository
        # One branch a mirror, since a box can read all of its objects.
        name = hashlib.sha256(f"{repository.url} {repository.branch}".encode()).hexdigest()[:16]
        self._folder = duly.settings.home / "mirrors" / name
        self.objects = self._folder / "objects"

    async def update(self) -> str:
        """Fetch the branch, and give its commit."""
        async with self._locked():
            return await self._fetch()

    async def ensure(self, commit: str) -> None:
        """The run may have begun on another machine."""
        async with self._locked():
            await self._ensure(commit)

    async def shallow(self) -> str:
        with suppress(FileNotFoundError):
            return await asyncio.to_thread((self._folder / "shallow").read_text)
        return ""

    async def push(self, base: str, patch: str, message: str, branch: str) -> str:
        """Make a commit of the patch, with no checkout, and give it to the origin as a new branch."""
        scratch = self._folder / "pushing"
        # Its objects stay out of the mirror, where other runs would see them.
        apart = {
            "GIT_INDEX_FILE": str(scratch / "index"),
            "GIT_OBJECT_DIRECTORY": str(scratch),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(self.objects),
        }
        async with self._locked():
            await self._ensure(base)
            await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
            await asyncio.to_thread(scratch.mkdir)
            try:
                await self._git("read-tree", base, **apart)
                # A small binary patch can claim to hold a huge file.
                await self._git(
                    "apply", "--cached", "--whitespace=nowarn", given=patch, GIT_ALLOC_LIMIT="256m", **apart
                )
                tree = await self._git("write-tree", **apart)
                commit = await self._git("commit-tree", tree, "-p", base, given=f"{message.strip()}\n", **apart)
                await self._send(commit, f"refs/heads/{branch}", apart)
            finally:
                await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
        return commit

    async def _send(self, commit: str, ref: str, apart: dict[str, str]) -> None:
        url = self._repository.url
        if await self._git("ls-remote", "--", url, ref):
            raise GitFailed(
                f"The branch {ref.removeprefix('refs/heads/')} exists already, and duly pushes only to new ones. "
                "An earlier run has probably pushed these same changes."
            )
        try:
            # With nothing after the colon, the origin refuses if the branch has come to exist.
            await self._git("push", "--quiet", f"--force-with-lease={ref}:", "--", url, f"{commit}:{ref}", **apart)
        except GitFailed as failure:
            # The connection may have broken after the origin took it.
            try:
                has_landed = (await self._git("ls-remote", "--", url, ref)).startswith(commit)
            except GitFailed:
                raise OutcomeUnknown(str(failure)) from None
            if not has_landed:
                raise

    async def _ensure(self, commit: str) -> None:
        with suppress(GitFailed):
            await self._git("cat-file", "-e", commit)
            return
        await self._fetch()
        await self._git("cat-file", "commit", commit)

    async def _fetch(self) -> str:
        if not await asyncio.to_thread((self._folder / "objects").is_dir):
            await self._git("init", "--quiet", "--bare", "--template=")
        # Left by a fetch that was killed. No other is running, as this one holds the lock.
        for name in (_TIP, "shallow"):
            await asyncio.to_thread((self._folder / f"{name}.lock").unlink, missing_ok=True)
        branch = self._repository.branch
        # By a bare name, git would prefer a tag.
        ref = branch if branch == "HEAD" or branch.startswith("refs/") else f"refs/heads/{branch}"
        try:
            await self._git("fetch", *_FETCHING, "--", self._repository.url, f"+{ref}:{_TIP}")
        except GitFailed as failure:
            if "couldn't find remote ref" not in str(failure):
                raise
            lack = "is empty, or has no default branch" if ref == "HEAD" else f"has no branch {branch}"
            raise GitFailed(f"Its origin {lack}. Check its url and branch in config.toml.") from None
        return await self._git("rev-parse", f"{_TIP}^{{commit}}")

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        await asyncio.to_thread(self._folder.parent.mkdir, mode=0o700, exist_ok=True)
        async with AsyncFileLock(f"{self._folder}.lock"):
            yield

    async def _git(self, *arguments: str, given: str = "", **variables: str) -> str:
        settings, secrets = self._access()
        options = [word for setting in settings for word in ("-c", setting)]
        env = {**plain_environment(), "GIT_DIR": str(self._folder), "GIT_TERMINAL_PROMPT": "0", **secrets, **variables}
        with dying_with_duly(["git", *options, *arguments]) as argv:
            process = await asyncio.create_subprocess_exec(
                *argv,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                env=env,
                cwd=self._duly.settings.home,
                start_new_session=True,
            )
            try:
                out, said, _ = await asyncio.gather(_read(process.stdout), _read(process.stderr), _give(process, given))
                await process.wait()
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
        if process.returncode:
            words = _USER_IN_A_URL.sub("", " ".join(said.decode(errors="replace").split()))
            raise GitFailed(self._duly.mask(f"git says: {words}")[:500])
        return out.decode(errors="replace").strip()

    def _access(self) -> tuple[list[str], dict[str, str]]:
        """Return git's settings and variables.

        The token is on no command line, and is offered to the origin's host alone.
        """
        settings = [f"{name}={value}" for name, value in (_SETTINGS | _AUTHOR).items()]
        if not (variable := self._repository.token_variable):
            return settings, {}
        if not (token := self._duly.settings.variables.get(variable)):
            raise GitFailed(f"Its token_variable {variable} is not set.")
        self._duly.mask.add([token])
        origin = urlsplit(self._repository.url)
        site = f"{origin.scheme}://{origin.netloc.rpartition('@')[2]}"
        settings += ["credential.helper=", f"credential.{site}.helper={_GIVE_TOKEN}"]
        return settings, {"DULY_GIT_USER": origin.username or "x-access-token", "DULY_GIT_TOKEN": token}
