"""The life of each task: work, checks and fixes on a bench of its own, then one commit or none."""

import itertools
import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from django.utils.translation import gettext_lazy as _

from chat.durable import Scope
from chat.durable.graph import run_graph
from chat.engine.quoting import tagged
from chat.errors import explain
from chat.planning import phases
from chat.planning.brief import share
from chat.planning.rollback import roll_back
from chat.protocol import Error, Shape
from chat.protocol.tasks import Hash, Task, TaskStatus, TaskStep, Verification
from chat.tools.tool import ToolError
from experts.tasks.assignment import Assignment, Ended
from experts.tasks.attempts import Attempt, attempt, commit_message, to_fix
from experts.tasks.checks.verifying import Round, checks_for_task, is_blocking
from experts.tasks.merging import Conflict, overwritten, rebase
from experts.tasks.plans import CARRIED_OUT, FIX, WRITING, graph_of
from experts.tasks.project.bench import Bench
from experts.tasks.project.git import off_loop, threads
from experts.tasks.project.limits import MOST_LISTED
from experts.tasks.project.places import discard
from experts.tasks.prompts import task_prompt

logger = logging.getLogger(__name__)

REASONS = phases.REASONS | {
    "not_chosen": _("It was not chosen for this run."),
    "stopped": _("Another task failed, and this mode stops on an error."),
    "unfinished": _("The agent ran out of steps before it had changed anything."),
    "checks_failed": _("Its changes did not pass these checks:"),
    "conflict": _("It would have overwritten another task's changes in:"),
}


class Start(Shape):
    commit: Hash


async def run_tasks(
    work: Assignment, tasks: Sequence[Task], chosen: Collection[str] | None = None
) -> None:
    """Those that are not among `chosen` are skipped."""
    by_id = {task.id: task for task in tasks}
    work.recall(tasks)

    async def node(name: str) -> None:
        if name not in work.ended:
            await Life(work, by_id[name]).live(chosen is None or name in chosen)

    await run_graph(graph_of(tasks), node, work.settings.concurrency)


