from django.core.management import CommandError


class Refused(CommandError):
    """Why the data is left as it is. The terminal shows this class's name before the words."""
