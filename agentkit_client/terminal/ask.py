"""`agentkit ask`."""

import io
import sys
from pathlib import Path

import click

from agentkit_client.shapes import Approval, Autonomy, Event
from agentkit_client.terminal import session as shared
from agentkit_client.terminal.approvals import Answer, prompt
from agentkit_client.terminal.following import follow
from agentkit_client.terminal.screen import as_json, note, one_line, show
from agentkit_client.terminal.session import Exit, Session, exit_code

# More than this is attached as a file, which the agent can read in pages.
LONGEST_INLINE, LONGEST_INPUT = 20_000, 50 * 2**20


class Transcript:
    """Streams the run's own agent. Text that is printed cannot be taken back."""

    def __init__(self) -> None:
        self.source: tuple[str, object] = ("", 0)
        # Of the current turn: what the model has said, and what has been printed.
        self.said = self.printed = ""
        self.line_is_open = False

    def watch(self, event: Event) -> None:
        kind, data = event["type"], event["data"]
        if kind == "token" and "/" not in event["path"]:
            if (source := (event["path"], data["attempt"])) != self.source:
                if event["path"] != self.source[0]:
                    self.begin_again()
                self.source, self.said = source, ""
            self.said += str(data["text"])
            self.catch_up()
        elif kind == "final_answer" and str(data["text"]).strip() != self.printed.strip():
            self.said, self.printed = str(data["text"]).lstrip(), self.printed.lstrip()
            if not self.said.startswith(self.printed):
                self.begin_again()
            self.catch_up()
        elif aside := remark(event):
            self.end_line()
            note(aside)

    def catch_up(self) -> None:
        """A second attempt that says the same goes on from where the first broke off."""
        if self.printed.startswith(self.said):
            return
        if not self.said.startswith(self.printed):
            self.begin_again()
            note("The reply broke off, and starts again.")
        show(self.said[len(self.printed) :], end="")
        self.printed, self.line_is_open = self.said, not self.said.endswith("\n")

    def begin_again(self) -> None:
        self.end_line()
        self.printed = ""

    def end_line(self) -> None:
        if self.line_is_open:
            show("")
        self.line_is_open = False


def remark(event: Event) -> str:
    data = event["data"]
    match event["type"]:
        case "tool_call":
            return one_line(f"→ {data['name']} {as_json(data['arguments'])}")
        case "board_speech":
            return (
                f"{one_line(data['name'])}, round {data['round']}:\n{data['text'] or '(absent)'}\n"
            )
        case "expert_step":
            return f"{data['phase']}: {data['status']}"
        case "fallback":
            return one_line(data["message"])
        case "progress" if data["code"] == "fallback_model":
            return one_line(f"The model {data['detail']} answers instead.")
    return ""


def piped_input() -> bytes:
    piped = (
        b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read(LONGEST_INPUT + 1)
    )
    if len(piped) > LONGEST_INPUT:
        raise click.UsageError("Standard input can be 50 MiB.")
    return piped


def as_message(piped: bytes) -> str | None:
    """None for what only a file can carry."""
    try:
        text = piped.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text or len(text) > LONGEST_INLINE else text


@click.command()
@click.argument("question", nargs=-1)
@click.option("--board", is_flag=True, help="Ask the board of experts.")
@click.option("--team", is_flag=True, help="Hand it to an expert team.")
@click.option("--expert", "experts", multiple=True, help="A slug to seat. Repeat it for more.")
@click.option(
    "--file",
    "-f",
    "files",
    multiple=True,
    type=click.Path(True, dir_okay=False),
    help="A file to attach. Repeat it for more.",
)
@click.option("--conversation", help="The id of a conversation to go on with.")
@shared.autonomy_option
@shared.model_option
@shared.tokens_option
@shared.json_option
@shared.connected
def ask(
    session: Session,
    question: tuple[str, ...],
    board: bool,
    team: bool,
    experts: tuple[str, ...],
    files: tuple[str, ...],
    conversation: str | None,
    autonomy: Autonomy,
    model: str | None,
    max_tokens: int | None,
    json_output: bool,
) -> Exit:
    """Asks the agent, and streams its answer. Standard input is added to the QUESTION."""
    if board and team:
        raise click.UsageError("Give --board or --team, not both.")
    if experts and not (board or team):
        raise click.UsageError("--expert is for --board and --team.")
    client, text = session.client, as_message(piped := piped_input())
    content = "\n\n".join(filter(None, [" ".join(w for w in question if w != "-"), text]))
    if not (content.strip() or files or text is None):
        raise click.UsageError("Give a question, as arguments or on standard input.")
    attached = [client.attach(Path(file)) for file in files]
    if text is None:
        attached.append(client.upload("input.txt", io.BytesIO(piped)))
    run = client.ask(
        content,
        attachments=attached,
        mode="board" if board else "team" if team else "auto",
        options={"experts": experts} if experts else {},
        conversation_id=conversation,
        autonomy=autonomy,
        model=model,
        max_tokens=max_tokens,
    )
    transcript = Transcript()

    def answer(approval: Approval) -> Answer:
        transcript.end_line()
        if given := prompt(approval, input_is_used=not (sys.stdin and sys.stdin.isatty())):
            return given
        note("Nobody is there to approve it, so it was denied.")
        return Answer(False, "Nobody is there." if approval["reason"] == "tool" else "")

    try:
        follow(run, (lambda event: None) if json_output else transcript.watch, answer, is_new=True)
    except (KeyboardInterrupt, BrokenPipeError):
        client.connection.patience = 0
        run.cancel()
        raise
    transcript.end_line()
    detail = run.detail()
    if json_output:
        show(as_json(detail))
    if code := exit_code(detail):
        ended = detail["limit"] or detail["outcome"] or "paused"
        why = detail["error"]["message"] if detail["error"] else ended
        note(f"The run did not finish its answer: {why}")
    return code
