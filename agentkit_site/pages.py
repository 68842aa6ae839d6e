"""The pages that a browser opens."""

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import include, path
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe
from django.views.i18n import set_language

from chat import catalog
from chat.rights.policy import rights_of


@require_safe
@never_cache
@login_required
@ensure_csrf_cookie
def portal(request: HttpRequest, **address: str) -> HttpResponse:
    """The shell alone: the page reads what to open from its own address."""
    boot = {
        "username": request.user.get_username(),
        "is_admin": request.user.is_superuser,
        "has_provider": bool(catalog.choices()),
        "may_be_autonomous": rights_of(request.user.pk or 0).autonomous,
        "max_file_size": settings.MAX_FILE_SIZE,
        "max_body_size": settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
    }
    return render(request, "portal.html", {"boot": boot})


urlpatterns = [
    path("", portal, name="portal"),
    path("c/<conversation_id>", portal, name="conversation"),
    path("tables", portal, name="tables"),
    path("tables/<table_id>", portal, name="table"),
    *(path(place, portal) for place in ("documents", "experts", "assistants", "pipelines")),
    path("language", set_language, name="set_language"),
    path("", include("agentkit_site.accounts.urls")),
    path("", include("agentkit_site.setup.urls")),
]
