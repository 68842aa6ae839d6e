"""The Python and Node projects inside a repository, such as `backend/` and `frontend/`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from experts.tasks.checks.check import PYTHON, SCRIPT, TEST_FILE, own_paths
from experts.tasks.project.git import Repository
from experts.tasks.project.manifests import NODE_FILES, PYTHON_FILES, Manifests

DEEPEST, MOST_FOLDERS = 3, 20
# A manifest in one of these is no project of its own.
ASIDE = re.compile(
    r"(^|/)(\.[^/]*|docs?|examples?|samples?|tests?|__tests__|fixtures?|vendor|third_party|dist)/"
)


@dataclass(frozen=True)
class Part:
    """`folder` is empty or ends in a slash. `paths` are its files, without those of `inner` parts.

    One that only holds others, or has no code yet, is installed but not checked. A member of an
    npm workspace is checked but not installed.
    """

    language: Literal["python", "node"]
    folder: str
    manifests: Manifests
    paths: Sequence[str]
    inner: tuple[str, ...] = ()
    is_checked: bool = True
    is_installed: bool = True


@dataclass(frozen=True)
class Layout:
    paths: list[str]
    parts: list[Part]

    @classmethod
    def at(cls, repository: Repository, commit: str) -> Self:
        paths = repository.paths(commit)
        found = manifests_in(repository, commit, paths)
        parts = [*python_parts(found, paths), *node_parts(found, paths)]
        if not any(part.is_checked for part in parts) and has_tests(paths, SCRIPT):
            parts.append(Part("node", "", found[""], paths))
        return cls(paths, parts)


def manifests_in(repository: Repository, commit: str, paths: Sequence[str]) -> dict[str, Manifests]:
    """By folder, the outer ones first."""
    names: dict[str, list[str]] = {"": []}
    for path in sorted(paths, key=lambda path: path.count("/")):
        folder = path.removesuffix(name := path.rpartition("/")[2])
        is_near = folder.count("/") <= DEEPEST and (folder in names or len(names) < MOST_FOLDERS)
        if name in PYTHON_FILES + NODE_FILES and is_near and not ASIDE.search(folder):
            names.setdefault(folder, []).append(name)
    wanted = [folder + name for folder in names for name in names[folder]]
    read = repository.read(commit, wanted) if wanted else {}
    return {
        folder: Manifests({name: read.get(folder + name, b"") for name in names[folder]})
        for folder in names
    }


def python_parts(found: dict[str, Manifests], paths: Sequence[str]) -> Iterator[Part]:
    """Pytest and mypy look into every folder, so a part that is checked covers those inside it."""
    folders = [name for name in found if not name or found[name].files.keys() & {*PYTHON_FILES}]
    has_node = any("package.json" in each.files for each in found.values())
    covered: tuple[str, ...] = ()
    for folder in folders:
        if folder.startswith(covered):
            continue
        manifests, inner = found[folder], inside(folder, folders)
        own = own_paths(paths, folder, inner)
        # A script or two beside other projects are not one.
        is_declared = manifests.pyproject or manifests.pip_arguments
        is_meant = bool(is_declared or has_tests(own, PYTHON) or not (inner or has_node))
        is_checked = is_meant and any(re.search(PYTHON, path) for path in own)
        covered += (folder,) * is_checked
        yield Part("python", folder, manifests, own, is_checked=is_checked)


def node_parts(found: dict[str, Manifests], paths: Sequence[str]) -> Iterator[Part]:
    """The test script at the top of a workspace stands for those of its members."""
    folders = [folder for folder in found if "package.json" in found[folder].files]
    for folder in folders:
        manifests, inner = found[folder], inside(folder, folders)
        outer = (found[each] for each in folders if folder in inside(each, folders))
        workspaces = [each for each in outer if each.is_workspace]
        if any(each.test_script for each in workspaces):
            continue
        inner = () if manifests.is_workspace and manifests.test_script else inner
        own = own_paths(paths, folder, inner)
        is_checked = bool(not inner or manifests.test_script or has_tests(own, SCRIPT))
        yield Part("node", folder, manifests, own, inner, is_checked, not workspaces)


def inside(folder: str, folders: Sequence[str]) -> tuple[str, ...]:
    return tuple(each for each in folders if each.startswith(folder) and each != folder)


def has_tests(paths: Sequence[str], language: str) -> bool:
    return any(re.search(language, path) and TEST_FILE.search(path) for path in paths)
