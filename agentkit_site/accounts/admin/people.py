"""Users, their groups and their tokens."""

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import FilteredSelectMultiple, RelatedFieldWidgetWrapper
from django.contrib.auth import admin as auth
from django.contrib.auth.forms import (
    AdminPasswordChangeForm,
    SetUnusablePasswordMixin,
    UserChangeForm,
)
from django.contrib.auth.models import Group
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agentkit_site.accounts import resets
from agentkit_site.accounts.admin.base import Link, MadeElsewhere, WithGroups, names, show_links
from agentkit_site.accounts.models import ApiToken, User

admin.site.unregister(Group)


class PasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    # Django adds to this text on import, which keeps it in English.
    usable_password_help_text = SetUnusablePasswordMixin.usable_password_help_text  # type: ignore[assignment]


class UserForm(UserChangeForm[User]):
    class Meta(UserChangeForm.Meta):
        labels = {"is_superuser": capfirst(_("admin"))}
        help_texts = {
            "is_active": _("Untick it to shut them out and stop their runs. Nothing is deleted."),
            "is_superuser": _("An admin can change everything here, and read all conversations."),
            "groups": _("Access rules and limits can name a group."),
        }


@admin.register(User)
class UserAdmin(WithGroups[User], auth.UserAdmin[User]):
    """There is one kind of admin, so Django's permissions are left out."""

    form = UserForm
    change_password_form = PasswordForm
    list_display = ["username", "email", "in_groups", "is_admin", "is_active", "last_login"]
    list_filter = ["is_active", "groups"]
    filter_horizontal = ()
    actions = ["deactivate", "activate", "make_reset_links"]
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        (_("Access"), {"fields": ["is_active", "is_superuser", "groups"]}),
        (_("Dates"), {"fields": ["last_login", "date_joined"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """No admin can shut themselves out, so one always remains."""
        own = ["is_active", "is_superuser"] if obj == request.user else []
        return [*own, "last_login", "date_joined"]

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)

    def user_change_password(
        self, request: HttpRequest, id: str, form_url: str = ""
    ) -> HttpResponse:
        """This form asks for no old password, and can take the password away."""
        if (user := self.get_object(request, id)) == request.user and user.has_usable_password():
            return redirect("password_change")
        return super().user_change_password(request, id, form_url)

    def save_model(
        self, request: HttpRequest, obj: User, form: forms.BaseForm, change: bool
    ) -> None:
        if "is_superuser" in form.changed_data:
            obj.is_staff = obj.is_superuser
        super().save_model(request, obj, form, change)

    @admin.display(description=_("groups"))
    def in_groups(self, user: User) -> str:
        return names(user.groups)

    @admin.display(description=_("admin"), boolean=True, ordering="is_staff")
    def is_admin(self, user: User) -> bool:
        return user.is_staff

    @admin.action(description=_("Deactivate, and stop their runs"), permissions=["change"])
    def deactivate(self, request: HttpRequest, users: QuerySet[User]) -> None:
        if request.user in users:
            self.message_user(request, gettext("You cannot deactivate yourself."), messages.WARNING)
        self.set_active(request, users.exclude(username=request.user.get_username()), False)

    @admin.action(description=_("Activate"), permissions=["change"])
    def activate(self, request: HttpRequest, users: QuerySet[User]) -> None:
        self.set_active(request, users, True)

    def set_active(self, request: HttpRequest, users: QuerySet[User], is_active: bool) -> None:
        for user in (changed := list(users.exclude(is_active=is_active))):
            user.is_active = is_active
            user.save(update_fields=["is_active"])
            self.log_change(request, user, "Activated." if is_active else "Deactivated.")
        self.message_user(request, gettext("Accounts changed: %d.") % len(changed))

    @admin.action(description=_("Make a password reset link"), permissions=["change"])
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        links = []
        for user in users:
            if user.is_active:
                self.log_change(request, user, "Made a password reset link.")
                note = gettext("It works once, within a day.")
                links.append(Link(user.username, resets.link_for(request, user), note))
            else:
                links.append(Link(user.username, "", gettext("Activate this account first.")))
        return show_links(self, request, gettext("Password reset links"), links)


class GroupForm(forms.ModelForm[Group]):
    members = forms.ModelMultipleChoiceField(
        User.objects.order_by("username"),
        label=_("Members"),
        required=False,
        widget=RelatedFieldWidgetWrapper(
            FilteredSelectMultiple(_("members"), is_stacked=False),
            User.groups.rel,  # type: ignore[arg-type]
            admin.site,
            can_add_related=False,
        ),
    )

    class Meta:
        model = Group
        fields = ["name"]

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> object:
        if field_name == "members" and self.instance.pk:
            return list(User.objects.filter(groups=self.instance))
        return super().get_initial_for_field(field, field_name)


@admin.register(Group)
class GroupAdmin(admin.ModelAdmin[Group]):
    form = GroupForm
    list_display = ["name", "size", "may_use"]
    readonly_fields = ["may_use"]
    search_fields = ["name"]
    ordering = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return super().get_queryset(request).annotate(size=Count("user")).prefetch_related("rules")

    def save_related(
        self, request: HttpRequest, form: GroupForm, formsets: object, change: bool
    ) -> None:
        super().save_related(request, form, formsets, change)
        form.instance.user_set.set(form.cleaned_data["members"])

    @admin.display(description=_("members"), ordering="size")
    def size(self, group: Group) -> int:
        return int(vars(group)["size"])

    @admin.display(description=_("named in access rules"))
    def may_use(self, group: Group) -> str:
        return (names(group.rules) if group.pk else "") or "-"


@admin.register(ApiToken)
class ApiTokenAdmin(MadeElsewhere[ApiToken]):
    """Users make tokens on their account page. Deleting one revokes it."""

    list_display = ["__str__", "user", "created_at", "expires_at", "last_used_at"]
    list_filter = ["created_at"]
    search_fields = ["name", "prefix", "user__username"]
    fields = ["name", "prefix", "user", "created_at", "expires_at", "last_used_at"]
