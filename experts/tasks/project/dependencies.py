"""Installs a project's dependencies in the sandbox, once for each version of its manifests."""

import asyncio
import hashlib
import shlex
import sysconfig
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _

from chat.protocol.tasks import CheckResult
from chat.tools.sandbox.layout import search_path
from chat.tools.workspace import INSIDE, Mount, Workspace
from experts.tasks.checks.check import in_folder
from experts.tasks.checks.commands import Listener, run_command
from experts.tasks.project.git import Repository, off_loop
from experts.tasks.project.manifests import NODE_FILES, PYTHON_FILES, Manifests
from experts.tasks.project.parts import Part
from experts.tasks.project.trees import Tree

SECONDS = 900
CHECKERS = ("mypy", "pytest", "ruff")
PROGRAMS = {".venv": "bin", "node_modules": ".bin"}
# Vite, tsc and others fail if they cannot write here.
NODE_CACHES = (".cache", ".tmp", ".vite", ".vite-temp")


class Install(NamedTuple):
    """`command` fills `made` in `folder`."""

    tool: str
    folder: str
    made: str
    digest: str
    command: str

    @property
    def path(self) -> str:
        return self.folder + self.made

    @property
    def key(self) -> str:
        where = hashlib.sha256(self.folder.encode()).hexdigest()[:8]
        return f"{self.made.strip('.')}-{where}-{self.digest}"

    @property
    def caches(self) -> tuple[str, ...]:
        return NODE_CACHES if self.made == "node_modules" else ()


def missing_checkers() -> list[str]:
    return [name for name in CHECKERS if not find_spec(name)]


def install_of(part: Part) -> Install | None:
    manifests = part.manifests
    if part.language == "node":
        command = "npm install --no-audit --no-fund --no-update-notifier"
        npm = Install("npm", part.folder, "node_modules", manifests.digest(NODE_FILES), command)
        has_packages = manifests.node_packages or manifests.is_workspace
        return npm if part.is_installed and has_packages else None
    checkers = missing_checkers() if part.is_checked and settings.TASK_NETWORK else []
    if not (arguments := [*manifests.pip_arguments, *checkers]):
        return None
    # After its own packages it finds AgentKit's, for the checkers that it does not name.
    ours = shlex.quote(sysconfig.get_path("purelib"))
    command = (
        "python -m venv .venv && .venv/bin/pip install --no-input --disable-pip-version-check"
        f" {shlex.join(arguments)}"
        f" && echo {ours} > $(echo .venv/lib/python*)/site-packages/agentkit.pth"
    )
    return Install("pip", part.folder, ".venv", manifests.digest(PYTHON_FILES), command)


class Equipped(NamedTuple):
    """`lacking` are the manifests that were not installed. `failed` are installs that broke."""

    workspace: Workspace
    lacking: list[Manifests]
    failed: list[CheckResult]


@dataclass
class Dependencies:
    repository: Repository
    folder: Path
    tell: Callable[[str, CheckResult], Awaitable[None]]
    listener: Listener
    installing: asyncio.Lock = field(default_factory=asyncio.Lock)
    tried: dict[Install, Path | None] = field(default_factory=dict)
    failures: dict[Install, CheckResult] = field(default_factory=dict)

    async def equip(
        self, workspace: Workspace, tree: Tree, commit: str, parts: Sequence[Part], folder: str
    ) -> Equipped:
        """The workspace on that tree, for commands in `folder`, with the packages read-only."""
        mounts, programs, lacking, failed = [*workspace.mounts], [], [], []
        # The folder's own programs first, then those around it, then those inside it.
        for part in sorted(
            parts, key=lambda p: -len(p.folder) if folder.startswith(p.folder) else 1
        ):
            if not (install := install_of(part)):
                continue
            async with self.installing:
                if install not in self.tried:
                    self.tried[install] = await self.install(install, commit)
            failed += [self.failures[install]] if install in self.failures else []
            if not (source := self.tried[install]):
                lacking.append(part.manifests)
                continue
            await off_loop(tree.make_room_for, install.path)
            mounts.append(Mount(source, target := f"{INSIDE}/{install.path}"))
            for name in install.caches:
                mounts.append(Mount(tree.caches / install.key / name, f"{target}/{name}", True))
            if folder.startswith(part.folder) or part.folder.startswith(folder):
                programs.append(f"{target}/{PROGRAMS[install.made]}")
        path, modules = ":".join([*programs, search_path()]), f"{INSIDE}/{folder}src"
        env = {**workspace.env, "PATH": path, "PYTHONPATH": modules, "CI": "true"}
        return Equipped(
            replace(workspace, root=tree.folder, mounts=mounts, env=env), lacking, failed
        )

    async def install(self, install: Install, commit: str) -> Path | None:
        tree = Tree(self.repository, self.folder / install.key)
        if not (done := self.folder / f"{install.key}.done").exists():
            result = await self.attempt(install, tree, commit)
            await self.tell(f"{install.key}-{result.result}", result)
            if result.result == "failed":
                self.failures[install] = result
            if result.result != "passed":
                return None
            done.touch()
        # A package's script could leave a link there, and the mount would follow it to the host.
        made = tree.folder.resolve() / install.path
        if not made.is_dir() or made.resolve() != made:
            return None
        for name in install.caches:
            tree.make_room_for(f"{install.path}/{name}")
        return made

    async def attempt(self, install: Install, tree: Tree, commit: str) -> CheckResult:
        name = f"{install.folder} {install.tool} install".strip()
        command = in_folder(install.folder, install.command)
        asked = CheckResult(name=name, command=command, result="unverified", severity="warning")
        if not settings.TASK_NETWORK:
            why = _("Not installed: an admin has not allowed the network for this.")
            return asked.model_copy(update={"message": f"{why} (AGENTKIT_TASK_NETWORK)"})
        await off_loop(tree.check_out, commit)
        workspace = Workspace(tree.folder, env=settings.TASK_INSTALL_ENV)
        return (await run_command(asked, workspace, self.listener, SECONDS, network=True)).check
