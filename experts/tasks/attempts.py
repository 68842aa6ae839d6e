"""One go of the agent at a task, which ends in a commit that does not count yet."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from chat.durable import Scope
from chat.engine.agent import Agent
from chat.engine.quoting import put, tagged
from chat.engine.react import execute
from chat.llm.errors import ModelError
from chat.llm.messages import Message
from chat.planning.brief import share
from chat.protocol import Shape
from chat.protocol.tasks import ChangedFile, Hash, Task, Verification
from chat.tools.workspace import ASIDE, Workspace
from experts.tasks.assignment import Assignment
from experts.tasks.checks.verifying import is_blocking
from experts.tasks.plans import FIX
from experts.tasks.project.bench import Bench
from experts.tasks.project.git import off_loop
from experts.tasks.prompts import task_prompt
from experts.tasks.settings import AUTONOMY_FOR

REPLY_TOKENS = 1500
LONGEST_RESULT, TITLE_LENGTH = 6000, 72
WHOLE_REQUEST, WHOLE_PLAN = f"{ASIDE}/request.md", f"{ASIDE}/plan.md"


class Attempt(Shape):
    """Without `files` it changed nothing. `error` is a code."""

    text: str = ""
    truncated: bool = False
    commit: Hash | None = None
    files: list[ChangedFile] = []
    error: str = ""


def title_of(task: Task) -> str:
    line = task.task.strip().partition("\n")[0]
    return line if len(line) <= TITLE_LENGTH else f"{line[: TITLE_LENGTH - 1]}…"


def commit_message(task: Task) -> str:
    return f"{title_of(task)}\n\nTask: {task.id}\n".replace("\0", "")


async def attempt(
    work: Assignment, task: Task, scope: Scope, bench: Bench, material: Sequence[str]
) -> Attempt:
    """`material` follows the task, and ends in the instruction."""
    layout, _ = await asyncio.gather(work.layout(bench.holds), bench.open())
    agent = engineer(work, bench, (await work.equip(bench.tree, bench.holds)).workspace)
    room, inbox = share(agent), work.brief.inbox()
    request = await work.brief.request(room, await inbox(scope / "briefed"))
    message = put(
        request,
        await offer_whole(work, agent.workspace, request),
        await offer_plan(work, agent.workspace) if task.id.startswith(FIX) else "",
        tagged("project_files", listing(layout.paths), room // 2),
        *context_of(work, task, room),
        tagged("your_task", task.task, 2 * room, type=task.type),
        *material,
    )
    messages = [*work.brief.earlier, Message("user", message)]
    try:
        async with asyncio.timeout(work.settings.task_seconds):
            answer = await execute(replace(agent, inbox=inbox), scope, messages)
    except ModelError as error:
        return Attempt(error=error.code)
    except TimeoutError:
        return Attempt(error="deadline")
    if answer.outcome == "budget":
        return Attempt(error="budget")
    text, is_cut = answer.text[:LONGEST_RESULT], answer.outcome in ("timeout", "truncated")
    if bench.saves:
        files, commit = await asyncio.gather(
            off_loop(work.repository.changes, bench.start, bench.holds),
            off_loop(work.repository.commit, bench.holds, commit_message(task), bench.start),
        )
        if files:
            return Attempt(text=text, truncated=is_cut, commit=commit, files=files)
    return Attempt(
        text=text, error="unfinished" if is_cut else "" if text.strip() else "empty_result"
    )


def engineer(work: Assignment, bench: Bench, workspace: Workspace) -> Agent:
    agent = work.job.agent.terse(REPLY_TOKENS)
    return replace(
        agent,
        role=put(agent.role, task_prompt("engineer")),
        workspace=workspace,
        tools=tuple(map(bench.watch, work.tools)),
        autonomy=AUTONOMY_FOR[work.settings.approve_tools],
        shown=frozenset(("private", "untrusted")),
    )


async def offer_whole(work: Assignment, workspace: Workspace, shown: str) -> str:
    if work.brief.goal.strip() in shown:
        return ""
    await off_loop(workspace.write, WHOLE_REQUEST, work.brief.goal.encode())
    return f"The whole request is in the file {WHOLE_REQUEST}."


async def offer_plan(work: Assignment, workspace: Workspace) -> str:
    """A fix may concern any of the tasks."""
    tasks = put(*(f"## {task.id}\n{task.task}" for task in work.plan.tasks))
    await off_loop(workspace.write, WHOLE_PLAN, tasks.encode())
    paths = {file.path: None for step in work.ended.values() for file in step.files}
    changed = tagged("changed_so_far", "\n".join(paths), share(work.job.agent) // 4)
    return put(f"The tasks that were carried out are in the file {WHOLE_PLAN}.", changed)


def listing(paths: Sequence[str]) -> str:
    """The top of the project first, since a long list is cut."""
    return "\n".join(sorted(paths, key=lambda path: path.count("/"))) or "(none yet)"


def context_of(work: Assignment, task: Task, room: int) -> list[str]:
    """The requirements that it serves, and the results that it depends on."""
    served = [each for each in work.plan.requirements if each.id in task.requirements]
    results = [work.ended[name] for name in task.depends_on]
    return [
        *(
            tagged("requirement", "\n- ".join([each.text, *each.criteria]), room // len(served))
            for each in served
        ),
        *(
            tagged(
                "result",
                step.text,
                room // len(results),
                of_task=step.task,
                files_changed=", ".join(file.path for file in step.files),
            )
            for step in results
        ),
    ]


def to_fix(work: Assignment, verification: Verification) -> list[str]:
    failed = list(filter(is_blocking, verification.checks))
    # The start of an output is kept, and its summary is in the message.
    room = 2 * share(work.job.agent) // len(failed)
    return [
        *(
            tagged("failed_check", each.output, room, name=each.name, summary=each.message)
            + f"\nIts command: {each.command[:1000]}"
            for each in failed
        ),
        task_prompt("fix"),
    ]
