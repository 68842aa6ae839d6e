from decimal import Decimal
from typing import TypeVar

from django import forms
from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from chat import models
from chat.budgets.wording import cost_text
from chat.provider_checks import validate_base_url, validate_key

Row = TypeVar("Row", bound=Model)


class ReadOnly(admin.ModelAdmin[Row]):
    """Replay and the event log depend on these rows, so only the services change them."""

    ordering = ["-id"]
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return False


class ProviderForm(forms.ModelForm[models.Provider]):
    base_url = forms.CharField(
        label=_("Base URL"),
        max_length=500,
        validators=[validate_base_url],
        widget=forms.TextInput({"class": "vURLField"}),
    )
    key = forms.CharField(
        label=_("API key"),
        required=False,
        validators=[validate_key],
        widget=forms.PasswordInput({"class": "vURLField", "autocomplete": "new-password"}),
        help_text=_("Never shown. Leave empty to keep the saved key."),
    )
    forget_key = forms.BooleanField(label=_("Delete the saved key"), required=False)

    class Meta:
        model = models.Provider
        fields = ["name", "preset", "base_url", "embeds", "embedding_model", "embedding_price"]

    def clean(self) -> None:
        super().clean()
        key = self.cleaned_data.get("key", "")
        if key or self.cleaned_data.get("forget_key"):
            self.instance.api_key = key
        elif self.instance.sealed_key and "base_url" in self.changed_data:
            self.add_error("key", _("The saved key is not sent to a new URL. Enter it again."))


@admin.register(models.Provider)
class ProviderAdmin(admin.ModelAdmin[models.Provider]):
    form = ProviderForm
    fieldsets = [
        (None, {"fields": ["name", "preset", "base_url", "key", "forget_key"]}),
        (_("Embeddings"), {"fields": ["embeds", "embedding_model", "embedding_price"]}),
    ]
    list_display = ["name", "preset", "base_url", "has_key"]
    list_filter = ["preset"]
    search_fields = ["name", "base_url"]
    ordering = ["name"]
    actions = ["test"]
    buttons = {"test": _("Test")}

    @admin.action(description=_("Test the selected providers"), permissions=["change"])
    def test(self, request: HttpRequest, providers: QuerySet[models.Provider]) -> None:
        from chat.provider_trials import report

        report(request, [each.chat_models.first() or each for each in providers])

    @admin.display(description=_("key saved"), boolean=True)
    def has_key(self, provider: models.Provider) -> bool:
        return bool(provider.sealed_key)


class ChatModelForm(forms.ModelForm[models.ChatModel]):
    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if given.get("fallback") == self.instance:
            self.add_error("fallback", _("A model cannot be its own fallback."))
        prices = ("input_price", "output_price")
        missing = [name for name in prices if name in given and given[name] is None]
        if len(missing) == 1:
            self.add_error(missing[0], _("Give both prices, or neither."))


@admin.register(models.ChatModel)
class ChatModelAdmin(admin.ModelAdmin[models.ChatModel]):
    fieldsets = [
        (None, {"fields": ["provider", "name", "is_default", "fallback"]}),
        (_("Prices"), {"fields": ["input_price", "output_price", "cached_price"]}),
        (_("Abilities"), {"fields": ["context_size", "max_output", "native_tools", "vision"]}),
    ]
    list_display = ["name", "provider", "is_default", "context_size", "prices", "fallback"]
    list_select_related = ["provider", "fallback"]
    list_filter = ["provider", "native_tools"]
    search_fields = ["name", "provider__name"]
    autocomplete_fields = ["provider", "fallback"]
    form = ChatModelForm
    actions = ["test"]
    buttons = {"test": _("Test")}

    @admin.display(description=_("input and output, for a million tokens"))
    def prices(self, model: models.ChatModel) -> str:
        if model.input_price is None or model.output_price is None:
            return str(_("Unknown"))
        return f"${model.input_price.normalize():f} / ${model.output_price.normalize():f}"

    @admin.action(description=_("Test the selected models"), permissions=["change"])
    def test(self, request: HttpRequest, chosen: QuerySet[models.ChatModel]) -> None:
        from chat.provider_trials import report

        report(request, list(chosen))

    def save_model(
        self,
        request: HttpRequest,
        obj: models.ChatModel,
        form: forms.ModelForm[models.ChatModel],
        change: bool,
    ) -> None:
        super().save_model(request, obj, form, change)
        if obj.is_default:
            obj.make_default()


@admin.register(models.Conversation)
class ConversationAdmin(ReadOnly[models.Conversation]):
    list_display = ["__str__", "owner", "created_at", "updated_at"]
    list_filter = ["updated_at"]
    search_fields = ["id__exact", "title", "owner__username"]
    readonly_fields = ["contents"]

    @admin.display(description=_("contents"))
    def contents(self, conversation: models.Conversation) -> str:
        query = {"conversation__id__exact": conversation.pk}
        lists = (
            (reverse(f"admin:chat_{name}_changelist", query=query), label)
            for name, label in (("message", _("messages")), ("run", _("runs")))
        )
        return format_html_join(" · ", '<a href="{}">{}</a>', lists)


@admin.register(models.Message)
class MessageAdmin(ReadOnly[models.Message]):
    list_display = ["created_at", "role", "__str__", "conversation"]
    list_filter = ["created_at"]
    search_fields = ["conversation__id__exact", "content"]


@admin.register(models.Upload)
class UploadAdmin(ReadOnly[models.Upload]):
    list_display = ["name", "file_size", "owner", "created_at"]
    list_filter = ["created_at"]
    search_fields = ["name", "owner__username"]

    @admin.display(description=_("size"), ordering="size")
    def file_size(self, upload: models.Upload) -> str:
        return filesizeformat(upload.size)


@admin.register(models.Step)
class StepAdmin(ReadOnly[models.Step]):
    list_display = ["path", "run", "took"]
    search_fields = ["run__id__exact", "path"]

    @admin.display(description=_("duration"), ordering="seconds")
    def took(self, step: models.Step) -> str:
        return _("%(seconds).2f s") % {"seconds": step.seconds}


@admin.register(models.Event)
class EventAdmin(ReadOnly[models.Event]):
    list_display = ["__str__", "run", "path"]
    search_fields = ["run__id__exact", "path"]


@admin.register(models.ModelCall)
class ModelCallAdmin(ReadOnly[models.ModelCall]):
    list_display = [
        "__str__",
        "run",
        "model",
        "status",
        "prompt_tokens",
        "completion_tokens",
        "price",
    ]
    exclude = ["cost"]
    readonly_fields = ["price"]
    search_fields = ["run__id__exact", "model", "status"]

    @admin.display(description=_("cost"))
    def price(self, call: models.ModelCall) -> str:
        return cost_text(call.cost or Decimal(), call.cost is None)


@admin.register(models.Approval)
class ApprovalAdmin(ReadOnly[models.Approval]):
    list_display = ["key", "run", "approved", "note", "created_at"]
    list_filter = ["approved", "created_at"]
    search_fields = ["run__id__exact", "note"]


@admin.register(models.Intervention)
class InterventionAdmin(ReadOnly[models.Intervention]):
    list_display = ["__str__", "run", "created_at"]
    search_fields = ["run__id__exact", "content"]
