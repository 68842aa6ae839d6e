from django.conf import settings
from django.db import models


class TalliedDay(models.Model):
    day = models.DateField(primary_key=True)
    # How many of its runs had not ended when it was added up. Null while the day lasts.
    unfinished = models.PositiveIntegerField(null=True)

    def __str__(self) -> str:
        return str(self.day)


class Activity(models.Model):
    """A day's runs and answered model calls, added up for the dashboard."""

    day = models.DateField(db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    model = models.CharField(max_length=200)
    runs = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    # See `dashboard/histogram.py`.
    latencies = models.BinaryField(default=b"")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.day} {self.model}"
