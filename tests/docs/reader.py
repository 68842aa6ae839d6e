"""Someone who works through a page, in a folder of their own and with a server at hand."""

import contextlib
import copy
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from tests.docs import commands
from tests.docs.pages import blocks
from tests.support.processes import ROOT, WORKER_READY, require, until

PROGRAMS = (
    "bash cat cp curl cut env git grep head jq ls mkdir mkfifo mv rm sed sleep tail tar touch"
)
# `hand-over` waits while the test carries its command out, and ends as that did.
SCRIPTS = {
    "hand-over": 'mkfifo "$DOCS_NOTES/$$.call"; read -r code <"$DOCS_NOTES/$$.call"; exit "$code"',
    "python": f'[ "$1" = -m ] && exec hand-over python "$@"; exec "{sys.executable}" "$@"',
    "python3": 'exec python "$@"',
    "agentkit": f'case $1 in ask|task) exec python "{ROOT}/manage.py" "$@";; esac\n'
    'exec hand-over agentkit "$@"',
}
READY = {"serve": "AgentKit is at", "worker": WORKER_READY}
PRELUDE = Path(__file__).with_name("prelude.sh")
OWN_ADDRESS = r"(?:http://)?\b(?:127\.0\.0\.1|localhost):8000\b"
ANY_ADDRESS = r"\b[a-z][a-z+]*://[^\s/\"'$]+"


def make_programs(folder):
    for name in PROGRAMS.split():
        (folder / name).symlink_to(require(name))
    for name, script in SCRIPTS.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return folder


def fits(shown, printed):
    """Space does not count, and `…` stands for anything."""
    pieces = "".join(shown.split()).split("…")
    return re.fullmatch(".*".join(map(re.escape, pieces)), "".join(printed.split()))


def same_shape(shown, real):
    """Whether JSON has the keys and the types that an example shows."""
    if isinstance(shown, dict) and isinstance(real, dict):
        return shown.keys() == real.keys() and all(same_shape(shown[k], real[k]) for k in shown)
    if isinstance(shown, list) and isinstance(real, list):
        return not shown or (bool(real) and same_shape(shown[0], real[0]))
    return type(shown) is type(real)


class Reader:
    """Every block of the page must be run, or taken and given to whatever reads it."""

    def __init__(self, page, folder, programs, elsewhere):
        self.left = [block for block in blocks(page) if block.language != "text"]
        self.home, self.folder, self.notes = folder, folder / "project", folder / "notes"
        self.notes.mkdir()
        (self.notes / "log").touch()
        self.programs, self.elsewhere, self.running = programs, elsewhere, {}
        # Patterns in the examples, and the stand-ins that take their place.
        self.swaps = {
            r"\S*venv/bin/": "",
            r"(?<![\w./~])/(mnt|srv|opt|var|tmp|home)/": f"{self.folder}/",
        }

    def use(self, server, token=""):
        self.server = server
        (self.home / ".agentkit").unlink(missing_ok=True)
        (self.home / ".agentkit").symlink_to(server.data)
        self.env = server.env | {
            **{"HOME": str(self.home), "PATH": str(self.programs), "EDITOR": "cat"},
            **{"BROWSER": "true", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"},
            **{"DOCS_NOTES": str(self.notes), "DOCS_PORT": str(server.port)},
            **{"AGENTKIT_URL": server.url, "TOKEN": token, "AGENTKIT_TOKEN": token},
        }
        return self

    def local(self, code):
        """With no address but those of this test's servers."""
        swaps = self.swaps | {
            OWN_ADDRESS: self.server.url,
            r"(?<=--port )\d+": str(self.server.port),
            ANY_ADDRESS: self.elsewhere,
        }
        # In one pass, so that no stand-in is itself replaced.
        patterns = "|".join(f"(?P<n{n}>{pattern})" for n, pattern in enumerate(swaps))
        return re.sub(patterns, lambda found: [*swaps.values()][int(found.lastgroup[1:])], code)

    def take(self, language):
        found = [block for block in self.left if block.language == language]
        assert found, f"The page has no {language} block."
        self.left.remove(found[0])
        return found[0].code

    def run(self, before=None):
        """Saves the files and runs the programs, up to the first block that holds `before`."""
        printed = ""
        for block in [*self.left]:
            if before and before in block.code:
                break
            if block.file or block.language in ("sh", "python"):
                self.left.remove(block)
                printed += self.execute(block)
        return printed

    def save(self, name, content):
        path = self.folder / name.replace("~", str(self.home))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)

    def execute(self, block):
        if block.file:
            self.save(block.file, block.code)
            return ""
        code = self.local(block.code)
        if block.language == "python":
            code = f"python -c {shlex.quote(code)}"
        printed = self.shell(code, block.place)
        if block.shown:
            assert fits(self.local(block.shown.code), printed), f"{block.place} printed {printed}"
        return printed

    def shell(self, code, place):
        """Variables and functions are kept for the next block, as a terminal would keep them."""
        kept, output, errors = (self.notes / name for name in ("kept", "output", "errors"))
        output.write_text("")
        script = f'source "{PRELUDE}"; set -a\n{code}\n[ $? = 0 ]; wait; env -0 >"{kept}"'
        with output.open("a") as stdout, errors.open("a") as stderr:
            shell = subprocess.Popen(
                [self.programs / "bash", "-c", script],
                **{"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": stderr},
                **{"env": self.env, "cwd": self.folder, "start_new_session": True},
            )
        try:
            until(lambda: self.answer_calls() or shell.poll() is not None, 300)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
        failed = shell.wait() or (self.notes / "failed").exists()
        assert not failed, f"{place} failed:\n{errors.read_text()}\n{output.read_text()[-2000:]}"
        self.env = dict(each.split("=", 1) for each in kept.read_text().split("\0") if each)
        return output.read_text()

    def answer_calls(self):
        for call in self.notes.glob("*.call"):
            caller = psutil.Process(int(call.stem))
            call.write_text(f"{self.carry_out(caller.cmdline()[2:], caller)}\n")
            call.unlink()

    def carry_out(self, words, caller):
        """`agentkit` starts as the tests' servers do, which is several times faster."""
        if words[:2] == ["make", "run"]:
            words = commands.recipe(words[1:])[-1]
        if (program := Path(words[0]).name) != "agentkit":
            assert program in commands.NOT_RUN, f"Nothing runs {shlex.join(words)}"
            commands.check(words)
            return 0
        launcher, arguments = copy.copy(self.server), words[1:]
        launcher.env = launcher.own_env = caller.environ() | {"PATH": os.environ["PATH"]}
        launcher.folder = caller.cwd()
        if arguments[0] in READY and "--check" not in arguments:
            return self.start(launcher, *arguments)
        streams = (Path(f"/proc/{caller.pid}/fd/{number}") for number in (1, 2))
        return launcher.launch(arguments, *streams).wait(300)

    def start(self, launcher, name, *options):
        """As in a second terminal, where it takes the place of the last one of its kind."""
        self.stop(name)
        port, before = ["--port", str(self.server.port)] * (name == "serve"), len(self.log)
        process = launcher.launch([name, *port, *options], *[self.notes / "log"] * 2)
        self.running[name] = process
        until(lambda: READY[name] in self.log[before:] or process.poll() is not None, 120)
        assert process.poll() is None, self.log
        return 0

    @property
    def log(self):
        """What the servers and workers that the examples began have said."""
        return (self.notes / "log").read_text()

    def stop(self, *names):
        for name in self.running.keys() & (names or READY):
            (process := self.running.pop(name)).kill()
            process.wait()
