"""`agentkit task`."""

import sys
from datetime import datetime
from pathlib import Path

import click

from agentkit_client import AgentKitError, Project
from agentkit_client.shapes import Autonomy, Json
from agentkit_client.terminal import session as shared
from agentkit_client.terminal.approvals import described
from agentkit_client.terminal.attending import attend, print_state
from agentkit_client.terminal.following import open_approvals
from agentkit_client.terminal.screen import as_json, note, one_line, show
from agentkit_client.terminal.session import Exit, Session

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
run_argument = click.argument("run_id", metavar="ID")
detach_option = click.option("--detach", is_flag=True, help="Leave it to the server.")


@click.group()
def task() -> None:
    """From requirements to changes that have passed the project's own checks.

    Exit codes: 0 done, 1 failed or stopped, 2 wrong usage, 3 paused or waiting for approval,
    4 refused or no server, 5 unverified or incomplete, 130 interrupted.
    """


def require_lasting(session: Session, detach: bool) -> None:
    if detach and not session.lasting:
        raise click.UsageError("--detach needs a server that stays up. Start `agentkit serve`.")


def checks_in(given: tuple[str, ...]) -> Json:
    pairs = [each.partition("=") for each in given]
    if not all(name and command for name, _sign, command in pairs):
        raise click.UsageError("Write a check as NAME=COMMAND.")
    return [{"name": name, "command": command} for name, _sign, command in pairs]


def is_file(word: str) -> bool:
    """What looks like a file's name must be one, so that a typo starts no task."""
    suffix = word.lower().endswith((".md", ".txt", ".pdf", ".docx"))
    if len(word.encode()) < 255 and Path(word).is_file():
        return True
    if word != "-" and (word.isascii() or suffix) and len(word.split()) < 2 + suffix:
        raise click.UsageError(f"There is no file {word}. A request is a sentence in quotes.")
    return False


@task.command()
@click.argument("requirements", nargs=-1, required=True)
@click.option("--project", "-p", type=FOLDER, help="The folder to send. It is only read.")
@click.option("--allow", multiple=True, metavar="PATTERN", help="Send files that look secret.")
@click.option("--check", "checks", multiple=True, metavar="NAME=COMMAND", help="A check to run.")
@shared.autonomy_option
@shared.model_option
@shared.tokens_option
@detach_option
@shared.json_option
@shared.connected
def start(
    session: Session,
    requirements: tuple[str, ...],
    project: Path | None,
    allow: tuple[str, ...],
    checks: tuple[str, ...],
    autonomy: Autonomy,
    model: str | None,
    max_tokens: int | None,
    detach: bool,
    json_output: bool,
) -> Exit:
    """Starts a task, and follows it.

    REQUIREMENTS are Markdown, Word or PDF files, a request in quotes, or - for standard input.
    """
    require_lasting(session, detach)
    options = {"checks": checks_in(checks)} if checks else {}
    documents = list(filter(is_file, requirements))
    words = [sys.stdin.read() if w == "-" else w for w in requirements if w not in documents]
    if sent := project and Project.of(project, allow):
        note(f"Files to send from {one_line(sent.folder)}: {len(sent.files)}")
        if sent.secrets:
            note(f"Left out as secrets: {one_line(', '.join(sent.secrets), 2000)}")
    else:
        note("There is no --project, so the task starts in an empty repository.")
    run = session.client.start_task(
        "\n\n".join(words),
        documents=documents,
        project=sent,
        autonomy=autonomy,
        model=model,
        max_tokens=max_tokens,
        **options,
    )
    if detach:
        show(as_json({"run_id": run.id}) if json_output else run.id)
        return Exit.DONE
    note(f"Task {run.id}")
    return attend(session, run, json_output, input_is_used="-" in requirements)


@task.command()
@run_argument
@click.option("--follow", "following", is_flag=True, help="Stay, and exit as `start` would.")
@shared.json_option
@shared.connected
def status(session: Session, run_id: str, following: bool, json_output: bool) -> Exit:
    """Shows where a task stands."""
    run = session.client.run(run_id)
    if following:
        return attend(session, run, json_output)
    print_state(run, json_output)
    if not json_output and run.detail()["status"] == "waiting":
        for approval in open_approvals(run.past_events()):
            show(f"\n{described(approval)}")
    return Exit.DONE


