"""Mixed into every registered ModelAdmin, so that no page can forget the audit log."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.models import LogEntry
from django.contrib.admin.utils import quote, unquote
from django.contrib.admin.views.autocomplete import AutocompleteJsonView
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from agentkit_site.console import cascade
from chat.audit.log import describe, owner_path, record, record_reading
from chat.audit.models import Action

Context = dict[str, object]
ListAction = Callable[
    [admin.ModelAdmin[Model], HttpRequest, QuerySet[Model]], HttpResponseBase | None
]


def in_words(message: object) -> str:
    """Django's account of a change, which names the fields and not their values."""
    if not isinstance(message, list):
        return str(message)
    # An inline row's own words may be a user's text.
    parts = [
        {verb: {**what, "object": "…"} if "object" in what else what for verb, what in part.items()}
        for part in message
    ]
    return LogEntry(change_message=json.dumps(parts)).get_change_message()


def logged(
    perform: ListAction,
    label: str,
    page: admin.ModelAdmin[Model],
    request: HttpRequest,
    rows: QuerySet[Model],
) -> HttpResponseBase | None:
    entry = describe(request.user, Action.ACT, rows, label)
    response = None
    try:
        response = perform(page, request, rows)
    finally:
        if response is not None and response.has_header("Content-Disposition"):
            entry.action = Action.EXPORT
        if not isinstance(response, TemplateResponse):  # which only asks for confirmation
            entry.save()
    return response


class Audited(admin.ModelAdmin[Model]):
    """Django's own log is left empty: it would keep the titles of deleted things."""

    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50  # a row takes most of a millisecond to draw

    def log_addition(self, request: HttpRequest, obj: Model, message: object) -> None:  # type: ignore[override]
        record(request.user, Action.ADD, obj)

    def log_change(self, request: HttpRequest, obj: Model, message: object) -> None:  # type: ignore[override]
        record(request.user, Action.CHANGE, obj, in_words(message))

    def log_deletions(self, request: HttpRequest, queryset: Iterable[Model]) -> None:  # type: ignore[override]
        for row in queryset:
            record(request.user, Action.DELETE, row)

    def get_actions(self, request: HttpRequest) -> dict[str, tuple[ListAction, str, str]]:
        actions = super().get_actions(request)
        return {
            name: (run if name == "delete_selected" else partial(logged, run, label), name, label)
            for run, name, label in filter(None, actions.values())
        }

    # The stubs are those of a later Django, which has another parameter.
    def response_action(  # type: ignore[override]
        self, request: HttpRequest, queryset: QuerySet[Model]
    ) -> HttpResponse | None:
        """A button on a row's own page leads back to that page."""
        response = super().response_action(request, queryset)
        if "_stay" in request.POST and isinstance(response, HttpResponseRedirect):
            page = f"admin:{self.opts.app_label}_{self.opts.model_name}_change"
            return redirect(page, quote(request.POST[ACTION_CHECKBOX_NAME]))
        return response

    def changelist_view(
        self, request: HttpRequest, extra_context: Context | None = None
    ) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if listing := (getattr(response, "context_data", None) or {}).get("cl"):
            record_reading(request.user, list(listing.result_list), Action.LIST)
        return response

    def render_change_form(
        self,
        request: HttpRequest,
        context: Context,
        add: bool = False,
        change: bool = False,
        form_url: str = "",
        obj: Model | None = None,
    ) -> HttpResponse:
        context["show_save_and_add_another"] = False
        if obj and not add:
            record_reading(request.user, [obj])
            context["buttons"] = self.buttons_for(request, obj)
        return super().render_change_form(request, context, add, change, form_url, obj)

    def buttons_for(self, request: HttpRequest, row: Model) -> dict[str, str]:
        """An admin's `buttons` labels the list actions that a row's page `offers` too."""
        allowed, labels = self.get_actions(request), getattr(self, "buttons", {})
        offers = getattr(self, "offers", lambda name, row: True)
        return {name: labels[name] for name in labels if name in allowed and offers(name, row)}

    def render_delete_form(self, request: HttpRequest, context: dict[str, Model]) -> HttpResponse:
        record_reading(request.user, [context["object"]])
        return super().render_delete_form(request, context)

    def get_deleted_objects(
        self, objs: Sequence[Model] | QuerySet[Model], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """Their parts go too, read-only or not. Those are counted, since they hold users' text."""
        is_private, kind = owner_path(self.model), str(self.opts.verbose_name)
        names = [f"{kind} {row.pk if is_private else row}" for row in objs]
        forbidden = {kind for row in objs if not self.has_delete_permission(request, row)}
        rows = self.model._base_manager.filter(pk__in=[row.pk for row in objs])
        return names, cascade.counts(rows, self.admin_site._registry), forbidden, []

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Context | None = None
    ) -> HttpResponse:
        about = {"kind": self.opts.label_lower, "object_id": unquote(object_id)}
        return redirect(reverse("admin:audit_entry_changelist", query=about))


class AuditedAutocomplete(AutocompleteJsonView):
    def get_context_data(self, **given: object) -> Context:
        context = super().get_context_data()
        record_reading(self.request.user, list(context["object_list"]), Action.LIST)
        return context
