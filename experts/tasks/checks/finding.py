"""Finds the checks of a Python or Node project."""

import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import replace

from experts.tasks.checks.check import FILES, PYTHON, SCRIPT, TEST_FILE, Check
from experts.tasks.project.manifests import Manifests, table
from experts.tasks.project.parts import Layout

RUFF = "ruff check --no-cache --no-fix --force-exclude --output-format=concise"
MYPY = "python -m mypy --cache-dir=/dev/null --no-color-output"
PYTEST = "python -m pytest -q --tb=short -p no:cacheprovider"
# Syntax errors, undefined names and the like, for a project that has chosen no style.
MISTAKES = "--isolated --select=E9,F63,F7,F82"
# Bandit's rules, but for those against `assert`, `random`, `pass` and any use of a program.
BANDIT = "--isolated --select=S --ignore=S101,S110,S112,S311,S603,S607"
NOT_IN_TESTS = "--per-file-ignores='**/tests/**:S,test_*.py:S,*_test.py:S,conftest.py:S'"
DANGERS = (
    r"(^|[^.[:alnum:]_$])eval\(|new Function\(|rejectUnauthorized: *false"
    r"|NODE_TLS_REJECT_UNAUTHORIZED|(^|[^.[:alnum:]_$])exec(Sync)?\(`[^`]*\$\{"
    r"|BEGIN [A-Z ]*PRIVATE KEY|AKIA[0-9A-Z]{16}|gh[pousr]_[A-Za-z0-9]{36}"
)
# grep ends with 1 when it has found nothing.
SCAN = (
    f"grep -rnHoE --exclude-dir=node_modules --exclude-dir=.venv --exclude='*.min.js' "
    f"--include='*.[jt]s' --include='*.[jt]sx' --include='*.[cm][jt]s' {shlex.quote(DANGERS)} "
    f"{FILES}; test $? = 1"
)
NODE_LINTERS = {"eslint": "eslint", "oxlint": "oxlint", "@biomejs/biome": "biome lint"}
NODE_RUNNERS = {"vitest": "vitest run", "jest": "jest", "node --test": "node --test"}


def checks_in(layout: Layout) -> Iterator[Check]:
    for part in layout.parts:
        find = python_checks if part.language == "python" else node_checks
        for check in find(part.paths, part.manifests) if part.is_checked else ():
            name = f"{part.folder} {check.name}".strip()
            yield replace(check, name=name, folder=part.folder, inner=part.inner)


def on_files(name: str, command: str, covers: str, added: bool = False) -> Check:
    return Check(name, f"{command} .", "error", f"{command} {FILES}", covers, added)


def python_checks(paths: Collection[str], manifests: Manifests) -> Iterator[Check]:
    def is_set_up(tool: str, *files: str) -> bool:
        section = f"[{tool}]".encode() in manifests.files.get("setup.cfg", b"")
        return (
            section or tool in table(manifests.pyproject, "tool") or any(f in paths for f in files)
        )

    if is_set_up("mypy", "mypy.ini", ".mypy.ini"):
        chosen = table(manifests.pyproject, "tool", "mypy").keys() & {
            "files",
            "packages",
            "modules",
        }
        whole = MYPY if chosen else f"{MYPY} ."
        yield Check("types (mypy)", whole, "error", f"{MYPY} {FILES}", PYTHON, runs_code=True)
    else:
        yield Check("types (mypy)", f"{MYPY} --ignore-missing-imports .", added=True)
    if is_set_up("ruff", "ruff.toml", ".ruff.toml"):
        yield on_files("lint (ruff)", RUFF, PYTHON)
    elif is_set_up("flake8", ".flake8"):
        yield on_files("lint (flake8)", "python -m flake8 --extend-exclude=.venv", PYTHON)
    else:
        yield on_files("lint (ruff)", f"{RUFF} {MISTAKES}", PYTHON, added=True)
    yield tests("tests (pytest)", PYTEST, PYTEST, PYTHON)
    scan = f"{RUFF} {BANDIT} {NOT_IN_TESTS}"
    yield Check("security (ruff)", f"{scan} .", "critical", f"{scan} {FILES}", PYTHON, added=True)


def node_checks(paths: Collection[str], manifests: Manifests) -> Iterator[Check]:
    scripts = {name: str(text) for name, text in table(manifests.package, "scripts").items()}

    def script(*names: str) -> str:
        return next((f"npm run --silent {name}" for name in names if name in scripts), "")

    if types := script("typecheck", "type-check") or ("tsconfig.json" in paths and "tsc --noEmit"):
        yield Check("types (node)", types)
    packages = manifests.node_packages
    linter = next((command for name, command in NODE_LINTERS.items() if name in packages), "")
    if linter or script("lint"):
        partial = linter and f"{linter} {FILES}"
        yield Check("lint (node)", script("lint") or f"{linter} .", "error", partial, SCRIPT)
    own = manifests.test_script
    chosen = own or "node --test"
    runner = next(
        (command for name, command in NODE_RUNNERS.items() if chosen.startswith(name)), ""
    )
    # Options in the script may be what makes the tests work.
    alone = runner if not re.search(r" -(?!-test\b)", chosen) else ""
    yield tests("tests (node)", script("test") if own else chosen, alone, SCRIPT)
    yield Check("security (node)", SCAN.replace(FILES, "."), "critical", SCAN, SCRIPT, added=True)


def tests(name: str, whole: str, runner: str, language: str) -> Check:
    covers = f"^(?=.*{language}).*{TEST_FILE.pattern}"
    partial = runner and f"{runner} {FILES}"
    return Check(name, whole, "critical", partial, covers, runs_code=True, is_tests=True)
