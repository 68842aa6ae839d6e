from contextlib import nullcontext

from django.core.management import CommandParser
from django.core.management.commands import migrate

from agentkit_site.backups import upgrading


class Command(migrate.Command):
    help = "Updates the database's schema, after making a backup."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--no-backup", action="store_true", help="you have made your own")

    def handle(self, *args: object, **options: object) -> None:
        only_looks = options["plan"] or options["check_unapplied"]
        backwards, backs_up = bool(options["migration_name"]), not options["no_backup"]
        prepared = upgrading.prepared(backwards=backwards, backs_up=backs_up)
        with nullcontext() if only_looks else prepared:
            super().handle(*args, **options)
