"""What the tasks of one run share."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from chat.durable import Scope
from chat.planning.brief import Brief
from chat.protocol import Shape
from chat.protocol.tasks import CheckResult, Hash, Task, TaskCheck, TaskPlan, TaskStep
from chat.runs.modes import Job
from chat.tools.finding import tool_search
from chat.tools.tool import Tool
from experts.tasks.opening import Opened
from experts.tasks.plans import FIX
from experts.tasks.project.bench import Bench
from experts.tasks.project.dependencies import Dependencies, Equipped
from experts.tasks.project.git import Repository, off_loop
from experts.tasks.project.parts import Layout
from experts.tasks.project.places import work_folder
from experts.tasks.project.trees import Tree
from experts.tasks.states import States

# Described in every request. Any other tool is found by search.
AT_HAND = ("read_file", "write_file", "edit_file", "list_files", "search_files", "shell")


def for_coding(tool: Tool) -> Tool:
    core = tool.name in AT_HAND or tool is tool_search
    return tool if tool.core == core else replace(tool, core=core)


class Ended(Shape):
    """`head` is the commit with all the work once this task had ended, as the `position`th."""

    step: TaskStep
    head: Hash
    position: int


class Assignment:
    def __init__(self, job: Job, states: States, repository: Repository, opened: Opened) -> None:
        self.job, self.states, self.repository = job, states, repository
        self.project, self.settings, self.head = (
            opened.project,
            opened.settings,
            opened.project.start,
        )
        self.brief = Brief(job)
        self.brief.goal = opened.request
        self.tools = [for_coding(tool) for tool in job.agent.tools]
        self.plan = opened.plan or TaskPlan(tasks=[])
        self.ended: dict[str, TaskStep] = {}
        # One task ends at a time, so that the commits form one line.
        self.ending = asyncio.Lock()
        self.benches: dict[str, Bench] = {}
        self.layout_at = lru_cache(8)(partial(Layout.at, repository))
        self.folder, self.installs = work_folder(job.run.pk), job.scope / "install"
        self.dependencies = Dependencies(
            repository, self.folder / "dependencies", self.tell_installed, self.show_installing
        )

    def place_of(self, task: Task) -> Scope:
        return self.job.scope / "task" / task.id

    def tree(self, name: str) -> Tree:
        return Tree(self.repository, self.folder / name / "files")

    def bench_folder(self, task: Task) -> Path:
        return self.folder / f"task-{task.id}"

    def bench(self, task: Task, scope: Scope, start: str) -> Bench:
        """A task that waits for a person is started again and again, and keeps its bench."""
        if scope.path not in self.benches:
            self.benches[scope.path] = Bench(self.tree(self.bench_folder(task).name), scope, start)
        return self.benches[scope.path]

    async def layout(self, commit: str) -> Layout:
        return await off_loop(self.layout_at, commit)

    async def equip(self, tree: Tree, commit: str, folder: str = "") -> Equipped:
        parts = (await self.layout(commit)).parts
        return await self.dependencies.equip(self.job.agent.workspace, tree, commit, parts, folder)

    def show_installing(self, check: CheckResult) -> None:
        self.installs.emit(TaskCheck(task="", check=check))

    async def tell_installed(self, key: str, check: CheckResult) -> None:
        await self.installs.announce(key, TaskCheck(task="", check=check))

    async def adopt(self, scope: Scope, plan: TaskPlan) -> None:
        self.plan = plan
        if not scope.finished:
            await scope.record(events=[(scope.path, plan)])

    def recall(self, tasks: Sequence[Task]) -> None:
        """Those that have ended are read first, so that a replay knows them in any order."""
        places = (self.place_of(task) for task in tasks if task.id not in self.ended)
        found = [ended for place in places if place.finished and (ended := place.recall(Ended))]
        for ended in sorted(found, key=lambda ended: ended.position):
            self.ended[ended.step.task], self.head = ended.step, ended.head

    async def end(self, task: Task, step: TaskStep) -> None:
        """The caller holds `ending`. The task's commit counts from this record on."""
        head = self.head if step.reused else step.commit or self.head
        ended, place = Ended(step=step, head=head, position=len(self.ended)), self.place_of(task)
        await place.record(ended, [(place.path, step)])
        self.ended[task.id], self.head = step, head

    @property
    def failures(self) -> list[TaskStep]:
        """Whether a fix has failed is for the checks after it to say."""
        planned = (step for step in self.ended.values() if not step.task.startswith(FIX))
        return [step for step in planned if step.status == "failed"]
