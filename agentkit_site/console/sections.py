"""The console's menu, grouped by what an admin has come to do."""

from dataclasses import dataclass
from typing import TypedDict

from django.db.models import Model
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _


class Listed(TypedDict):
    model: type[Model]
    name: str
    admin_url: str | None


class App(TypedDict):
    models: list[Listed]


@dataclass
class Link:
    name: str
    url: str
    is_current: bool = False


@dataclass
class Section:
    name: str
    links: list[Link]
    folded: bool = False

    @property
    def is_open(self) -> bool:
        return not self.folded or any(link.is_current for link in self.links)


def sections(request: HttpRequest, apps: list[App]) -> list[Section]:
    """Only what this user may open. A model that is not named here comes last."""
    links = {
        each["model"]._meta.label_lower: Link(each["name"], each["admin_url"])
        for app in apps
        for each in app["models"]
        if each["admin_url"]
    }
    if request.user.has_perm("rights.change_rule"):
        links["tools"] = Link(_("Tools"), reverse("admin:tools"))
    if request.user.is_superuser:
        links["setup"] = Link(_("Set-up and web search"), reverse("setup"))
        links["backups"] = Link(_("Backups"), reverse("backups"))
    for link in links.values():
        link.is_current = request.path.startswith(link.url)
    links["dashboard"] = Link(_("Dashboard"), home := reverse("admin:index"), request.path == home)

    def take(names: str) -> list[Link]:
        """A name that ends in a dot stands for the rest of that app."""
        return [
            links.pop(key)
            for name in names.split()
            for key in list(links)
            if key == name or (name.endswith(".") and key.startswith(name))
        ]

    found = [
        Section(_("Watch"), take("dashboard chat.run chat.feedback audit.")),
        Section(
            _("People and limits"),
            take(
                "accounts.user accounts.invitation accounts.signinprovider accounts.signup auth. "
                "rights. budgets.limit budgets.spend"
            ),
        ),
        Section(_("Models"), take("chat.provider chat.chatmodel setup")),
        Section(_("Tools and data"), take("tools extensions. bitable.source")),
        Section(_("Keeping data"), take("backups userdata.retention")),
        Section(_("Tokens and sign-ins"), take("accounts."), folded=True),
        Section(
            _("Users' work"),
            take(
                "chat.conversation chat.message chat.upload documents. assistants. memory. "
                "experts. bitable.table pipelines.pipeline userdata.share webhooks.webhook"
            ),
            folded=True,
        ),
        Section(_("Other records"), list(links.values()), folded=True),
    ]
    return [section for section in found if section.links]
