from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from bitable.models.tables import Field, Table
from chat.models.base import Identified


class Change(models.Model):
    """One thing that a run did to a table: the provenance of a cell, and the way to undo it."""

    class Action(models.TextChoices):
        WRITE = "write", _("wrote a cell")
        INSERT = "insert", _("inserted a record")
        DELETE = "delete", _("deleted a record")
        ADD_FIELD = "add_field", _("added a field")
        ALTER_FIELD = "alter_field", _("changed or deleted a field")
        CREATE = "create", _("created the table")
        LOAD = "load", _("loaded records")
        TRASH = "trash", _("deleted the table")

    # No foreign key: a cell keeps its provenance when the run's conversation is deleted.
    run = models.CharField(_("run"), max_length=25, db_index=True)
    step = models.TextField(_("step"), blank=True)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, verbose_name=_("user")
    )
    model = models.CharField(_("model"), max_length=200, blank=True)
    sources = models.JSONField(_("sources"), default=list, blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    action = models.CharField(_("action"), max_length=12, choices=Action)
    table = models.ForeignKey(
        Table, models.CASCADE, related_name="changes", db_index=False, verbose_name=_("table")
    )
    # 0 for all records, and null for all fields.
    record = models.PositiveBigIntegerField(_("record"), default=0)
    field = models.ForeignKey(
        Field, models.CASCADE, null=True, related_name="changes", verbose_name=_("field")
    )
    before = models.JSONField(_("before"), default=dict, blank=True)
    after = models.JSONField(_("after"), default=dict, blank=True)
    # A person has since edited what it covers, so an undo leaves that alone.
    overwritten = models.BooleanField(_("overwritten"), default=False)

    class Meta:
        verbose_name = _("change")
        verbose_name_plural = _("changes")
        indexes = [models.Index(fields=["table", "record"], name="change_place")]

    def __str__(self) -> str:
        return f"{self.action} {self.record or ''}"


class DeletedRecords(Identified):
    """The records that a person deleted at one time: see `history/deletions.py`."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="+")
    deleted_at = models.DateTimeField(default=timezone.now, db_index=True)
    count = models.PositiveIntegerField()
    titles = models.TextField()
    content = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.titles
