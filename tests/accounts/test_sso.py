import json
import re
import subprocess
from pathlib import Path

import httpx2
import pytest
from django.contrib.auth.models import Group
from django.test import Client

from agentkit_site.accounts.models import Identity, SignInProvider, User
from tests.accounts.support import act, invite, secret_in, signed_in_as
from tests.support.processes import free_port, require

CALLBACK = "http://testserver/sso/callback"
PROVIDERS = "/admin/accounts/signinprovider/"


@pytest.fixture(scope="module")
def issuer():
    command = [require("node"), Path(__file__).with_name("provider.mjs"), CALLBACK]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield next(line.strip() for line in process.stdout if line.startswith("http"))
        process.kill()


@pytest.fixture
def set_up(admin_client, issuer):
    """Saves the provider as an admin does, and gives the address of its button."""

    def save(**fields):
        row = SignInProvider.objects.first()
        form = {"name": "Acme", "issuer": issuer, "client_id": "agentkit", "enabled": "on"}
        page = f"{PROVIDERS}{row.pk}/change/" if row else f"{PROVIDERS}add/"
        saved = admin_client.post(page, form | ({} if row else {"secret": "s3cret"}) | fields)
        assert saved.status_code == 302, saved.context["errors"]
        return f"/sso/{SignInProvider.objects.get().pk}"

    return save


def person(name, verified=True, domain="example.com"):
    return {"sub": f"id-{name}", "email": f"{name}@{domain}", "email_verified": verified}


def visit(client, start, claims):
    """Signs in at the provider, and gives the address that it sends the browser back to."""
    url = client.get(start).url
    with httpx2.Client(headers={"X-Login": json.dumps(claims)}, verify=False) as http:
        while not url.startswith(CALLBACK):
            url = str(http.get(url).next_request.url)
    return url


def enter(start, claims, client=None):
    """Who that signs in."""
    client = client or Client()
    client.get(visit(client, start, claims))
    return signed_in_as(client)


def test_by_default_the_provider_lets_nobody_new_in(set_up, client):
    start = set_up()
    assert f'href="{start}?next=' in client.get("/login").text
    assert "Ask an admin for an invitation" in client.get(visit(client, start, person("bo"))).text
    assert User.objects.count() == 1


def test_a_domain_admits_only_its_verified_addresses(set_up, client):
    staff = Group.objects.create(name="Staff")
    start = set_up(domains="Example.com, example.org", groups=[staff.pk])
    assert client.get(visit(client, f"{start}?next=/tables", person("bo"))).url == "/tables"
    assert (signed_in_as(client), staff.user_set.get().email) == ("bo", "bo@example.com")
    assert enter(start, person("bo") | {"email": "moved@example.net"}) == "bo"
    assert enter(start, person("cai", verified=False)) is None
    for domain in ("notexample.com", "example.com.example.net", "example.net@example.com"):
        assert enter(start, person("cai", domain=domain)) is None
    assert enter(start, person("cai") | {"preferred_username": "Admin"}) == "Admin2"
    assert client.get(visit(client, f"{start}?next=//other.example", person("bo"))).url == "/"
    User.objects.filter(username="bo").update(is_active=False)
    assert "deactivated" in client.get(visit(client, start, person("bo"))).text


def test_an_address_opens_an_account_only_if_verified_and_allowed(set_up, ada, admin_user):
    assert enter(set_up(admits_anyone="on"), person("ada")) is None
    start = set_up(links_by_email="on")
    assert enter(start, person("ada", verified=False)) is None
    assert enter(start, person("x") | {"email": admin_user.email}) is None
    assert enter(start, person("ada")) == "ada"
    assert enter(start, person("ada") | {"sub": "a successor"}) is None
    start = set_up(links_by_email="on", admits_anyone="on")
    assert enter(start, person("ada", verified=False) | {"sub": "a stranger"}) == "ada2"
    assert User.objects.get(username="ada2").email == ""


def test_an_invitation_is_taken_by_its_link_or_its_verified_address(set_up, admin_client):
    start = set_up()
    page = Client().get(secret_in(invite(admin_client))).text
    button = re.search(r'href="(/sso/.+?)"', page)[1]
    assert (enter(button, person("bo", False)), enter(button, person("cai"))) == ("bo", None)
    invite(admin_client, email="dee@example.com")
    assert (enter(start, person("dee", False)), enter(start, person("dee"))) == (None, "dee")
    invite(admin_client, email="eve@example.com", as_admin="on")
    assert enter(start, person("eve")) is None


def test_a_user_connects_and_disconnects_the_provider(set_up, browser):
    start, claims = set_up(), person("work", verified=False)
    enter(f"{start}?connect=guessed", claims, browser)
    assert not Identity.objects.exists()
    enter(re.search(r'href="(/sso/.+?)"', browser.get("/account").text)[1], claims, browser)
    assert enter(start, claims) == "ada"
    browser.post(f"/account/identities/{Identity.objects.get().pk}/remove")
    assert enter(start, claims) is None


def test_deleting_an_account_gives_no_new_one_with_unused_limits(set_up, client, admin_client):
    enter(start := set_up(domains="example.com"), person("bo"), client)
    assert "is deleted" in client.post("/account/delete", {"name": "bo"}).text
    assert enter(start, person("bo") | {"email": "alias@example.com"}) is None
    assert enter(start, person("bo") | {"sub": "another"}) is None
    invite(admin_client, email="bo@example.com")
    assert enter(start, person("bo")) == "bo"


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(set_up, client):
    start, other = set_up(admits_anyone="on"), Client()
    answer = visit(client, start, person("bo"))
    other.get(start)
    assert [each.get(answer).status_code for each in (Client(), other)] == [400, 400]
    assert [client.get(answer).status_code for _ in range(2)] == [302, 400]


def test_the_secret_is_write_only_and_faults_are_explained(set_up, admin_client, client, issuer):
    start = set_up(admits_anyone="on")
    row = SignInProvider.objects.get()
    page = admin_client.get(change := f"{PROVIDERS}{row.pk}/change/").text
    assert CALLBACK in page and "s3cret" not in page + row.sealed_secret

    def tested():
        return admin_client.get(act(admin_client, PROVIDERS, "test", row).url).text

    assert "Acme answers" in tested()
    set_up(secret="wrong", admits_anyone="on")
    assert "did not work" in client.get(visit(client, start, person("bo"))).text
    form, nowhere = {"name": "Acme", "client_id": "a"}, f"http://127.0.0.1:{free_port()}"
    assert "Enter it again" in admin_client.post(change, form | {"issuer": nowhere}).text
    plain = form | {"issuer": "http://sso.example", "secret": "a"}
    assert "beginning with https://" in admin_client.post(change, plain).text
    set_up(issuer=nowhere, secret="a")
    assert client.get(start).status_code == 502 and "Connection refused" in tested()
    set_up(enabled="", secret="a")
    assert client.get(start).status_code == 404
