from django import forms
from django.contrib.auth import forms as auth
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from agentkit_site.accounts import limits
from agentkit_site.accounts.models import ApiToken, Attempt, User, digest

MOST_TOKENS = 100


class NewAccountForm(auth.UserCreationForm[User]):
    class Meta(auth.UserCreationForm.Meta):
        model = User
        fields = ("username",)


class SignInForm(auth.AuthenticationForm):
    request: HttpRequest

    def clean(self) -> dict[str, object]:
        if self.errors:
            return self.cleaned_data
        name = self.cleaned_data["username"]
        # A name that is nobody's may be a password, typed in the wrong box.
        shown = name if User.objects.filter(username=name).exists() else f"#{digest(name)[:6]}"
        limits.count(self.request, Attempt.Purpose.SIGN_IN, shown)
        cleaned = super().clean()
        limits.forgive(name, self.request)
        return cleaned


def check_password(request: HttpRequest, user: User, password: str) -> str:
    """A browser left open is no way round the limit on guessing."""
    limits.count(request, Attempt.Purpose.SIGN_IN, user.get_username())
    if not user.check_password(password):
        raise forms.ValidationError(_("That is not your password."))
    limits.forgive(user.get_username(), request)
    return password


class ChangePasswordForm(auth.PasswordChangeForm):
    user: User

    def __init__(self, request: HttpRequest, user: User) -> None:
        super().__init__(user, request.POST if request.method == "POST" else None)
        self.request = request

    def clean_old_password(self) -> str:
        return check_password(self.request, self.user, self.cleaned_data["old_password"])


class DeleteAccountForm(forms.Form):
    name = forms.CharField(label=_("Type your username to confirm"))
    password = forms.CharField(label=_("Password"), strip=False, widget=forms.PasswordInput)

    def __init__(self, request: HttpRequest, user: User) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.request, self.user = request, user
        if not user.has_usable_password():
            del self.fields["password"]

    def clean_name(self) -> None:
        if self.cleaned_data["name"] != self.user.get_username():
            raise forms.ValidationError(_("Your username is %s.") % self.user.get_username())

    def clean_password(self) -> str:
        return check_password(self.request, self.user, self.cleaned_data["password"])


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100)
    days = forms.TypedChoiceField(
        label=_("Expires"),
        coerce=int,
        empty_value=None,
        required=False,
        initial=90,
        choices=[
            (7, _("In a week")),
            (30, _("In 30 days")),
            (90, _("In 90 days")),
            (365, _("In a year")),
            ("", _("Never")),
        ],
    )

    def issue(self, user: User) -> str:
        """The new token, or nothing if the form now has errors."""
        if self.is_valid() and user.tokens.count() >= MOST_TOKENS:
            self.add_error(None, _("You can have %d tokens. Revoke one first.") % MOST_TOKENS)
        return "" if self.errors else ApiToken.issue(user, **self.cleaned_data)