@dataclass
class Life:
    """`failed` is the verification that the task was made to fix. `number` counts its attempts."""

    work: Assignment
    task: Task
    failed: Verification | None = None
    number: int = 0
    conflicts: list[Conflict] = field(default_factory=list)

    @property
    def place(self) -> Scope:
        return self.work.place_of(self.task)

    async def live(self, is_chosen: bool = True) -> None:
        self.place.recall(Ended)  # a pause takes effect here
        if not (self.place / "try-1").finished and (reason := self.reason_to_skip(is_chosen)):
            return await self.give_up(reason, status="skipped")
        try:
            # Each conflict means that another task has ended, so this ends too.
            for turn in itertools.count(1):
                if not (conflict := await self.try_once(self.place / f"try-{turn}")):
                    break
                self.conflicts.append(conflict)
                await self.roll_back(f"try-{turn}/undone")
        except (OSError, ToolError):
            logger.exception(
                "The files of %s in run %s failed", self.place.path, self.work.job.run.pk
            )
            await self.give_up("workspace_failed")
        threads.submit(discard, self.work.bench_folder(self.task))  # the next task need not wait
        return None

    def reason_to_skip(self, is_chosen: bool) -> str:
        work = self.work
        if not is_chosen:
            return "not_chosen"
        if any(work.ended[name].status not in CARRIED_OUT for name in self.task.depends_on):
            return "dependency_failed"
        return "stopped" if work.failures and work.settings.on_error == "stop" else ""

    async def try_once(self, scope: Scope) -> Conflict | None:
        """From the newest commit to the task's end, unless another task gets in its way."""
        if (start := scope.recall(Start)) is None:
            step = self.step("redoing" if self.conflicts else "running", self.number + 1)
            await scope.record(start := Start(commit=self.work.head), [(scope.path, step)])
        bench = self.work.bench(self.task, scope, start.commit)
        briefing = await self.briefing()
        material = to_fix(self.work, self.failed) if self.failed else [task_prompt("work")]
        for fixes in itertools.count():
            self.number += 1
            place = self.place / f"work-{self.number}"
            go = partial(attempt, self.work, self.task, place, bench, [*briefing, *material])
            if (done := await place.step(Attempt, go)).error:
                await self.give_up(done.error, text=done.text)
                return None
            if (checked := await self.check(bench, done)) is None or checked.verdict != "failed":
                break
            if fixes >= self.work.settings.most_fixes:
                names = [check.name for check in checked.checks if is_blocking(check)]
                await self.give_up("checks_failed", names, text=done.text)
                return None
            await self.tell("fixing", self.number + 1)
            material = to_fix(self.work, checked)
        return (scope / "conflict").recall(Conflict) or await self.land(scope, start, done)

    async def briefing(self) -> list[str]:
        if not self.conflicts:
            return []
        start, head, paths = (last := self.conflicts[-1]).start, last.head, last.paths
        theirs = await off_loop(self.work.repository.diff, start, head, paths)
        return [tagged("their_changes", theirs, share(self.work.job.agent)), task_prompt("redo")]

    async def check(self, bench: Bench, done: Attempt) -> Verification | None:
        """A fix is followed by all the checks anyway."""
        paths = [file.path for file in done.files if file.change != "deleted"]
        if not (done.commit and paths) or self.task.id.startswith(FIX):
            return None
        scope = self.place / f"checks-{self.number}"
        if checked := scope.recall(Verification):
            return checked
        if not (checks := await checks_for_task(self.work, self.task, done.commit, paths)):
            return None
        await self.tell("checking", self.number)
        await bench.open()
        bench.is_true = False  # what the checks write is no part of the work
        checking = Round(self.work, scope, self.task.id, bench.tree, done.commit, paths)
        return await scope.step(Verification, partial(checking.run, checks))

    async def land(self, scope: Scope, start: Start, done: Attempt) -> Conflict | None:
        work, commit = self.work, done.commit
        if commit and self.conflicts:
            lost = await off_loop(overwritten, work.repository, self.conflicts, commit)
            if lost:
                await self.give_up("conflict", lost, text=done.text)
                return None
        async with work.ending:
            if commit:
                message = commit_message(self.task)
                landed = await off_loop(
                    rebase, work.repository, commit, start.commit, work.head, message
                )
                if isinstance(landed, Conflict):
                    await (scope / "conflict").record(landed)
                    return landed
                commit = landed
            result = {"text": done.text, "truncated": done.truncated, "commit": commit}
            is_idle = not commit and self.task.type in WRITING
            step = self.step("unchanged" if is_idle else "succeeded", self.number)
            await work.end(
                self.task, step.model_copy(update=result | {"files": done.files[:MOST_LISTED]})
            )
        return None

    async def give_up(
        self, code: str, names: Sequence[str] = (), text: str = "", status: TaskStatus = "failed"
    ) -> None:
        message = f"{REASONS.get(code) or explain(code)} {', '.join(names[:20])}".strip()
        if status == "failed":
            await self.roll_back("undone")
        found = {"error": Error(code=code, message=message), "text": text}
        async with self.work.ending:
            await self.work.end(self.task, self.step(status, self.number).model_copy(update=found))

    async def roll_back(self, key: str) -> None:
        """What its tools wrote outside the project, as in tables."""
        run = self.work.job.run
        await roll_back(self.place / key, run.owner_id, [run.pk], self.place.path)

    def step(self, status: TaskStatus, number: int) -> TaskStep:
        return TaskStep(task=self.task.id, status=status, attempt=number)

    async def tell(self, status: TaskStatus, number: int) -> None:
        if not (mark := self.place / f"{status}-{number}").finished:
            await mark.record(events=[(mark.path, self.step(status, number))])
