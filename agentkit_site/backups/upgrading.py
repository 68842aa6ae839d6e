"""What comes before a change of the schema, so that no version spoils another's data."""

import fcntl
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.loader import MigrationLoader

from agentkit_site.backups import guard, pairing
from agentkit_site.backups.problems import Refused


def unknown(migrations: Iterable[tuple[str, str]], loader: MigrationLoader) -> str:
    """One that only a newer version has, if there is any."""
    return next((".".join(key) for key in migrations if key not in loader.graph.nodes), "")


def pending() -> int:
    """How many migrations the database lacks. Refuses one that this version must not use."""
    pairing.check()
    loader = MigrationLoader(connection)
    if newer := unknown(loader.applied_migrations, loader):
        raise Refused(
            f"A newer AgentKit, which has {newer}, has upgraded this data. Install it again, or "
            f"go back with `agentkit restore --overwrite` and a before-upgrade file in "
            f"{guard.folder()}."
        )
    return len(loader.graph.nodes.keys() - loader.applied_migrations)


@contextmanager
def prepared(*, backwards: bool = False, backs_up: bool = True) -> Iterator[bool]:
    """Gives whether there is anything to migrate."""
    with (settings.DATA_DIR / "migrate.lock").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)  # processes may start together
        guard.use_data()
        try:
            changes = bool(pending() or backwards)
        except OperationalError as error:
            advice = "`agentkit doctor` says more."
            raise Refused(f"The database cannot be used: {error}. {advice}") from error
        pairing.remember()
        if not (changes and pairing.has_users()):
            yield changes
            return
        with guard.upgrading():
            if backs_up:
                back_up()
            yield True


def apply() -> None:
    from django.core.management.commands.migrate import Command

    call_command(Command(), verbosity=0, skip_checks=True)


def back_up() -> None:
    from agentkit_site.backups import shelf

    try:
        file, _ = shelf.add("before-upgrade")
    except OSError as error:
        raise Refused(f"No backup could be made, so no upgrade was: {error}") from error
    shelf.prune("before-upgrade")
    sys.stderr.write(f"Saved {file} before upgrading the database.\n")
