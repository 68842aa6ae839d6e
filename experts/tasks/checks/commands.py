"""Runs one check's command in the sandbox, and shows its output as it comes."""

import asyncio
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from django.utils.translation import gettext as _

from chat.protocol.tasks import CheckResult
from chat.tools.sandbox.running import Limits, run
from chat.tools.tool import ToolError
from chat.tools.workspace import Workspace

Listener = Callable[[CheckResult], None]

KEPT_START, KEPT_END, MOST_SHOWN_LIVE, SHOWN_EVERY = 2000, 4000, 60_000, 0.5
MOST_OUTPUT = 16 * 2**20
COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# A shell's codes for a program that is missing or cannot be started.
NOT_STARTED = (126, 127)
NO_CHECKER = re.compile(
    r"\A(?:\S+: No module named '?|bash: line 1: )"
    r"(pytest|mypy|ruff|bandit|flake8|pylint|pyright|black)\b"
)
COUNTED = re.compile(r"\d (errors?|failed|passed|passing|problems?)\b")
# How runners say that they had no test, or skipped them all.
NO_TESTS = re.compile(
    r"""^(
        =*\ ?(no\ tests\ ran|(\d+\ (skipped|deselected),?\ )+(\d+\ warnings?\ )?in)\b  # pytest
        | Ran\ 0\ tests\b | Ran\ (?P<all>\d+)\ test.*\n\nOK\ \(skipped=(?P=all)\)  # unittest
        | [#ℹ]\ pass\ 0$ | \ *0\ passing\b  # node, mocha
        | No\ test(s|\ files)\ found | \ *Tests:?\ +\d+\ skipped(\ \(|,\ \d+\ total)  # jest, vitest
    )""",
    re.MULTILINE | re.VERBOSE,
)


class Ran(NamedTuple):
    check: CheckResult
    whole_output: str = ""


class Live:
    """Tells the listener that a check has begun, and then what it has printed since."""

    def __init__(self, check: CheckResult, listener: Listener) -> None:
        self.check, self.listener = check.model_copy(update={"result": "running"}), listener
        self.unshown, self.room = list[str](), MOST_SHOWN_LIVE
        listener(self.check)

    async def hear(self, piece: str) -> None:
        if self.room > 0:
            if not self.unshown:
                asyncio.get_running_loop().call_later(SHOWN_EVERY, self.show)
            self.unshown.append(piece[: self.room])
            self.room -= len(piece)

    def show(self) -> None:
        if output := COLOURS.sub("", "".join(self.unshown)):
            self.listener(self.check.model_copy(update={"output": output}))
        self.unshown.clear()


async def run_command(
    check: CheckResult,
    workspace: Workspace,
    listener: Listener,
    seconds: int,
    network: bool = False,
) -> Ran:
    started, live = time.monotonic(), Live(check, listener)
    try:
        ran = await run(
            ["bash", "-c", check.command],
            workspace.root,
            limits=Limits(seconds=seconds, output=MOST_OUTPUT),
            mounts=workspace.mounts,
            env=workspace.env,
            network=network,
            on_output=live.hear,
        )
    except ToolError as error:
        return Ran(check.model_copy(update={"result": "unverified", "message": str(error)}))
    finally:
        live.unshown.clear()
    output = COLOURS.sub("", ran.output).strip()
    result, message = "passed" if ran.ok else "failed", gist(output) or ran.ending.strip("[]")
    if ran.exceeded:
        message = ran.ending.strip("[]")
    elif ran.code and (absent := NO_CHECKER.match(output)):
        why = _("%(name)s is not installed. An admin can allow that, or add it to the server.")
        result, message = "unverified", why % {"name": absent[1]}
    elif ran.code in NOT_STARTED:
        result, message = "unverified", _("It could not be run: %(why)s") % {"why": message}
    elif ran.code in (0, 5) and NO_TESTS.search(output):
        result, message = "unverified", _("It ran no tests.")
    found = {"result": result, "message": message or _("Passed."), "output": excerpt(output)}
    found_in = {"seconds": round(time.monotonic() - started, 2)}
    return Ran(check.model_copy(update=found | found_in), output)


def gist(output: str) -> str:
    """The last line that counts results, or else the last of all."""
    end = output[-KEPT_END:]
    if counts := re.findall(r"^[#ℹ] (pass|fail) (\d+)$", end, re.MULTILINE):
        return ", ".join(f"{count} {name}ed" for name, count in counts)
    lines = end.splitlines()[::-1]
    return next(filter(COUNTED.search, lines), "".join(lines[:1])).strip(" =")[:300]


def excerpt(output: str) -> str:
    is_short = len(output) <= KEPT_START + KEPT_END
    return output if is_short else f"{output[:KEPT_START]}\n[…]\n{output[-KEPT_END:]}"
