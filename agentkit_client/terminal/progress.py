"""A task's progress: a line for each thing that happens, and on a terminal a bar below them."""

import sys
from collections.abc import Iterator
from typing import cast

from tqdm import tqdm

from agentkit_client.run import standing_of
from agentkit_client.shapes import Check, Error, Event, Task, TaskState
from agentkit_client.terminal.screen import note, one_line

BAR = "{percentage:3.0f}% |{bar:20}| {desc}"
ENDED = ("succeeded", "unchanged", "failed", "skipped")


class Progress:
    def __init__(self) -> None:
        self.state, self.iteration, self.iterations = "starting", 0, 0
        self.tasks: dict[str, str] = {}
        self.statuses: dict[str, str] = {}
        self.bar = tqdm(
            total=1, bar_format=BAR, file=sys.stderr, disable=None, leave=False, dynamic_ncols=True
        )

    def watch(self, event: Event) -> None:
        if event["type"] in ("token", "thinking"):
            return
        for line in self.take(event):
            note(one_line(line, 300))
        statuses = [(key, self.statuses.get(key)) for key in self.tasks]
        done = sum(status in ENDED for _key, status in statuses)
        going = [f"{k} {self.tasks[k]}" for k, status in statuses if status and status not in ENDED]
        parts = [
            f"{done}/{len(statuses)}",
            self.state.replace("_", " "),
            f"iteration {self.iteration}/{self.iterations}" if self.iteration else "",
            " + ".join(one_line(each, 50) for each in going),
        ]
        self.bar.n = done / (len(statuses) or 1)
        self.bar.set_description_str(one_line(" · ".join(filter(None, parts)), 500))

    def take(self, event: Event) -> Iterator[str]:
        data = event["data"]
        match event["type"]:
            case "task_project":
                self.iterations = cast(int, data["iterations"])
                yield from cast(list[str], data["notes"])
            case "task_plan":
                self.tasks = {task["id"]: task["task"] for task in cast(list[Task], data["tasks"])}
            case "state_changed":
                self.state, self.iteration = str(data["state"]), cast(int, data.get("iteration", 0))
                counted = f" (iteration {self.iteration})" if self.iteration else ""
                if self.state not in ("completed", "failed"):  # the report says how it ended
                    yield self.state.replace("_", " ").capitalize() + counted
            case "task_step":
                self.statuses[key := str(data["task"])] = str(data["status"])
                error = cast(Error | None, data["error"])
                title = one_line(self.tasks.get(key, ""), 80) if data["status"] == "running" else ""
                yield f"{key} {data['status']}: {error['message'] if error else title}".rstrip(": ")
            case "task_check" if (check := cast(Check, data["check"]))["result"] != "running":
                yield f"{data['task']} {checked(check)}".strip()


def checked(check: Check) -> str:
    return one_line(f"{check['name']} {check['result']}: {check['message']}".rstrip(": "))


def report(state: TaskState) -> Iterator[str]:
    counts = f"{state['done']} of {state['total']} tasks ended"
    iteration = f"iteration {state['iteration']} of {state['iterations']}"
    stage = "" if state["outcome"] else f" ({state['state'].replace('_', ' ')})"
    yield f"Task {state['run_id']}: {standing_of(state)}{stage}, {counts}, {iteration}"
    for task in state["tasks"]:
        yield f"  {task['status']:9} {task['id']}: {one_line(task['task'], 80)}"
        if error := task["error"]:
            yield f"            {one_line(error['message'])}"
    if state["uncovered"]:
        yield f"No task serves: {one_line(', '.join(state['uncovered']))}"
    if verification := state["verification"]:
        yield f"Checks: {verification['verdict']}, score {verification['score']}"
        yield from (f"  {checked(check)}" for check in verification["checks"])
        for flag in verification["flags"]:
            yield f"Flagged: {one_line(flag['path'])}: {one_line(flag['message'])}"
