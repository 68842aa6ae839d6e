"""The ways in besides an invitation, and the tries at them."""

from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agentkit_site.accounts import sso
from agentkit_site.accounts.admin.base import LOOPBACK, MadeElsewhere, WithGroups
from agentkit_site.accounts.models import Attempt, Identity, SignInProvider, SignUp

if TYPE_CHECKING:
    from django.contrib.admin.options import _FieldsetSpec


class ProviderForm(forms.ModelForm[SignInProvider]):
    secret = forms.CharField(
        label=_("Client secret"),
        required=False,
        max_length=2000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("It is stored encrypted and never shown. Leave it empty to keep it."),
    )

    def clean_issuer(self) -> str:
        issuer: str = self.cleaned_data["issuer"].removesuffix("/.well-known/openid-configuration")
        try:
            parts = urlsplit(issuer)
        except ValueError:
            raise forms.ValidationError(_("This is no address.")) from None
        schemes = ("https", "http") if parts.hostname in LOOPBACK else ("https",)
        if parts.scheme not in schemes or not parts.hostname or parts.query or parts.username:
            raise forms.ValidationError(_("Give the provider's address, beginning with https://."))
        return issuer

    def clean(self) -> None:
        super().clean()
        if secret := self.cleaned_data.get("secret"):
            self.instance.secret = secret
        elif self.instance.sealed_secret and "issuer" in self.changed_data:
            message = _("The saved secret is not sent to a new address. Enter it again.")
            self.add_error("secret", message)


@admin.register(SignInProvider)
class SignInProviderAdmin(WithGroups[SignInProvider]):
    form = ProviderForm
    list_display = ["name", "issuer", "enabled", "domains", "admits_anyone"]
    search_fields = ["name", "issuer"]
    actions = ["test"]
    buttons = {"test": _("Test")}

    def get_fieldsets(
        self, request: HttpRequest, obj: SignInProvider | None = None
    ) -> "_FieldsetSpec":
        how = format_html(
            gettext("At the provider, register a web application with the redirect URI {}"),
            format_html("<code>{}</code>", sso.callback_of(request)),
        )
        who = gettext("With none of these, only invited people and connected accounts get in.")
        reach = ("name", "issuer", "client_id", "secret", "enabled")
        entry = ("domains", "admits_anyone", "links_by_email", "groups")
        return [
            (None, {"fields": reach, "description": how}),
            (gettext("Who may enter"), {"fields": entry, "description": who}),
        ]

    def save_model(
        self, request: HttpRequest, obj: SignInProvider, form: ProviderForm, change: bool
    ) -> None:
        """A wrong address should not wait for a colleague to find it."""
        super().save_model(request, obj, form, change)
        if "issuer" in form.changed_data:
            saved = SignInProvider.objects.filter(pk=obj.pk)
            transaction.on_commit(partial(self.test, request, saved))

    @admin.action(description=_("Test the connection"), permissions=["change"])
    def test(self, request: HttpRequest, providers: QuerySet[SignInProvider]) -> None:
        from agentkit_site.accounts import oidc

        for provider in providers:
            try:
                oidc.check(provider)
            except oidc.Failed as error:
                fault = gettext("Nobody can sign in with %s yet. Check its issuer.") % provider
                self.message_user(request, f"{fault} {error}", messages.ERROR)
            else:
                found = gettext("%s answers. Only signing in can test the client id and secret.")
                self.message_user(request, found % provider, messages.SUCCESS)


@admin.register(SignUp)
class SignUpAdmin(WithGroups[SignUp]):
    radio_fields = {"door": admin.VERTICAL}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not SignUp.objects.exists()

    def has_delete_permission(self, request: HttpRequest, obj: SignUp | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        """There is one setting, so its form stands in place of a list."""
        row = SignUp.objects.first()
        shown = {"subtitle": gettext("Sign-up"), "show_save_and_continue": False, "is_alone": True}
        return self.changeform_view(request, str(row.pk) if row else None, extra_context=shown)

    def response_add(
        self, request: HttpRequest, obj: SignUp, post_url_continue: str | None = None
    ) -> HttpResponse:
        return self.response_change(request, obj)


@admin.register(Identity)
class IdentityAdmin(MadeElsewhere[Identity]):
    list_display = ["subject", "issuer", "user"]
    search_fields = ["subject", "issuer", "user__username"]


@admin.register(Attempt)
class AttemptAdmin(MadeElsewhere[Attempt]):
    """Deleting an account's rows lets it try again at once."""

    list_display = ["at", "purpose", "name", "address"]
    list_filter = ["purpose"]
    search_fields = ["name", "address"]
