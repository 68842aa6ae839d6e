from django.conf import settings
from django.core.management.commands import check
from django.utils.module_loading import import_string


class Command(check.Command):
    def handle(self, *app_labels: list[str], **options: object) -> None:
        """Django looks for middleware by name, and skips a check whose middleware it misses.
        Ours are subclasses, so each is listed with what it inherits from."""
        settings.MIDDLEWARE = [
            f"{each.__module__}.{each.__name__}"
            for path in settings.MIDDLEWARE
            for each in import_string(path).mro()
        ]
        super().handle(*app_labels, **options)
