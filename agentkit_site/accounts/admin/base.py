from collections.abc import Iterable
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

from django import forms
from django.contrib import admin
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

Row = TypeVar("Row", bound=models.Model)

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Link(NamedTuple):
    owner: str
    url: str
    note: str = ""

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in LOOPBACK


class WithGroups(admin.ModelAdmin[Row]):
    formfield_overrides = {models.ManyToManyField: {"widget": forms.CheckboxSelectMultiple}}


class MadeElsewhere(admin.ModelAdmin[Row]):
    """Its rows can be read and deleted."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return False


def show_links(
    page: admin.ModelAdmin[Row], request: HttpRequest, title: str, links: Iterable[Link]
) -> HttpResponse:
    """In the response itself: a message would keep the link in a cookie."""
    shown = {"title": title, "links": links, "opts": page.opts}
    context = page.admin_site.each_context(request) | shown
    return TemplateResponse(request, "accounts/admin/links.html", context)


def names(groups: "models.Manager[Row]") -> str:
    return ", ".join(map(str, groups.all()))
