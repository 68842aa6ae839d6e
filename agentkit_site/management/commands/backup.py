from argparse import ArgumentParser
from pathlib import Path

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError
from django.template.defaultfilters import filesizeformat

from agentkit_site.backups import guard, pairing, saving, shelf


class Command(BaseCommand):
    help = "Saves the database, files and keys in one file. The server may go on running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", nargs="?", type=Path, help="a .tar.gz; by default in the data folder's backups/"
        )
        parser.add_argument("--overwrite", action="store_true", help="replace an existing file")

    def handle(self, *, file: Path | None, overwrite: bool, **options: object) -> None:
        if file:
            check_place(file, overwrite)
        try:
            guard.use_data()
            pairing.check()
            if not saving.applied_migrations():
                raise CommandError("There is no data. Check AGENTKIT_DATA_DIR and DATABASE_URL.")
            file, notes = (file, saving.save(file)) if file else shelf.add("backup")
        except (OSError, DatabaseError) as error:
            raise CommandError(f"No backup was made: {error}") from error
        for note in notes:
            self.stderr.write(note)
        size = filesizeformat(file.stat().st_size)
        self.stdout.write(f"Saved {file} ({size}). It holds every key, so keep it safe.")


def check_place(file: Path, overwrite: bool) -> None:
    if file.is_dir() or not file.parent.is_dir():
        raise CommandError("Name a file in a folder that exists, such as agentkit.tar.gz.")
    if file.exists() and not (overwrite and file.is_file()):
        raise CommandError(f"{file} exists. To replace a file, add --overwrite.")
    place = file.parent.resolve()
    if place.is_relative_to(settings.DATA_DIR) and not place.is_relative_to(guard.folder()):
        raise CommandError(f"Later backups would hold this one. Put it in {guard.folder()}.")
