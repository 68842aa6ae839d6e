from datetime import datetime, timedelta

from django.contrib import admin, messages
from django.db.models import BooleanField, ExpressionWrapper, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from pydantic import ValidationError

from agentkit_site.console.runs import names, states
from chat.admin import ReadOnly
from chat.errors import Refusal, explain
from chat.models import Run

MOST_RETRIES = 100


class StateFilter(admin.SimpleListFilter):
    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [(key, str(name)) for key, name in states.STATES.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Run]) -> QuerySet[Run]:
        state = self.value()
        return queryset.filter(states.condition(state)) if state in states.STATES else queryset


@admin.register(Run)
class RunAdmin(ReadOnly[Run]):
    list_display = ["begun", "owner", "state", "kind", "model", "duration", "error_code"]
    list_filter = [StateFilter, "created_at"]
    list_select_related = ["owner"]
    search_fields = [
        *("id__exact", "conversation__id__exact", "owner__username"),
        *("mode__exact", "model", "error_code", "content"),
    ]
    summary = ("state", "owner", "kind", "model", "created_at", "duration", "usage", "problem")
    details = ["conversation", "outcome", "autonomy", "attachments", "options", "result"]
    fieldsets = [
        (None, {"fields": summary, "classes": ["facts"]}),
        (_("Timeline"), {"fields": ["timeline"], "classes": ["bare"]}),
        (_("Question and answer"), {"fields": ["content", "answer"]}),
        (_("Details"), {"fields": [*details, "takeovers"], "classes": ["collapse"]}),
    ]
    actions = ["stop", "retry"]
    buttons = {"stop": _("Stop"), "retry": _("Retry")}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        is_stuck = ExpressionWrapper(states.stuck(), BooleanField())
        return super().get_queryset(request).annotate(is_stuck=is_stuck)

    def has_control_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("chat.change_run")

    def offers(self, button: str, run: Run) -> bool:
        return not run.finished_at if button == "stop" else run.status != "succeeded"

    @admin.display(description=_("created"), ordering="id")
    def begun(self, run: Run) -> datetime:
        return run.created_at

    @admin.display(description=_("state"))
    def state(self, run: Run) -> str:
        state = "stuck" if getattr(run, "is_stuck", False) else run.status
        if state == "succeeded" and run.outcome not in ("success", ""):
            state = "unverified" if run.outcome == "unverified" else "incomplete"
        name = names.STATUSES.get(state, state)
        return format_html('<span class="pill {}">{}</span>', state, name)

    @admin.display(description=_("mode"))
    def kind(self, run: Run) -> str:
        return str(names.MODES.get(run.mode, run.mode))

    @admin.display(description=_("duration"))
    def duration(self, run: Run) -> str:
        seconds = ((run.finished_at or timezone.now()) - run.created_at).total_seconds()
        if seconds < 60:
            return _("%(seconds).2f s") % {"seconds": seconds}
        return str(timedelta(seconds=round(seconds)))

    @admin.display(description=_("usage"))
    def usage(self, run: Run) -> str:
        from agentkit_site.console.runs.timeline import usage_text
        from chat.runs.reports import total_usage

        used = total_usage(run.pk)
        return usage_text(used.total_tokens, used.cost)

    @admin.display(description=_("error"))
    def problem(self, run: Run) -> str:
        from chat.runs.reports import error_of

        return error.message if (error := error_of(run)) else "-"

    @admin.display(description=_("timeline"))
    def timeline(self, run: Run) -> str:
        from agentkit_site.console.runs.timeline import timeline

        return render_to_string("admin/console/timeline.html", {"run": run, **timeline(run)})

    @admin.action(description=_("Stop the selected runs"), permissions=["control"])
    def stop(self, request: HttpRequest, runs: QuerySet[Run]) -> None:
        from chat.runs.controls import cancel

        unfinished = list(runs.filter(finished_at=None).values_list("pk", flat=True))
        for run_id in unfinished:
            cancel(run_id)
        messages.success(request, _("Runs stopped: %(count)d.") % {"count": len(unfinished)})

    @admin.action(description=_("Retry the selected runs"), permissions=["control"])
    def retry(self, request: HttpRequest, runs: QuerySet[Run]) -> HttpResponse | None:
        from agentkit_site.console.runs.retrying import retry

        chosen, started = list(runs[: MOST_RETRIES + 1]), 0
        if len(chosen) > MOST_RETRIES:
            messages.error(request, _("Retry at most %(count)d at once.") % {"count": MOST_RETRIES})
            return None
        if "confirmed" not in request.POST:
            asking = {"title": _("Retry these runs?"), "runs": chosen}
            context = self.admin_site.each_context(request) | asking
            return TemplateResponse(request, "admin/console/retry.html", context)
        for run in chosen:
            try:
                retry(run)
                started += 1
            except Refusal as refusal:
                messages.error(request, f"{run}: {refusal.message}")
            except ValidationError:
                messages.error(request, f"{run}: {explain('invalid_request')}")
        if started:
            messages.success(request, _("Runs started again: %(count)d.") % {"count": started})
        return None
