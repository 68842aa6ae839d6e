import time

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from chat.admin import ReadOnly
from chat.extensions.models import McpServer, Plugin, Status
from chat.extensions.servers import records
from chat.extensions.servers.config import Misconfigured, read_file
from chat.extensions.servers.naming import prefixes, tool_names

TEST_SECONDS = 30


class ServerForm(forms.ModelForm[McpServer]):
    class Unshown(forms.Textarea):
        def format_value(self, value: object) -> str:
            return ""

    new_secrets = forms.CharField(
        label=_("Secrets"),
        required=False,
        max_length=20_000,
        widget=Unshown({"rows": 3, "class": "vLargeTextField", "spellcheck": "false"}),
        help_text=_(
            "NAME=value, one to a line: a command's environment, or a URL's headers. ${NAME} in "
            "the command or URL stands for one. Never shown. Leave empty to keep those saved."
        ),
    )
    forget_secrets = forms.BooleanField(label=_("Delete the saved secrets"), required=False)

    def clean_new_secrets(self) -> dict[str, str]:
        lines = filter(str.strip, self.cleaned_data["new_secrets"].splitlines())
        pairs = [[part.strip() for part in line.split("=", 1)] for line in lines]
        if not all(len(pair) == 2 and len(pair[0].split()) == 1 for pair in pairs):
            raise forms.ValidationError(_("Write each line as NAME=value."))
        return dict(pairs)

    def clean(self) -> None:
        super().clean()
        if self.instance.from_file or self.errors:
            return
        given, saved = self.cleaned_data, self.instance
        if given["new_secrets"] or given["forget_secrets"]:
            saved.secrets = given["new_secrets"]
        elif saved.sealed_secrets and {"command", "url"} & set(self.changed_data):
            message = _(
                "The saved secrets are not given to a new command or URL. Enter them again."
            )
            raise forms.ValidationError({"new_secrets": message})
        trial = McpServer(
            command=given["command"], url=given["url"], sealed_secrets=saved.sealed_secrets
        )
        try:
            trial.config()
        except Misconfigured as error:
            raise forms.ValidationError(str(error)) from None


@admin.register(McpServer)
class McpServerAdmin(admin.ModelAdmin[McpServer]):
    form = ServerForm
    list_display = ["name", "status", "tool_count", "is_open", "from_file", "brief_problem"]
    list_filter = ["status", "is_open"]
    search_fields = ["name"]
    actions = ["test", "open_to_all", "close"]
    buttons = {"test": _("Test")}

    def get_fields(self, request: HttpRequest, obj: McpServer | None = None) -> tuple[str, ...]:
        reach = ["command", "url", "new_secrets", "forget_secrets", "timeout"]
        if obj is None:
            return "name", "command", "url", "new_secrets", "timeout", "enabled", "is_open"
        state = ["status", "full_problem", "checked_at", "tool_list"]
        return "name", *(["from_file"] if obj.from_file else reach), "enabled", "is_open", *state

    def get_readonly_fields(self, request: HttpRequest, obj: McpServer | None = None) -> list[str]:
        state = ["from_file", "status", "full_problem", "checked_at", "tool_list"]
        return ["name", *state] if obj and obj.from_file else state

    def has_delete_permission(self, request: HttpRequest, obj: McpServer | None = None) -> bool:
        return not (obj and obj.from_file) and super().has_delete_permission(request, obj)

    def save_model(
        self, request: HttpRequest, obj: McpServer, form: forms.ModelForm[McpServer], change: bool
    ) -> None:
        obj.status, obj.problem = Status.PENDING, ""
        if {"command", "url"} & set(form.changed_data):
            obj.tools = ""
        super().save_model(request, obj, form, change)

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, object] | None = None
    ) -> HttpResponse:
        for problem in records.file_problems(read_file()) if request.method == "GET" else []:
            messages.error(request, problem)
        return super().changelist_view(request, extra_context)

    @admin.display(description=_("tools"))
    def tool_count(self, server: McpServer) -> int:
        return len(server.listing.tools)

    @admin.display(description=_("problem"))
    def brief_problem(self, server: McpServer) -> str:
        return server.problem.rpartition("\n")[2][:200]

    @admin.display(description=_("problem"))
    def full_problem(self, server: McpServer) -> str:
        return server.problem or "-"

    @admin.display(description=_("tools"))
    def tool_list(self, server: McpServer) -> str:
        tools = server.listing.tools
        prefix = prefixes(list(McpServer.objects.values_list("name", flat=True)))[server.name]
        names = tool_names(prefix, [tool.name for tool in tools])
        rows = (
            (names[t.name], _("reads") if t.read_only else _("writes"), t.description[:200])
            for t in tools
        )
        cells = "<tr><td><code>{}</code></td><td>{}</td><td>{}</td></tr>"
        return format_html("<table>{}</table>", format_html_join("", cells, rows)) if tools else "-"

    @admin.action(description=_("Test the selected servers"), permissions=["change"])
    def test(self, request: HttpRequest, servers: QuerySet[McpServer]) -> None:
        """Whichever process executes runs does the test, on the connection that they use."""
        servers = McpServer.objects.filter(pk__in=[server.pk for server in servers])
        servers.update(status=Status.PENDING, problem="")
        deadline = time.monotonic() + TEST_SECONDS
        while servers.filter(status=Status.PENDING).exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        for server in servers:
            subject = _("MCP server %(name)s") % {"name": server.name}
            outcome = f"{subject}: {server.get_status_display()}."
            if server.status == Status.CONNECTED:
                count = _("Tools: %(count)d.") % {"count": self.tool_count(server)}
                messages.success(request, f"{outcome} {count}")
            elif server.status == Status.PENDING:
                messages.warning(request, f"{outcome} {_('It has not answered yet.')}")
            else:
                messages.error(request, f"{outcome} {server.problem}")

    @admin.action(description=_("Open the selected servers to all users"), permissions=["change"])
    def open_to_all(self, request: HttpRequest, servers: QuerySet[McpServer]) -> None:
        self.set_open(request, servers, True)

    @admin.action(description=_("Keep the selected servers to admins"), permissions=["change"])
    def close(self, request: HttpRequest, servers: QuerySet[McpServer]) -> None:
        self.set_open(request, servers, False)

    def set_open(self, request: HttpRequest, servers: QuerySet[McpServer], is_open: bool) -> None:
        for server in servers:
            server.is_open = is_open
            server.save(update_fields=["is_open"])
            self.log_change(request, server, [{"changed": {"fields": ["is_open"]}}])


@admin.register(Plugin)
class PluginAdmin(ReadOnly[Plugin]):
    list_display = ["source", "loaded", "tool_names", "problem"]
    search_fields = ["source"]
    ordering = ["source"]

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, object] | None = None
    ) -> HttpResponse:
        hint = _("To add a plugin, put its Python file in %(folder)s and restart AgentKit.")
        messages.info(request, hint % {"folder": settings.DATA_DIR / "plugins"})
        return super().changelist_view(request, extra_context)

    @admin.display(description=_("loaded"), boolean=True)
    def loaded(self, plugin: Plugin) -> bool:
        return not plugin.problem

    @admin.display(description=_("tools offered to chats"))
    def tool_names(self, plugin: Plugin) -> str:
        return ", ".join(plugin.tools)
