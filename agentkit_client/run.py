"""One run on the server."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from agentkit_client.applying import apply_patch
from agentkit_client.connection import Connection
from agentkit_client.errors import AgentKitError
from agentkit_client.shapes import Action, Event, Json, RunDetail, Started, TaskState

WAIT_SECONDS = 30


def standing_of(run: RunDetail | TaskState) -> str:
    """Its status in one word, which is `succeeded` only if nothing fell short."""
    falls_short = run["status"] == "succeeded" and run["outcome"] != "success"
    return str(run["outcome"] if falls_short else run["status"])


class Run:
    def __init__(self, connection: Connection, run_id: str) -> None:
        if not re.fullmatch(r"[\w-]+", run_id):
            raise AgentKitError("not_found", f"{run_id!r} is not the id of a run.")
        self.connection, self.id, self.path = connection, run_id, f"/api/runs/{run_id}"

    def __repr__(self) -> str:
        return f"<Run {self.id}>"

    def detail(self) -> RunDetail:
        return cast(RunDetail, self.connection.json("GET", self.path))

    def wait(self) -> RunDetail:
        """Until it has ended, is paused or waits for a person."""
        while True:
            asked = self.connection.json("GET", self.path, params={"wait": WAIT_SECONDS})
            if (detail := cast(RunDetail, asked))["status"] not in ("queued", "running"):
                return detail

    def past_events(self) -> list[Event]:
        return cast(list[Event], list(self.connection.listing(f"{self.path}/events")))

    def events(self, after: int = 0) -> Iterator[Event]:
        """Each event after that `seq` once, to the end of the run, over any lost connections."""
        ended = self.detail()["outcome"]
        patience = self.connection.new_patience()
        while True:
            try:
                for event in self.stream(after):
                    patience.renew()
                    if event:
                        after = event["seq"]
                        yield event
                        if event["type"] == "run_finished":
                            return
                if ended:  # before this stream began, so there is nothing more
                    return
                ended = self.detail()["outcome"]
                raise AgentKitError("unreachable", "The server keeps closing the stream.")
            except AgentKitError as error:
                patience.bear(error)

    def stream(self, after: int) -> Iterator[Event | None]:
        """None is a sign of life. Lines end at a line feed alone, since text may hold U+2028."""
        headers, rest = {"Accept": "text/event-stream"}, bytearray()
        path, since = f"{self.path}/events", {"after": after}
        with self.connection.stream("GET", path, params=since, headers=headers) as response:
            for chunk in response.iter_bytes():
                rest += chunk
                if b"\n" in chunk:
                    *lines, rest = rest.split(b"\n")
                    for line in lines:
                        yield json.loads(line[5:]) if line.startswith(b"data:") else None

    def post(self, action: str, **body: Json) -> None:
        self.connection.read("POST", f"{self.path}/{action}", json=body)

    def decide(self, approval_id: str, approve: bool, note: str = "") -> None:
        """A plan or a result that is rejected with a note is planned again."""
        self.post(f"approvals/{approval_id}", approve=approve, note=note)

    def suspend(self) -> RunDetail:
        """Returns once it has stopped, which it does before its next step."""
        self.post("pause")
        return self.wait()

    def resume(self) -> None:
        self.post("resume")

    def cancel(self) -> None:
        self.post("cancel")

    def save(self, file: str | Path) -> None:
        """Its whole state, for `Client.load`. A run that is working is suspended first."""
        target = Path(file)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            if self.detail()["status"] in ("queued", "running"):
                try:
                    self.suspend()
                except AgentKitError as error:
                    if error.code != "run_finished":
                        raise
            with (
                self.connection.stream("GET", f"{self.path}/export") as response,
                (draft := Path(scratch, "run")).open("wb") as written,
            ):
                written.writelines(response.iter_bytes())
                written.flush()
                os.fsync(written.fileno())
            draft.chmod(0o600)
            draft.replace(target)

    # The rest is for the mode `task`.

    def state(self) -> TaskState:
        return cast(TaskState, self.connection.json("GET", f"{self.path}/task"))

    def history(self) -> list[Action]:
        return cast(list[Action], list(self.connection.listing(f"{self.path}/task/history")))

    def run_task(self, task_id: str) -> "Run":
        """One task, with those that it still needs. A run that had ended goes on as a new one."""
        path, body = f"{self.path}/task/run", {"task": task_id}
        started = cast(Started, self.connection.json("POST", path, again=False, json=body))
        return Run(self.connection, started["run_id"])

    def patch(self) -> bytes:
        return self.connection.read("GET", f"{self.path}/task/patch")

    def apply(self, folder: str | Path, force: bool = False) -> list[str]:
        """Changes all of the files that it returns, or none. `force` takes unchecked work too."""
        if not force and (standing := standing_of(self.detail())) != "succeeded":
            message = f"The task's status is {standing}, so it is applied only by force."
            raise AgentKitError("not_succeeded", message)
        return apply_patch(self.patch(), Path(folder))
