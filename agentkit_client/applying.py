"""The one thing that changes a user's folder.

The patch is applied to copies, which are kept until they are all in place. So after a power cut,
applying it again first takes back the half that was done.
"""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentkit_client import swapping
from agentkit_client.errors import AgentKitError
from agentkit_client.git import apart
from agentkit_client.swapping import AFTER, BEFORE, BEGUN, discard, files_in, is_file, swap

APPLY = ("apply", "--whitespace=nowarn", "--no-ignore-whitespace")


def apply_patch(patch: bytes, folder: Path) -> list[str]:
    if not patch.strip():
        return []
    copies = copies_for(patch, folder := folder.resolve())
    with locked(folder) as lock:
        if (copies / BEGUN).exists():
            swap(folder, copies / AFTER, copies / BEFORE)
        discard(copies)
        names = files_changed(patch, folder)
        prepare(patch, folder, names, copies)
        # Not `subprocess.run`, which would kill it at a Ctrl-C.
        program = subprocess.Popen(
            [sys.executable, "-I", "-S", swapping.__file__, folder, copies],
            stderr=subprocess.PIPE,
            pass_fds=[lock],
            start_new_session=True,
        )
        why = program.communicate()[1].decode(errors="replace").strip()
        if program.returncode:
            raise AgentKitError("folder", why or "It was cut off. Apply it again.")
    return names


def files_changed(patch: bytes, folder: Path) -> list[str]:
    """Git refuses a path that is outside the folder, in `.git` or beyond a link."""
    with apart(folder) as git:
        if (trial := git.attempt(*APPLY, "--check", given=patch)).returncode:
            there = not git.attempt(*APPLY, "--check", "--reverse", given=patch).returncode
            why = "It has the changes already." if there else trial.stderr.decode(errors="replace")
            raise AgentKitError("folder", f"Nothing in {folder} was changed. {why.strip()}")
        # In reverse, a file that is renamed is listed under its old name.
        listings = (git.run(*APPLY, "--numstat", "-z", *way, given=patch) for way in ([], ["-R"]))
        return sorted({line.split("\t", 2)[2] for lines in listings for line in lines})


def prepare(patch: bytes, folder: Path, names: Sequence[str], copies: Path) -> None:
    before, after = copies / BEFORE, copies / AFTER
    copies.mkdir(mode=0o700, parents=True)
    before.mkdir()
    for name in names:
        if is_file(folder / name):
            (before / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(folder / name, before / name, follow_symlinks=False)
    shutil.copytree(before, after, symlinks=True)
    with apart(after) as git:
        git.run(*APPLY, given=patch)
    for path in files_in(before) & files_in(after):
        keep_access(before / path, after / path)


def keep_access(old: Path, new: Path) -> None:
    """Git knows only whether a file can be run, and would let everybody read a private one."""
    if not (old.is_symlink() or new.is_symlink()):
        mode, runs = old.stat().st_mode & 0o777, new.stat().st_mode & 0o100
        if mode & 0o100 != runs:
            mode = mode | (mode & 0o444) >> 2 if runs else mode & 0o666
        new.chmod(mode)


def copies_for(patch: bytes, folder: Path) -> Path:
    """Not in the project, whose files may come from anybody."""
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state").resolve()
    return state / "agentkit" / hashlib.sha256(os.fsencode(folder) + b"\0" + patch).hexdigest()


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[int]:
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock
    finally:
        os.close(lock)
