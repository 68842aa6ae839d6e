"""A working folder, as git sees it. No command may be running in it meanwhile."""

import contextlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from chat.tools.folders import Entry, opened, remove, too_deep, walk
from chat.tools.tool import ToolError
from experts.tasks.project.archives import DOT_GIT, leads_out
from experts.tasks.project.git import Repository
from experts.tasks.project.limits import GENERATED, MOST_BYTES, MOST_FILES

# Unlike a pattern to ignore, no .gitignore can overrule these.
NOT_GENERATED = [f":(exclude,glob)**/{name}{end}" for name in GENERATED for end in ("", "/**")]
TOO_LARGE = f"A project holds at most {MOST_FILES:,} files and {MOST_BYTES // 2**20} MB."


@dataclass(frozen=True)
class Tree:
    repository: Repository
    folder: Path

    @property
    def caches(self) -> Path:
        """For what tools write among the installed packages, which all folders share."""
        return Path(f"{self.folder}.caches")

    def check_out(self, tree: str) -> None:
        self.remove()
        self.folder.mkdir(parents=True)
        self.repository.run("read-tree", "--reset", "-u", tree, tree=self.folder)

    def restore(self, tree: str) -> None:
        """A folder that is right already keeps its ignored files, such as a build's output."""
        with contextlib.suppress(OSError, ToolError):  # whatever a crash has left of it
            if self.folder.exists() and self.store() == self.repository.tree_of(tree):
                return
        self.check_out(tree)

    def store(self) -> str:
        """The hash of the tree that the folder holds now."""
        self.disarm()
        self.repository.run("add", "--all", "--", *NOT_GENERATED, tree=self.folder)
        return self.repository.ask("write-tree", tree=self.folder)

    def disarm(self) -> None:
        """Deletes what git must not meet, or the user be handed.

        Git would obey the settings of a repository inside, and wait for ever on a pipe.
        """
        files = size = 0
        with opened(self.folder) as top:
            for entry in walk(top):
                is_work = set(entry.path.split("/")).isdisjoint(GENERATED)
                if too_deep(entry):
                    raise ToolError("The folders are nested too deeply.")
                if is_harmful(entry, is_work):
                    delete(entry, self.folder)
                elif is_work and not stat.S_ISDIR(entry.status.st_mode):
                    files, size = files + 1, size + entry.status.st_size
        if files > MOST_FILES or size > MOST_BYTES:
            raise ToolError(TOO_LARGE)

    def make_room_for(self, name: str) -> None:
        """A folder to mount on. A link in its place, or on the way to it, would move the mount."""
        place = self.folder
        for each in name.split("/"):
            if not (place := place / each).is_dir() or place.is_symlink():
                place.unlink(missing_ok=True)
                place.mkdir()

    def remove(self) -> None:
        remove(self.folder)
        remove(self.caches)
        for suffix in ("index", "index.lock"):
            Path(f"{self.folder}.{suffix}").unlink(missing_ok=True)


def is_harmful(entry: Entry, is_work: bool) -> bool:
    if DOT_GIT.fullmatch(entry.name):
        return True
    if stat.S_ISLNK(mode := entry.status.st_mode):
        return is_work and leads_out(entry.path, os.readlink(entry.name, dir_fd=entry.parent))
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def delete(entry: Entry, root: Path) -> None:
    if stat.S_ISDIR(entry.status.st_mode):
        remove(root / entry.path)
    else:
        os.unlink(entry.name, dir_fd=entry.parent)
