"""The data folder, into a backup and out of it. Links in a workspace are never followed."""

import os
import shutil
import sqlite3
import stat
import tarfile
import tempfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path

from django.conf import settings
from django.db import connection

from agentkit_site.backups import pairing
from agentkit_site.backups.archive import FILES, Member, Writer
from agentkit_site.backups.problems import Refused
from chat.tools import folders

# Of this machine, or made again when needed. A restore leaves them as they are.
LOCAL = (
    *("backups", "models", "static", "workers", "address", ".env", "lost+found"),
    *("tmp*", "*.lock", "*.log", "db.sqlite3*", pairing.MARK),
)
REBUILT = ("tasks/work", "claim_token")
TRIES, HELD_IN_MEMORY = 3, 2**22


def contents(folder: Path) -> list[Path]:
    """Whatever is not known to be dispensable, so that a new feature cannot be forgotten."""
    database = Path(connection.settings_dict["NAME"]).name
    local = [*LOCAL, f"{database}*"] if connection.vendor == "sqlite" else LOCAL
    return sorted(p for p in folder.iterdir() if not any(fnmatch(p.name, each) for each in local))


def entries() -> Iterator[folders.Entry]:
    """A link directly in the data folder is the admin's own, and stands for what it names."""
    for top in contents(settings.DATA_DIR):
        with folders.unless_gone(), folders.opened((real := top.resolve()).parent) as parent:
            yield folders.Entry(top.name, real.name, parent, real.lstat())
            with folders.opened(real) as inner:
                yield from folders.walk(inner, f"{top.name}/", lambda e: e.path not in REBUILT)


def version(status: os.stat_result) -> str:
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_mode}"


class Copier:
    """Each `copy` adds what is new or has changed since the one before."""

    def __init__(self, writer: Writer, seen: sqlite3.Connection, own: Collection[int]) -> None:
        self.writer, self.seen, self.own = writer, seen, own
        self.notes: list[str] = []

    def copy(self) -> None:
        for entry in entries():
            key = os.fsencode(f"{entry.path} {version(entry.status)}")
            wanted = entry.path not in REBUILT and entry.status.st_ino not in self.own
            if (
                wanted
                and self.seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", [key]).rowcount
            ):
                with folders.unless_gone():
                    self.add(entry)

    def add(self, entry: folders.Entry) -> None:
        info, mode = tarfile.TarInfo(FILES + entry.path), entry.status.st_mode
        info.mode, info.mtime = mode & 0o777, int(entry.status.st_mtime)
        if stat.S_ISREG(mode):
            self.add_file(entry, info)
        elif stat.S_ISLNK(mode):
            info.type, info.linkname = tarfile.SYMTYPE, os.readlink(entry.name, dir_fd=entry.parent)
            self.writer.add(info)
        elif stat.S_ISDIR(mode):
            info.type = tarfile.DIRTYPE
            self.writer.add(info)
            if folders.too_deep(entry):
                self.notes.append(f"{entry.path!r} is nested too deeply, and was saved empty.")

    def add_file(self, entry: folders.Entry, info: tarfile.TarInfo) -> None:
        """By way of a copy, since a tar states a size first and a command may be writing."""
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        try:
            number = os.open(entry.name, flags, dir_fd=entry.parent)
        except PermissionError:
            # An agent can make such a file, and must not be able to stop all backups by that.
            if not entry.path.startswith("workspaces/"):
                raise
            self.notes.append(f"{entry.path!r} may not be read, and was left out.")
            return
        with (
            open(number, "rb") as file,  # noqa: PTH123
            tempfile.SpooledTemporaryFile(HELD_IN_MEMORY, dir=str(settings.DATA_DIR)) as copy,
        ):
            for _ in range(TRIES):
                if not stat.S_ISREG((before := os.fstat(number)).st_mode):
                    return
                file.seek(0), copy.seek(0)
                shutil.copyfileobj(file, copy)
                if version(os.fstat(number)) == version(before):
                    break
            else:
                self.notes.append(f"{entry.path!r} kept changing, and was saved as it then was.")
            info.size = copy.tell()
            copy.seek(0)
            self.writer.add(info, copy)


@contextmanager
def copier(writer: Writer, own: Collection[int]) -> Iterator[Copier]:
    """`own` are the inodes of the backup itself. What has been seen is kept on disk."""
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (file blob PRIMARY KEY) WITHOUT ROWID")
        yield Copier(writer, seen, own)


def unpack(member: Member, root: Path) -> None:
    """A later member replaces an earlier one of its name."""
    info = member.info
    *parents, name = parts = info.name.removeprefix(FILES).split("/")
    if {"", ".", ".."}.intersection(parts) or not (info.isfile() or info.isdir() or info.issym()):
        raise Refused(f"The backup holds {info.name!r}, which no backup of AgentKit can.")
    with folders.opened(root, parents, create=True) as parent:
        with suppress(FileNotFoundError):
            if not stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode):
                os.unlink(name, dir_fd=parent)
            elif info.isdir():
                return
            else:
                shutil.rmtree(name, dir_fd=parent)
        if info.isdir():
            os.mkdir(name, info.mode & 0o777 | 0o700, dir_fd=parent)
        elif info.issym():
            os.symlink(info.linkname, name, dir_fd=parent)
        else:
            number = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=parent)
            with open(number, "wb") as file:  # noqa: PTH123
                shutil.copyfileobj(member.content, file)
                file.flush()
                os.chmod(number, info.mode & 0o777)  # noqa: PTH101
                os.utime(number, (info.mtime, info.mtime))
