from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from agentkit_site.accounts.admin.base import MadeElsewhere
from agentkit_site.userdata.models import Retention, Share
from chat.admin import ReadOnly
from chat.audit.log import record
from chat.audit.models import Action


@admin.register(Share)
class ShareAdmin(MadeElsewhere[Share]):
    """Deleting one revokes it. Its address is never shown here."""

    list_display = ["title", "conversation__owner", "shared_at"]
    list_select_related = ["conversation__owner"]
    search_fields = ["token__exact", "title", "conversation__owner__username"]
    fields = ["title", "conversation", "shared_at"]
    ordering = ["-id"]


class RetentionForm(forms.ModelForm[Retention]):
    class Meta:
        model = Retention
        fields = ["days", "keeps_pinned", "audit_days"]


def would_go(rule: Retention) -> dict[str, int]:
    from agentkit_site.userdata.retention import expired, old_entries

    count = old_entries(rule).count()
    entries = {_("Entries of the audit log"): count} if count else {}
    if rule.days is None:
        return entries
    old = expired(rule, rule.days)
    return {
        _("Conversations, with their files"): old.conversations.count(),
        _("Users who own them"): old.conversations.values("owner").distinct().count(),
        _("Runs outside a conversation"): old.runs.count(),
        _("Uploads that no message holds"): len(old.uploads),
        **entries,
    }


@admin.register(Retention)
class RetentionAdmin(ReadOnly[Retention]):
    """One page, on which a rule is saved only after its effect has been shown."""

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        if not request.user.is_superuser:
            raise PermissionDenied
        rule = Retention.objects.first() or Retention(pk=1)
        context = {"title": _("Retention"), "opts": self.opts, "saved_days": rule.days}
        form = RetentionForm(request.POST or None, instance=rule)
        if form.is_valid():
            terms = " ".join(f"{name}={value}" for name, value in form.cleaned_data.items())
            if request.POST.get("confirmed") == terms or not (going := would_go(rule)):
                with transaction.atomic():
                    rule.due = timezone.now()
                    rule.save()
                    record(request.user, Action.CHANGE, rule, terms)
                self.message_user(request, _("Retention is saved."))
                return redirect(request.path)
            context |= {"terms": terms, "would_go": going}
        context |= {**self.admin_site.each_context(request), "form": form}
        return TemplateResponse(request, "userdata/retention.html", context)
