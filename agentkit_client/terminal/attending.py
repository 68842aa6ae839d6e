"""Stays with a task at the terminal, and says where it stands."""

from collections.abc import Sequence

from agentkit_client import Run
from agentkit_client.shapes import Approval
from agentkit_client.terminal.approvals import prompt
from agentkit_client.terminal.following import follow
from agentkit_client.terminal.progress import Progress, report
from agentkit_client.terminal.screen import as_json, note, show
from agentkit_client.terminal.session import Exit, Session, exit_code


def print_state(run: Run, json_output: bool) -> Exit:
    """A run of another mode, which may have been loaded from a file, has no tasks."""
    detail = run.detail()
    state = run.state() if detail["mode"] == "task" else None
    if json_output:
        show(as_json({**detail, **(state or {})}))
    else:
        show("\n".join(report(state)) if state else detail["answer"] or detail["status"])
        if detail["error"]:
            show(detail["error"]["message"])
    return exit_code(detail)


def attend(
    session: Session,
    run: Run,
    json_output: bool,
    input_is_used: bool = False,
    answered: Sequence[Approval] = (),
) -> Exit:
    progress = Progress()
    try:
        with progress.bar:
            follow(run, progress.watch, lambda approval: prompt(approval, input_is_used), answered)
    except KeyboardInterrupt:
        if not session.lasting and not run.detail()["outcome"]:
            run.post("pause")
        fate = "goes on at the server" if session.lasting else "is paused"
        note(f"\nThe task {fate}. To come back to it: agentkit task resume {run.id}")
        raise
    code = print_state(run, json_output)
    if code == Exit.UNFINISHED:
        note(f"To go on: agentkit task resume {run.id} (or approve, or reject)")
    elif code != Exit.FAILED and run.detail()["mode"] == "task":
        how = " all the same: agentkit task apply --force" if code else ": agentkit task apply"
        note(f"To take the changes{how} {run.id}")
    return code
