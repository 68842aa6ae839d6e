"""Runs the checks on a commit: those for what one task changed, or all of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from chat.durable import Scope
from chat.protocol.tasks import CheckResult, Task, TaskCheck, Verdict, Verification
from experts.tasks.assignment import Assignment
from experts.tasks.checks.check import Check
from experts.tasks.checks.commands import COUNTED, Listener, Ran, run_command
from experts.tasks.checks.finding import checks_in
from experts.tasks.checks.flags import SOURCE, flags_between
from experts.tasks.project.git import off_loop
from experts.tasks.project.manifests import Manifests
from experts.tasks.project.trees import Tree

WEIGHTS = {"critical": 3, "error": 2, "warning": 2}
# A line that names a place in a file, as in `a.py:3:`, `3:7` or `a.ts(3,7)`.
PLACE = re.compile(r":\d+:|\d:\d|\(\d+,\d+\)")
# mypy, at a file that it cannot parse.
GAVE_UP = "errors prevented further checking"
ASSERTED = re.compile(r"\bAssertionError\b|^E +assert\b", re.MULTILINE)
MISSING = re.compile(r"(?:No module named|Cannot find (?:module|package)) '([\w@-]+)")


async def checks_for(work: Assignment, commit: str) -> list[Check]:
    """The checks that the project came with hold, whatever the agent has done to their settings."""
    if work.settings.checks is not None:
        return [Check.given(each) for each in work.settings.checks]
    found = [
        check
        for each in (work.project.base, commit)
        for check in checks_in(await work.layout(each))
    ]
    first = {check.name: check for check in reversed(found)}
    return [first[name] for name in dict.fromkeys(check.name for check in found)]


async def checks_for_task(
    work: Assignment, task: Task, commit: str, paths: Sequence[str]
) -> list[Check]:
    """`paths` are the files that the task added or changed."""
    if work.settings.checks is None and not any(map(SOURCE.search, paths)):
        return []
    return [
        check
        for check in await checks_for(work, commit)
        if check.for_files(paths) and not (task.type == "test" and check.runs_code)
    ]


async def verify_all(work: Assignment, scope: Scope) -> Verification:
    """In a fresh folder, so that what passes is what the patch holds."""
    tree, commit = work.tree("checks"), work.head
    await off_loop(tree.check_out, commit)
    found = await Round(work, scope, "", tree, commit, None).run(await checks_for(work, commit))
    await off_loop(tree.remove)
    flags = await off_loop(flags_between, work.repository, work.project.base, commit)
    return found.model_copy(update={"flags": flags})


def is_blocking(check: CheckResult) -> bool:
    return check.result == "failed" and check.severity != "warning"


def summed_up(task: str, commit: str, checks: list[CheckResult]) -> Verification:
    verdict: Verdict = "passed"
    if any(map(is_blocking, checks)):
        verdict = "failed"
    elif not checks or any(check.result == "unverified" for check in checks):
        verdict = "unverified"
    earned = sum(WEIGHTS[check.severity] for check in checks if check.result == "passed")
    score = 100 * earned // (sum(WEIGHTS[check.severity] for check in checks) or 1)
    return Verification(task=task, commit=commit, verdict=verdict, score=score, checks=checks)


@dataclass(frozen=True)
class Round:
    """Checks that run one after another in one folder. Without `paths` they check everything."""

    work: Assignment
    scope: Scope
    task: str
    tree: Tree
    commit: str
    paths: Sequence[str] | None

    def show(self, check: CheckResult) -> None:
        self.scope.emit(TaskCheck(task=self.task, check=check))

    async def run(self, checks: Sequence[Check]) -> Verification:
        equipped, results = await self.work.equip(self.tree, self.commit), []
        for check in checks:
            ran = await self.execute(check, self.paths, self.tree, self.commit, self.show)
            if (result := ran.check).result == "failed":
                result = await self.judge(check, ran, equipped.lacking)
            elif result.result == "unverified" and not self.task:
                result = await self.unless_disabled(check, result)
            results.append(result)
            self.show(result)
        if not self.task:  # checks that pass without a dependency say nothing of its manifest
            results += [
                each.model_copy(update={"result": "unverified"}) for each in equipped.failed
            ]
        return summed_up(self.task, self.commit, results)

    async def execute(
        self, check: Check, paths: Sequence[str] | None, tree: Tree, commit: str, listener: Listener
    ) -> Ran:
        workspace = (await self.work.equip(tree, commit, check.folder)).workspace
        asked = CheckResult(
            name=check.name, command=check.command(paths), result="running", severity=check.severity
        )
        return await run_command(asked, workspace, listener, self.work.settings.check_seconds)

    async def judge(self, check: Check, ran: Ran, lacking: list[Manifests]) -> CheckResult:
        """A failure may be the environment's, or older than the work."""
        missing = MISSING.findall(ran.check.output)
        absent = (name for name in missing for each in lacking if each.declares(name))
        if not ASSERTED.search(ran.whole_output) and (module := next(absent, None)):
            message = _("It needs %(module)s, which is not installed.") % {"module": module}
            return ran.check.model_copy(update={"result": "unverified", "message": message})
        if not (check.added or (self.task and not check.is_tests)):
            return ran.check
        if not (faults := faults_in(ran.whole_output)):
            return ran.check.model_copy(update={"result": "unverified"} if check.added else {})
        before = await self.at_first(check)
        if faults - faults_in(before.whole_output if before else ""):
            return ran.check
        if GAVE_UP in ran.check.message:
            return ran.check.model_copy(update={"result": "unverified"})
        message = _("The project had these faults before. %(why)s") % {"why": ran.check.message}
        return ran.check.model_copy(update={"severity": "warning", "message": message})

    async def unless_disabled(self, check: Check, result: CheckResult) -> CheckResult:
        """Work that takes away a check's script, or all its tests, has failed that check."""
        before = await self.at_first(check)
        if not (before and has_run(before.check)):
            return result
        message = _("It ran before these changes. %(why)s") % {"why": result.message}
        return result.model_copy(update={"result": "failed", "message": message})

    async def at_first(self, check: Check) -> Ran | None:
        """On the project as it came, if that had anything to check."""
        work, base = self.work, self.work.project.base
        existing = set((await work.layout(base)).paths)
        paths = None if self.paths is None else [path for path in self.paths if path in existing]
        if not (existing if paths is None else check.for_files(paths)):
            return None
        tree = work.tree(f"before-{self.task}")
        await off_loop(tree.check_out, base)
        ran = await self.execute(check, paths, tree, base, lambda check: None)
        await off_loop(tree.remove)
        return ran


def has_run(check: CheckResult) -> bool:
    """A failure that counts nothing may be that of a command with nothing to work on yet."""
    is_counted = check.result == "failed" and COUNTED.search(check.message)
    return check.result == "passed" or bool(is_counted)


def faults_in(output: str) -> Counter[str]:
    """Without their numbers, since an edit moves the lines below it."""
    lines = filter(PLACE.search, output.splitlines())
    return Counter(" ".join(re.sub(r"\d+", "", line).split()) for line in lines)
