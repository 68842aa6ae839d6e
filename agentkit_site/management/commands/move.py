from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, connection

from agentkit_site.backups.moving import move


class Command(BaseCommand):
    help = "Moves the data from SQLite to the empty PostgreSQL database that DATABASE_URL names."
    requires_system_checks = []

    def handle(self, **options: object) -> None:
        connection.settings_dict["OPTIONS"].pop("pool", None)  # ours must be the only connection
        try:
            saved = move()
        except (OSError, DatabaseError) as error:
            raise CommandError(f"{str(error).strip()}\nThe data is still in SQLite.") from error
        self.stdout.write("The data is in PostgreSQL. From now on, set this DATABASE_URL.")
        self.stdout.write(f"What was in SQLite is in {saved}.")
