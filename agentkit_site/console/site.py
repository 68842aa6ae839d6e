from collections.abc import Iterable
from typing import TypeVar, cast

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path
from django.utils.translation import gettext_lazy as _

Row = TypeVar("Row", bound=Model)


class Console(admin.AdminSite):
    """Made before the models are, and in every process, so its pages are imported late."""

    site_header = site_title = _("AgentKit admin")

    def register(
        self,
        model_or_iterable: type[Row] | Iterable[type[Row]],
        admin_class: type[admin.ModelAdmin[Row]] | None = None,
        **options: object,
    ) -> None:
        from agentkit_site.console.audited import Audited

        plain = admin_class or admin.ModelAdmin
        audited = type(plain.__name__, (Audited, plain), {"__module__": plain.__module__})
        super().register(model_or_iterable, audited, **options)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        return [path("tools/", self.admin_view(self.tools), name="tools"), *super().get_urls()]

    def each_context(self, request: HttpRequest) -> dict[str, object]:
        from agentkit_site.console.sections import sections

        context = super().each_context(request)
        return context | {"sections": sections(request, context["available_apps"])}

    def index(
        self, request: HttpRequest, extra_context: dict[str, object] | None = None
    ) -> TemplateResponse:
        from agentkit_site.console.dashboard.page import contents

        context = self.each_context(request) | contents(request)
        return TemplateResponse(request, "admin/console/dashboard.html", context)

    def app_index(  # type: ignore[override]
        self, request: HttpRequest, app_label: str, extra_context: object = None
    ) -> HttpResponse:
        """Django's breadcrumbs lead here, but the menu is not arranged by app."""
        return redirect("admin:index")

    def tools(self, request: HttpRequest) -> HttpResponse:
        from agentkit_site.console.tools import page

        return page(request, self.each_context(request))

    def autocomplete_view(self, request: HttpRequest) -> HttpResponse:
        from agentkit_site.console.audited import AuditedAutocomplete

        return cast(HttpResponse, AuditedAutocomplete.as_view(admin_site=self)(request))
