from argparse import ArgumentParser
from pathlib import Path

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, connection

from agentkit_site.backups import guard
from agentkit_site.backups.restoring import restore


class Command(BaseCommand):
    help = "Restores a backup into this data folder and database, whether SQLite or PostgreSQL."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--overwrite", action="store_true", help="replace existing data, after backing it up"
        )

    def handle(self, *, file: Path, overwrite: bool, **options: object) -> None:
        connection.settings_dict["OPTIONS"].pop("pool", None)  # ours must be the only connection
        try:
            restored = restore(file.absolute(), overwrite)
        except (OSError, DatabaseError) as error:
            state = (
                guard.INTERRUPTED if guard.unfinished_mark().exists() else "Nothing was changed."
            )
            raise CommandError(f"{str(error).strip()}\n{state}") from error
        self.stdout.write(
            f"Restored the backup of {restored.manifest.time} "
            f"into {connection.display_name} and {settings.DATA_DIR}."
        )
        if restored.paused_runs:
            self.stdout.write(f"Unfinished runs, paused for their owners: {restored.paused_runs}.")
        if restored.replaced:
            self.stdout.write(f"What was there before is in {restored.replaced}.")