@task.command()
@run_argument
@shared.connected
def pause(session: Session, run_id: str) -> None:
    """Stops a task before its next step, and waits for that."""
    show(session.client.run(run_id).suspend()["status"])


@task.command()
@run_argument
@detach_option
@shared.json_option
@shared.connected
def resume(session: Session, run_id: str, detach: bool, json_output: bool) -> Exit:
    """Goes on with a task, and follows it."""
    require_lasting(session, detach)
    if (run := session.client.run(run_id)).detail()["outcome"] is None:
        run.resume()
    return Exit.DONE if detach else attend(session, run, json_output)


@task.command()
@run_argument
@shared.connected
def cancel(session: Session, run_id: str) -> None:
    """Ends a task for good."""
    session.client.run(run_id).cancel()


def decide(session: Session, run_id: str, approve: bool, words: str, json_output: bool) -> Exit:
    if not (waiting := open_approvals((run := session.client.run(run_id)).past_events())):
        raise AgentKitError("not_waiting", "The task is not waiting for an answer.")
    note(f"{described(waiting[0])} {'yes' if approve else 'no'}")
    run.decide(waiting[0]["approval_id"], approve, words)
    return attend(session, run, json_output, answered=waiting[:1])


@task.command()
@run_argument
@shared.json_option
@shared.connected
def approve(session: Session, run_id: str, json_output: bool) -> Exit:
    """Says yes to the first thing that a task waits for, and follows it."""
    return decide(session, run_id, True, "", json_output)


@task.command()
@run_argument
@click.argument("words", metavar="[NOTE]", default="")
@shared.json_option
@shared.connected
def reject(session: Session, run_id: str, words: str, json_output: bool) -> Exit:
    """Says no. With a NOTE, a plan or a result is planned again."""
    return decide(session, run_id, False, words, json_output)


@task.command("run")
@run_argument
@click.argument("task_id", metavar="TASK")
@shared.json_option
@shared.connected
def run_one(session: Session, run_id: str, task_id: str, json_output: bool) -> Exit:
    """Runs one TASK of the plan, with those that it still needs."""
    waiting = open_approvals((run := session.client.run(run_id)).past_events())
    return attend(session, run.run_task(task_id), json_output, answered=waiting)


@task.command()
@run_argument
@shared.json_option
@shared.connected
def history(session: Session, run_id: str, json_output: bool) -> None:
    """Lists what has been done."""
    actions = session.client.run(run_id).history()
    if json_output:
        return show(as_json(actions))
    for action in actions:
        at = datetime.fromisoformat(action["at"]).astimezone()
        show(f"{at:%Y-%m-%d %H:%M:%S}  {one_line(action['task'] + ' ' + action['text'], 300)}")
    return None


@task.command()
@run_argument
@shared.connected
def diff(session: Session, run_id: str) -> None:
    """Prints the changes so far. A file or a pipe gets the patch byte for byte."""
    patch = session.client.run(run_id).patch()
    if sys.stdout.isatty():
        show(patch.decode(errors="replace"), end="")
    else:
        sys.stdout.buffer.write(patch)


@task.command()
@run_argument
@click.option("--project", "-p", type=FOLDER, default=".", help="By default, this folder.")
@click.option("--force", is_flag=True, help="Even if it is unverified, incomplete or failed.")
@shared.connected
def apply(session: Session, run_id: str, project: Path, force: bool) -> None:
    """Makes the task's changes in your folder: all of them, or none."""
    changed = session.client.run(run_id).apply(project, force)
    for name in changed:
        show(as_json(name)[1:-1])
    note(f"Files changed in {one_line(project.resolve())}: {len(changed)}")


@task.command()
@run_argument
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@shared.connected
def save(session: Session, run_id: str, file: Path) -> None:
    """Writes a task's whole state to a new FILE. One that is working is paused first."""
    if file.exists():
        raise click.UsageError(f"{file} exists already.")
    (run := session.client.run(run_id)).save(file)
    note(f"Saved to {file}. Here it is {run.detail()['status']}.")


@task.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@shared.model_option
@shared.connected
def load(session: Session, file: str, model: str | None) -> None:
    """Loads a saved task, and prints its new id. It stays paused until you resume it."""
    run = session.client.load(file, model)
    show(run.id)
    if run.left_out:
        note(f"Left out: {one_line(', '.join(run.left_out), 2000)}")
    note(f"It is {run.detail()['status']}, and its autonomy is {run.autonomy}.")
