"""The `agentkit` command, which is also `manage.py`."""

import importlib
import os
import sys

# DRF loads whichever of these it finds, for features that are not used here. They take 15 MB.
UNUSED_BY_DRF = ("django.contrib.postgres", "requests", "pygments")
# They start no Django, which a remote server does not need.
CLIENT_COMMANDS = ("ask", "task")
HELP = """\
Usage: agentkit COMMAND [--help]

  serve     Serves the portal and the API.
  ask       Asks the agent, the board or a team.
  task      Takes requirements to a patch that has passed the project's checks.
  token     Prints a new API token for a user.
  doctor    Checks the installation, and says how to fix it.
  backup    Saves the database, files and keys in one file.
  restore   Restores a backup.
  move      Moves the data from SQLite to PostgreSQL.
  migrate   Updates the database. `serve` does that too.
  worker    Executes runs, in an installation with Redis.
  evaluate  Compares one answer, a plain vote and the board.
  probe     Tries whether a model searches when it should.

`agentkit help` also lists Django's commands, such as changepassword."""


def load_drf_lightly() -> None:
    hidden = [name for name in UNUSED_BY_DRF if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    importlib.import_module("rest_framework.compat")
    for name in hidden:
        del sys.modules[name]


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "agentkit_site.settings")
    if sys.argv[1:] in ([], ["--help"], ["-h"]):
        print(HELP)
        return
    if set(sys.argv[1:2]).intersection(CLIENT_COMMANDS):
        from agentkit_client.terminal.commands import commands
        from agentkit_site import local

        commands(prog_name="agentkit", obj=local.connect)
    from django.core.management import execute_from_command_line

    load_drf_lightly()
    execute_from_command_line(sys.argv)
    if sys.argv[1:] == ["help"]:
        print("\n[client]", *CLIENT_COMMANDS, sep="\n    ")
