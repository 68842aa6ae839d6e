"""Follows a run until it ends, is paused, or asks something that nobody answers."""

from collections.abc import Callable, Iterable, Sequence
from typing import cast

from agentkit_client import AgentKitError, Run
from agentkit_client.shapes import Approval, Event
from agentkit_client.terminal.approvals import Answer


def open_approvals(events: Iterable[Event]) -> list[Approval]:
    asked: dict[object, Approval] = {}
    for event in events:
        if event["type"] == "approval_requested":
            asked[event["data"]["approval_id"]] = cast(Approval, event["data"])
        elif event["type"] == "approval_resolved":
            asked.pop(event["data"]["approval_id"], None)
        elif event["type"] == "run_finished":
            return []
    return list(asked.values())


def follow(
    run: Run,
    watch: Callable[[Event], None],
    answer: Callable[[Approval], Answer | None],
    answered: Sequence[Approval] = (),
    is_new: bool = False,
) -> None:
    """`answered` have their decisions, though the run may not have said so yet."""

    def settle(approvals: Iterable[Approval]) -> bool:
        for approval in (each for each in approvals if each not in answered):
            if (given := answer(approval)) is None:
                return False
            try:
                run.decide(approval["approval_id"], *given)
            except AgentKitError as error:
                if error.code not in ("already_decided", "run_finished"):  # from the portal
                    raise
        return True

    # What is past is read first, so that nothing which has been answered is asked again.
    past = [] if is_new else run.past_events()
    for event in past:
        watch(event)
    if past and (run.detail()["status"] == "paused" or not settle(open_approvals(past))):
        return
    for event in run.events(after=past[-1]["seq"] if past else 0):
        watch(event)
        paused = event["type"] == "progress" and event["data"]["code"] == "paused"
        if paused or not settle(open_approvals([event])):
            return
