"""What can be known of a command without running it: that all it names exists."""

import os
import re
import shlex
import subprocess
import tomllib
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import yaml
from django.core.management import get_commands, load_command_class

from agentkit_client.terminal.commands import commands as client_commands
from tests.support.processes import ROOT

# An example's use of these is checked, and not executed. Any other program must really run.
NOT_RUN = {
    "apt": "changes the machine; the packages must be those that CI or the image installs",
    "sudo": "changes the machine",
    "docker": "needs Docker, and downloads images",
    "pip": "downloads",
    "uv": "downloads",
    "npm": "downloads, and writes into the checkout",
    "pytest": "is this suite",
    "make": "runs this suite, or writes into the checkout; `make run` is executed",
    "python": "`-m` starts a long benchmark, or writes into the checkout",
}


def options_in(words):
    return {word.partition("=")[0] for word in words if re.match("--[a-z]", word)}


def operands_in(words):
    return [word for word in words if not word.startswith("-")]


def agentkit(words):
    if not (names := [word for word in words[:2] if re.fullmatch("[a-z][a-z_-]*", word)]):
        return
    if command := client_commands.commands.get(names[0]):
        if names[1:] and hasattr(command, "commands"):
            assert names[1] in command.commands
            command = command.commands[names[1]]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    else:
        assert names[0] in get_commands()
        command = load_command_class(get_commands()[names[0]], names[0])
        known = set(command.create_parser("agentkit", names[0])._option_string_actions)
    assert options_in(words) <= known | {"--help"}


def python(words):
    if words[:1] == ["manage.py"]:
        agentkit(words[1:])
    elif words[:1] == ["-m"]:
        if words[1].startswith(("benchmarks.", "scripts.")):
            file = Path(import_module(words[1]).__file__)
            source = file.with_name(file.name.replace("__init__", "__main__")).read_text()
            assert options_in(words) <= set(re.findall('"(--[a-z-]+)"', source))
        else:
            assert find_spec(words[1])


def recipe(words):
    """The project's own commands among those that `make` would run."""
    dry_run = ["make", "--dry-run", "--silent", "--directory", ROOT, *words]
    # No more of the environment, which holds the arguments of `make test`.
    lines = subprocess.check_output(
        dry_run, text=True, env={"PATH": os.environ["PATH"]}
    ).splitlines()
    own = (".venv/bin/agentkit", ".venv/bin/python -m scripts")
    return [shlex.split(line) for line in lines if line.startswith(own)]


def make(words):
    for command in recipe(words):
        check(command)


def pip(words):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for extras in re.findall(r"\[(.*?)]", " ".join(words)):
        assert set(extras.split(",")) <= project["optional-dependencies"].keys()


def docker(words):
    if words[:1] != ["compose"] or not (operands := operands_in(words[1:])):
        return
    if "agentkit" in words:
        agentkit(words[words.index("agentkit") + 1 :])
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    verb, *named = operands
    if verb in ("exec", "run", "logs", "stop", "start", "restart"):
        assert set(named[:1] if verb in ("exec", "run") else named) <= services.keys()


def apt(words):
    installed = (ROOT / ".ci/run").read_text() + (ROOT / "Dockerfile").read_text()
    assert set(operands_in(words)[1:]) <= set(re.findall(r"[\w.+-]+", installed))


def npm(words):
    if words[:1] == ["run"]:
        assert f'"{words[1]}":' in (ROOT / "package.json").read_text()


def files(words):
    assert all((ROOT / word.partition("::")[0]).exists() for word in words if "/" in word)


def uv(words):
    files([word for word in words if word.endswith(".py")])


def sudo(words):
    if words[0] in CHECKS:
        check(words)


CHECKS = {each.__name__: each for each in (agentkit, python, make, pip, docker, apt, npm, uv, sudo)}
CHECKS |= {"pytest": files, "python3": python}


def check(words):
    """Passes over a program that is not ours, and variables before the program."""
    while words and re.match(r"[A-Z_]+=", words[0]):
        words = words[1:]
    if words and (checker := CHECKS.get(Path(words[0]).name)):
        checker(words[1:])
