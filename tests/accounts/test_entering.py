import pytest
from django.contrib.auth.models import Group
from django.test import Client
from django.utils import timezone

from agentkit_site.accounts import invitations
from agentkit_site.accounts.models import Invitation, User
from tests.accounts.support import INVITATIONS, USERS, account, act, invite, secret_in, signed_in_as
from tests.support.processes import free_port

pytestmark = pytest.mark.django_db


def test_an_invitation_makes_one_account_in_its_groups(admin_client, client):
    sales = Group.objects.create(name="Sales")
    link = secret_in(invite(admin_client, email="bo@example.com", groups=[sales.pk]))
    assert link.rpartition("/")[2] not in str(Invitation.objects.values().get())
    assert client.get(link)["Referrer-Policy"] == "strict-origin"
    assert "already exists" in client.post(link, account("ADMIN")).text
    client.post(link, account("bo") | {"is_superuser": "on", "email": "boss@example.com"})
    assert signed_in_as(client) == "bo"
    bo = User.objects.get(username="bo")
    assert (bo.email, list(bo.groups.all()), bo.is_staff) == ("bo@example.com", [sales], False)
    assert Client().post(link, account("cai")).status_code == 404


def test_of_two_who_have_opened_an_invitation_one_gets_in(admin_client):
    invite(admin_client, as_admin="on")
    opened = [Invitation.objects.get(), Invitation.objects.get()]
    accepted = [invitations.accept(e, User(username=n)) for e, n in zip(opened, "ab", strict=True)]
    assert accepted == [True, False]
    assert User.objects.get(username="a").is_superuser


@pytest.mark.parametrize(
    "end",
    [
        lambda admin: Invitation.objects.update(expires_at=timezone.now()),
        lambda admin: Invitation.objects.all().delete(),
        lambda admin: User.objects.update(is_active=False),
        lambda admin: act(admin, INVITATIONS, "renew", Invitation.objects.get()),
    ],
)
def test_a_link_ends_by_time_deletion_its_makers_leaving_or_a_new_one(admin_client, client, end):
    link = secret_in(invite(admin_client))
    end(admin_client)
    assert client.post(link, account("bo")).status_code == 404


def test_an_expired_invitation_can_be_renewed(admin_client, client):
    invite(admin_client)
    Invitation.objects.update(expires_at=timezone.now())
    client.post(
        secret_in(act(admin_client, INVITATIONS, "renew", Invitation.objects.get())), account("bo")
    )
    assert signed_in_as(client) == "bo"


def test_an_invitation_is_mailed_where_there_is_mail(admin_client, mailing, settings):
    settings.PUBLIC_URL = "https://agents.example.com"
    link = secret_in(invite(admin_client, email="bo@example.com"))
    assert link.startswith("https://agents.example.com/invitation/")
    assert [(mail.to, link in mail.body) for mail in mailing] == [(["bo@example.com"], True)]

    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    failed = invite(admin_client, email="cai@example.com")
    assert "could not be mailed" in failed.text and secret_in(failed)


def test_sign_up_is_closed_until_an_admin_opens_it(admin_client, client):
    assert client.post("/signup", account("bo")).status_code == 403
    assert "/signup" not in client.get("/login").text
    guests = Group.objects.create(name="Guests")
    admin_client.post("/admin/accounts/signup/", {"door": "approved", "groups": [guests.pk]})
    assert "once an admin has activated it" in client.post("/signup", account("bo")).text
    assert (signed_in_as(client), guests.user_set.get().is_active) == (None, False)
    act(admin_client, USERS, "activate", guests.user_set.get())
    assert guests.user_set.get().is_active

    admin_client.post("/admin/accounts/signup/", {"door": "open", "groups": [guests.pk]})
    client.post("/signup", account("cai"))
    assert signed_in_as(client) == "cai"


def test_an_admin_makes_admins_and_groups_but_cannot_shut_themselves_out(
    admin_client, admin_user, ada
):
    admin_client.post("/admin/auth/group/add/", {"name": "Sales", "members": [ada.pk]})
    page = admin_client.get(f"/admin/auth/group/{ada.groups.get().pk}/change/").text
    assert f'<option value="{ada.pk}" selected>ada' in page
    form = {"username": "ada", "is_active": "on", "is_superuser": "on"}
    admin_client.post(f"{USERS}{ada.pk}/change/", form)
    admin_client.post(f"{USERS}{admin_user.pk}/change/", {"username": "admin"})
    act(admin_client, USERS, "deactivate", admin_user)
    unset = {"usable_password": "false", "unset-password": "1"}
    assert admin_client.post(f"{USERS}{admin_user.pk}/password/", unset).url == "/password"
    assert admin_client.post(f"{USERS}{admin_user.pk}/delete/", {"post": "yes"}).status_code == 403
    assert User.objects.filter(is_active=True, is_staff=True, is_superuser=True).count() == 2
