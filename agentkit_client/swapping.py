"""Puts one version of some files in place of another, and goes back if that fails.

It is run as a program of its own, so that killing the command does not stop it halfway.
"""

import contextlib
import os
import shutil
import sys
from pathlib import Path

DRAFT = ".agentkit-draft"
# What the folder of copies holds.
BEFORE, AFTER, BEGUN = "before", "after", "begun"


def is_file(path: Path) -> bool:
    """A link counts as one, and nothing beyond a link does."""
    return path.parent.resolve() == path.parent and (path.is_symlink() or path.is_file())


def content(path: Path) -> tuple[bytes, int] | Path | None:
    if not is_file(path):
        return None
    return (
        path.readlink() if path.is_symlink() else (path.read_bytes(), path.stat().st_mode & 0o100)
    )


def files_in(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if is_file(path)}


def flush(path: Path) -> None:
    if not path.is_symlink():
        os.fsync(file := os.open(path, os.O_RDONLY))
        os.close(file)


def put(source: Path, target: Path) -> None:
    """At every moment the target is whole."""
    if target.parent.resolve() != target.parent:
        raise OSError(f"{target} is beyond a link")
    target.parent.mkdir(parents=True, exist_ok=True)
    (draft := target.with_name(DRAFT)).unlink(missing_ok=True)
    try:
        shutil.copy2(source, draft, follow_symlinks=False)
        flush(draft)
        draft.replace(target)
        flush(target.parent)
    finally:
        draft.unlink(missing_ok=True)


def swap(folder: Path, old: Path, new: Path) -> None:
    """Only files that are as in `old` change, so it can be done again, or in reverse."""
    coming = files_in(new)
    for name in files_in(old) - coming:
        if content(folder / name) == content(old / name):
            (folder / name).unlink()
        with contextlib.suppress(OSError):  # at the first folder that holds something
            for parent in name.parents[:-1]:
                (folder / parent).rmdir()
    for name in sorted(coming):
        if content(folder / name) == content(old / name):
            put(new / name, folder / name)


def discard(copies: Path) -> None:
    (copies / BEGUN).unlink(missing_ok=True)  # first, since half of them would mislead
    if copies.exists():
        shutil.rmtree(copies)


def main(folder: Path, copies: Path) -> str | None:
    (copies / BEGUN).touch()
    for path in (*copies.rglob("*"), copies, copies.parent):
        flush(path)
    try:
        swap(folder, copies / BEFORE, copies / AFTER)
    except OSError as error:
        swap(folder, copies / AFTER, copies / BEFORE)
        discard(copies)
        return f"Nothing in {folder} was changed. {error}"
    discard(copies)
    return None


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
