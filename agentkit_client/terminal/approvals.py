"""Shows what a run asks, and reads the user's answer."""

import contextlib
import sys
import termios
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple, TypedDict, cast

from tqdm import tqdm

from agentkit_client.shapes import Approval, Task
from agentkit_client.terminal.screen import as_json, harmless, one_line

QUESTIONS = {
    "tool": "Allow the agent to run {name}?",
    "plan": "Go ahead with this plan?",
    "result": "Accept this result?",
    "question": "Answer this question?",
    "outcome_unknown": "A crash cut {name} short, and it may have taken effect. Run it again?",
}


class Answer(NamedTuple):
    approve: bool
    note: str = ""


class Proposal(TypedDict, total=False):
    plan: list[Task]
    uncovered: list[str]
    files: list[dict[str, str]]
    flags: list[dict[str, str]]
    gaps: list[str]
    verdict: str
    score: int


def details(approval: Approval) -> Iterator[str]:
    """Nothing is shortened, since that could hide what is being approved."""
    proposal = cast(Proposal, approval["arguments"])
    if approval["reason"] == "plan":
        for task in proposal["plan"]:
            after = f" (after {', '.join(needs)})" if (needs := task.get("depends_on")) else ""
            yield f"  {task['id']}{after}: {one_line(task['task'], sys.maxsize)}"
        if uncovered := proposal.get("uncovered"):
            yield f"  No task serves: {one_line(', '.join(uncovered), sys.maxsize)}"
    elif approval["reason"] == "result":
        for file in proposal["files"]:
            yield f"  {file['change']:8} {as_json(file['path'])[1:-1]}"
        for flag in proposal["flags"]:
            yield f"  Flagged: {one_line(flag['path'])}: {one_line(flag['message'])}"
        yield from (f"  {one_line(gap, sys.maxsize)}" for gap in proposal.get("gaps", []))
        yield f"  Checks: {proposal['verdict']}, score {proposal['score']}"
    else:
        yield as_json(approval["arguments"], indent=2)


def described(approval: Approval) -> str:
    question = QUESTIONS[approval["reason"]].format(name=one_line(approval["name"]))
    return harmless("\n".join([*details(approval), question]))


@contextlib.contextmanager
def keyboard(input_is_used: bool) -> Iterator[IO[str] | None]:
    """Standard input, or the terminal where that has carried the request."""
    if not input_is_used:
        yield sys.stdin
    elif sys.stderr.isatty():
        with Path("/dev/tty").open() as terminal:
            yield terminal
    else:
        yield None


def prompt(approval: Approval, input_is_used: bool) -> Answer | None:
    """None where there is nobody to answer."""
    with keyboard(input_is_used) as keys, tqdm.external_write_mode(sys.stderr):

        def read(question: str) -> str | None:
            print(question, end=" ", file=sys.stderr, flush=True)
            line = keys.readline() if keys else ""
            if not (line and keys and keys.isatty()):
                print(file=sys.stderr)
            return line.strip() if line else None

        if keys and keys.isatty():  # what was typed before the question is no answer to it
            termios.tcflush(keys, termios.TCIFLUSH)
        word = read(f"{described(approval)} [y/n]")
        while word is not None and word.lower() not in ("y", "yes", "n", "no"):
            word = read("Type y or n:")
        if word is None:
            return None
        approve, reason = word.lower().startswith("y"), approval["reason"]
        if reason == "question":
            return Answer(approve, (approve and read("Your answer:")) or "")
        if approve:
            return Answer(True)
        hint = "What should change? (nothing ends the task)" if reason in ("plan", "result") else ""
        return Answer(False, read(hint or "A note for the agent (optional):") or "")
