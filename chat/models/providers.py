from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING

from django.core.validators import MinValueValidator
from django.db import models
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from chat.llm.presets import PRESETS
from chat.vault import seal, unseal

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

# The presets know no Django, so those of their labels that have a translation are marked here.
TRANSLATED = gettext_noop("OpenAI-compatible"), gettext_noop("Built-in model"), gettext_noop("Qwen")


def price(label: StrOrPromise) -> models.DecimalField[Decimal | None, Decimal | None]:
    return models.DecimalField(
        label,
        max_digits=12,
        decimal_places=6,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=_("US dollars for a million tokens. Leave empty if unknown."),
    )


class Provider(models.Model):
    name = models.CharField(_("name"), max_length=100, unique=True)
    preset = models.CharField(
        _("kind"),
        max_length=20,
        choices=[(key, _(preset.label)) for key, preset in PRESETS.items()],
        default="compatible",
    )
    base_url = models.CharField(_("base URL"), max_length=500)
    sealed_key = models.TextField(editable=False, blank=True)
    embeds = models.BooleanField(
        _("use for embeddings"),
        default=True,
        help_text=_("Sends it the text of documents, so that they are searched by meaning too."),
    )
    embedding_model = models.CharField(
        _("embedding model"),
        max_length=200,
        blank=True,
        help_text=_("Leave empty for the usual one, if this is the default model's provider."),
    )
    embedding_price = price(_("embedding price"))

    class Meta:
        verbose_name = _("provider")
        verbose_name_plural = _("providers")

    def __str__(self) -> str:
        return gettext(self.name) if self.name in TRANSLATED else self.name

    @property
    def api_key(self) -> str:
        return unseal(self.sealed_key) if self.sealed_key else ""

    @api_key.setter
    def api_key(self, key: str) -> None:
        self.sealed_key = seal(key) if key else ""


class ChatModel(models.Model):
    provider = models.ForeignKey(
        Provider, models.CASCADE, related_name="chat_models", verbose_name=_("provider")
    )
    name = models.CharField(_("model id"), max_length=200, unique=True)
    is_default = models.BooleanField(_("default"), default=False)
    context_size = models.PositiveIntegerField(
        _("context size"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1024)],
        help_text=_("In tokens. Leave empty for the provider's usual size."),
    )
    max_output = models.PositiveIntegerField(_("longest reply"), null=True, blank=True)
    native_tools = models.BooleanField(
        _("native tool calls"),
        default=True,
        help_text=_("Without them, tools are described and called in plain text."),
    )
    vision = models.BooleanField(
        _("send images"),
        default=True,
        help_text=_("Untick it for a model that ignores images rather than refuse them."),
    )
    input_price = price(_("input price"))
    output_price = price(_("output price"))
    cached_price = price(_("cached input price"))
    fallback = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("fallback"),
        help_text=_("Answers when this model cannot."),
    )

    class Meta:
        verbose_name = _("model")
        verbose_name_plural = _("models")
        ordering = ["-is_default", "id"]

    def __str__(self) -> str:
        return self.name

    def make_default(self) -> None:
        ChatModel.objects.update(is_default=models.Q(pk=self.pk))
        self.is_default = True
