from contextlib import suppress

from django.contrib import admin, messages
from django.forms import ModelForm
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from chat import catalog
from chat.admin import ReadOnly
from chat.budgets import wording
from chat.budgets.caps import Cap, weigh
from chat.budgets.ledger import today
from chat.budgets.models import Limit, Spend
from chat.errors import Refusal
from chat.models import ChatModel


def unpriced_models() -> list[str]:
    priced = ChatModel.objects.filter(input_price__isnull=False, output_price__isnull=False)
    names = {choice.id for choice in catalog.choices()}
    names.difference_update(priced.values_list("name", flat=True))
    with suppress(Refusal):  # a model whose key cannot be read is not used at all
        if (embedder := catalog.embedding_model()) and not embedder.prices:
            names.add(embedder.id)
    return sorted(names)


class LimitForm(ModelForm[Limit]):
    def clean(self) -> None:
        """The page hides the user or the group where the limit does not apply to one."""
        super().clean()
        if (who := self.cleaned_data.get("who")) != "user":
            self.cleaned_data["user"] = None
        if who not in ("members", "group"):
            self.cleaned_data["group"] = None


@admin.register(Limit)
class LimitAdmin(admin.ModelAdmin[Limit]):
    form = LimitForm
    list_display = ["who", "whose", "amounts", "used"]
    list_filter = ["who", "period"]
    list_select_related = ["user", "group"]
    search_fields = ["user__username", "group__name"]

    @admin.display(description=_("user or group"))
    def whose(self, limit: Limit) -> str | None:
        return str(whose) if (whose := limit.user or limit.group) else None

    @admin.display(description=_("limit"))
    def amounts(self, limit: Limit) -> str:
        return limit.amounts

    @admin.display(description=_("used so far"))
    def used(self, limit: Limit) -> str | None:
        if limit.period == "run" or limit.who in ("everyone", "members"):
            return None
        account = limit.account(limit.user_id)
        weigh(caps := [Cap(limit, unit, account, today()) for unit in limit.sizes])
        return ", ".join(
            wording.cost_text(cap.used, cap.unpriced_tokens)
            if cap.unit == "dollars"
            else wording.tokens(cap.used)
            for cap in caps
        )

    def save_model(self, request: HttpRequest, obj: Limit, form: LimitForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if obj.dollars is not None and (names := unpriced_models()):
            warning = _(
                "These models have no prices, so nobody under this limit can use them: %s. "
                "Enter their prices, or 0 for a free model."
            )
            self.message_user(request, warning % ", ".join(names), messages.WARNING)


@admin.register(Spend)
class SpendAdmin(ReadOnly[Spend]):
    summary = ["day", "user", "model", "calls", "prompt_tokens", "completion_tokens", "price"]
    list_display = [*summary]
    fields = [*summary, "cached_tokens", "unpriced_tokens"]
    list_filter = ["model"]
    list_select_related = ["user"]
    search_fields = ["user__username"]
    date_hierarchy = "day"
    ordering = ["-day", "-id"]

    @admin.display(description=_("cost"), ordering="cost")
    def price(self, spend: Spend) -> str:
        return wording.cost_text(spend.cost, spend.unpriced_tokens)
