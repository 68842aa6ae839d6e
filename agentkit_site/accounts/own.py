"""`/account`: tokens, ways to sign in, and leaving. No token opens it, so none makes another."""

from typing import cast

from django.apps import apps
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from agentkit_site.accounts import leaving, sso
from agentkit_site.accounts.forms import DeleteAccountForm, TokenForm
from agentkit_site.accounts.models import ApiToken, Identity, SignInProvider, User
from agentkit_site.console import cascade
from bitable.models import Table
from chat.audit.log import record

WORK = (
    *("chat.Conversation", "bitable.Table", "documents.Document", "memory.Memory"),
    *("assistants.Assistant", "experts.OwnExpert", "pipelines.Pipeline"),
)


@never_cache
@login_required
def page(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = TokenForm(request.POST if request.method == "POST" else None)
    if secret := form.issue(user) if form.is_bound else "":
        record(user, "add", user.tokens.latest("pk"))
    identities = {each.issuer: each for each in user.identities.all()}
    providers = SignInProvider.objects.filter(enabled=True)
    shown = {
        "form": TokenForm() if secret else form,
        "secret": secret,
        "tokens": user.tokens.order_by("-pk"),
        "connections": [(each, identities.get(each.issuer)) for each in providers],
        "proof": sso.proof_of(request),
    }
    return render(request, "accounts/account.html", shown)


@never_cache
@login_required
def delete(request: HttpRequest) -> HttpResponse:
    """Not for an admin, so that one always remains."""
    user = cast(User, request.user)
    form = DeleteAccountForm(request, user)
    if not user.is_staff and form.is_valid():
        leaving.delete_own(user)
        logout(request)
        return render(request, "accounts/deleted.html")
    shown = {
        "form": form,
        "counts": cascade.counts(User.objects.filter(pk=user.pk), [*map(apps.get_model, WORK)]),
        "shared": Table.objects.filter(owner=user, shares__isnull=False).distinct(),
    }
    return render(request, "accounts/delete.html", shown)


@require_POST
@login_required
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=token_id, user=request.user)
    record(token.user, "delete", token)
    token.delete()
    return redirect("account")


@require_POST
@login_required
def disconnect(request: HttpRequest, identity_id: int) -> HttpResponse:
    """Only for those who have a password, and so cannot lock themselves out."""
    identity = get_object_or_404(Identity, pk=identity_id, user=request.user)
    if identity.user.has_usable_password():
        record(identity.user, "delete", identity)
        identity.delete()
    return redirect("account")
