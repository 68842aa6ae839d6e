import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import ConfigDict, StringConstraints

from chat.protocol import Shape
from chat.protocol.tasks import Severity

FILES = "{files}"
PYTHON, SCRIPT = r"\.pyi?$", r"\.[cm]?[jt]sx?$"
# Linux takes no argument longer than 128 KiB.
LONGEST_LIST = 30_000
TEST_FILE = re.compile(
    r"(^|/)(test_[^/]*\.py|[^/]*_test\.py|tests\.py|([^/]*[._-])?(test|spec)\.[cm]?[jt]sx?"
    r"|(tests?|__tests__)/.*\.[cm]?[jt]sx?)$"
)


class GivenCheck(Shape):
    """It runs at the end. With `{files}` it also runs after each task, on what that changed."""

    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
    command: Annotated[
        str, StringConstraints(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$", max_length=20_000)
    ]


@dataclass(frozen=True)
class Check:
    """`whole` checks everything, and `partial` the changed files whose paths match `covers`.

    `added`: it is AgentKit's and not the project's, so only faults that are new count.
    `runs_code`: a test that is written before its code would not pass it.
    `is_tests`: its output names no faults that could be compared.
    It runs in `folder`, and leaves the changes in the folders `inner` to their own checks.
    """

    name: str
    whole: str
    severity: Severity = "error"
    partial: str = ""
    covers: str = ""
    added: bool = False
    runs_code: bool = False
    is_tests: bool = False
    folder: str = ""
    inner: tuple[str, ...] = ()

    @classmethod
    def given(cls, given: GivenCheck) -> "Check":
        partial = given.command if FILES in given.command else ""
        return cls(given.name, given.command.replace(FILES, "."), partial=partial)

    def command(self, paths: Sequence[str] | None = None) -> str:
        """For these files, or for everything. Empty if none of them concerns it."""
        return in_folder(self.folder, self.whole if paths is None else self.for_files(paths))

    def for_files(self, paths: Sequence[str]) -> str:
        own = own_paths(paths, self.folder, self.inner)
        # The prefix keeps a name from being read as an option.
        listed = shlex.join(f"./{path}" for path in own if re.search(self.covers, path))
        if not (self.partial and listed):
            return ""
        return self.whole if len(listed) > LONGEST_LIST else self.partial.replace(FILES, listed)


def in_folder(folder: str, command: str) -> str:
    return f"cd ./{shlex.quote(folder)} && ({command})" if folder and command else command


def own_paths(paths: Sequence[str], folder: str, inner: tuple[str, ...]) -> list[str]:
    """As seen from the folder."""
    own = (path for path in paths if path.startswith(folder) and not path.startswith(inner))
    return [path.removeprefix(folder) for path in own]
