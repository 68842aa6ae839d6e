"""What describes a table. Its records are in SQL tables of their own: see `storage/ddl.py`."""

from typing import cast

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from bitable.shapes.fields import COMPUTED_TYPES, Options
from chat.models.base import Identified, new_id


class OutsideTrash(models.Manager["Table"]):
    def get_queryset(self) -> models.QuerySet["Table"]:
        return super().get_queryset().filter(deleted_at=None)


class Table(Identified):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("owner"))
    name = models.CharField(_("name"), max_length=200)
    # Tables that were ever linked share a family, and take turns at writing.
    family = models.CharField(max_length=25, default=new_id, db_index=True, editable=False)
    # The SQL table that holds the records.
    store = models.CharField(max_length=63, editable=False)
    record_count = models.PositiveIntegerField(_("records"), default=0, editable=False)
    # Neither record ids nor slots are ever used twice.
    last_id = models.PositiveBigIntegerField(default=0, editable=False)
    last_slot = models.PositiveIntegerField(default=0, editable=False)
    # How many slots have ever had columns in `store`, and whether some are no longer needed.
    width = models.PositiveIntegerField(default=0, editable=False)
    untidy = models.BooleanField(default=False, editable=False)
    # Rises with every change that a reader could see.
    revision = models.PositiveBigIntegerField(default=1, editable=False)
    # Until this run has ended, it is loading or converting, and nobody else may write.
    loader = models.CharField(max_length=25, blank=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    deleted_at = models.DateTimeField(null=True, editable=False)

    objects = OutsideTrash()
    with_trash = models.Manager["Table"]()

    class Meta:
        verbose_name = _("table")
        verbose_name_plural = _("tables")

    def __str__(self) -> str:
        return self.name


class Field(Identified):
    table = models.ForeignKey(Table, models.CASCADE, related_name="fields", verbose_name=_("table"))
    name = models.CharField(_("name"), max_length=200)
    position = models.PositiveIntegerField(default=0)
    # What formulas call it, so that it can be renamed.
    number = models.PositiveIntegerField(editable=False)

    type = models.CharField(_("type"), max_length=20)
    options = models.JSONField(_("options"), default=dict, blank=True)
    formula = models.TextField(_("formula"), blank=True)
    # Numbers its column, or a link's table of edges. A change of type takes a new one.
    slot = models.PositiveIntegerField(editable=False)

    # Derived from the definitions of the family's fields, by `definitions.derive`.
    kind = models.CharField(max_length=10, default="text", editable=False)
    many = models.BooleanField(default=False, editable=False)
    inputs = models.JSONField(default=list, editable=False)
    clock = models.CharField(max_length=5, blank=True, editable=False)

    # The SQL table of a computed field's values. While it is `stale`, they are not shown.
    store = models.CharField(max_length=63, blank=True, editable=False)
    stale = models.BooleanField(default=False, editable=False)
    # What TODAY() and NOW() meant for those values.
    as_of = models.DateTimeField(null=True, editable=False)
    # The run that recalculates or converts it, and the last record recalculated.
    run = models.CharField(max_length=25, blank=True, editable=False)
    done = models.PositiveBigIntegerField(default=0, editable=False)

    # The definition that an undo brings back.
    previous = models.JSONField(null=True, editable=False)
    deleted = models.BooleanField(_("deleted"), default=False)
    undo_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = _("field")
        verbose_name_plural = _("fields")
        indexes = [
            models.Index(
                fields=["undo_until"], name="field_undo", condition=Q(undo_until__isnull=False)
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def settings(self) -> Options:
        return Options.model_validate(self.options)

    @property
    def plain_type(self) -> str:
        """An AI field holds what a field of its `output` type does."""
        return cast(str, self.options.get("output", "text")) if self.type == "ai" else self.type

    @property
    def computed(self) -> bool:
        """True of a link too, which can be written, but shows the titles of other records."""
        return self.type in COMPUTED_TYPES

    @property
    def writable(self) -> bool:
        return self.type == "link" or not self.computed

    @property
    def loose(self) -> bool:
        """Whether its cells can hold lists, or values of different kinds."""
        return self.computed and (self.many or self.kind == "mixed")


class Share(models.Model):
    table = models.ForeignKey(
        Table, models.CASCADE, related_name="shares", db_index=False, verbose_name=_("table")
    )
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("user"))
    role = models.CharField(
        _("role"), max_length=6, choices=[("viewer", _("viewer")), ("editor", _("editor"))]
    )

    class Meta:
        verbose_name = _("share")
        verbose_name_plural = _("shares")
        constraints = [models.UniqueConstraint(fields=["table", "user"], name="one_share")]

    def __str__(self) -> str:
        return self.role


class View(Identified):
    table = models.ForeignKey(Table, models.CASCADE, related_name="views", verbose_name=_("table"))
    name = models.CharField(_("name"), max_length=200)
    # Refers to fields by number, as a field's formula does.
    filter = models.TextField(_("filter"), blank=True)
    layout = models.JSONField(_("layout"), default=dict, blank=True)

    class Meta:
        verbose_name = _("view")
        verbose_name_plural = _("views")

    def __str__(self) -> str:
        return self.name
