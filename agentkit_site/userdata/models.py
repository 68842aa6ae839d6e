import secrets

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.models import Conversation, Message
from chat.models.base import Identified


def new_token() -> str:
    return secrets.token_urlsafe(32)


class Share(Identified):
    """A copy of what was said up to `last`, for anyone who has the token."""

    conversation = models.OneToOneField(
        Conversation, models.CASCADE, related_name="+", verbose_name=_("conversation")
    )
    # Clearing the conversation deletes this message, and so the link.
    last = models.ForeignKey(Message, models.CASCADE, related_name="+", editable=False)
    token = models.CharField(max_length=43, unique=True, default=new_token, editable=False)
    title = models.CharField(_("title"), max_length=200, blank=True)
    messages = models.JSONField(editable=False)
    shared_at = models.DateTimeField(_("shared"), default=timezone.now)

    class Meta:
        verbose_name = _("shared link")
        verbose_name_plural = _("shared links")

    def __str__(self) -> str:
        return self.id


class Retention(models.Model):
    """At most one row."""

    days = models.PositiveIntegerField(
        _("days to keep"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(36500)],
        help_text=_("Counted from a conversation's last message. Leave empty to keep for ever."),
    )
    keeps_pinned = models.BooleanField(_("keep pinned conversations"), default=True)
    # Never so short that an admin could cover their tracks with it.
    audit_days = models.PositiveIntegerField(
        _("days to keep the audit log"),
        null=True,
        blank=True,
        validators=[MinValueValidator(30), MaxValueValidator(36500)],
        help_text=_("At least 30. Leave empty to keep it for ever."),
    )
    # The process that moves it on does the work.
    due = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("retention")

    def __str__(self) -> str:
        return str(_("Retention"))


class Erasure(models.Model):
    """Written with a deletion, so that its files and bytes go even if the server dies first."""

    kind = models.CharField(max_length=40)
    key = models.CharField(max_length=25)
    due = models.DateTimeField(default=timezone.now, db_index=True)
    is_repeat = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"
