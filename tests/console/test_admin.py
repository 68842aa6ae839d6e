import re

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agentkit_site.accounts.models import SignUp
from agentkit_site.userdata.models import Retention
from chat.audit.log import owner_path
from chat.audit.models import Entry
from chat.models import Approval, ChatModel, Event, ModelCall, Provider, Run, Step
from tests.console.rows import REGISTERED, make, url

OURS = [
    model
    for model in apps.get_models()
    if model.__module__.startswith(("agentkit_site.", "bitable.", "chat.", "experts."))
    if model._meta.default_permissions
]
# Indexes, counters, and settings that have a page of another kind.
UNLISTED = {
    *("compatible.Exchange", "webhooks.Delivery", "userdata.Erasure"),
    *("budgets.Hold", "budgets.Total", "web.Citation", "web.WebSettings"),
    *("console.Activity", "console.TalliedDay"),
    *("documents.Passage", "documents.Shard", "documents.Sketch", "documents.Vector"),
}
# These grow with the team, and not with its work.
PEOPLE = re.compile('<select name="(user|group)".*?</select>', re.DOTALL)


def test_every_model_is_in_the_console():
    assert {model._meta.label for model in OURS if model not in REGISTERED} <= UNLISTED


@pytest.mark.parametrize("model", [m for m in REGISTERED if m not in (Retention, SignUp)])
def test_a_models_pages_search_scale_and_log_their_reader(admin_client, model):
    row = make(model, "confidential")
    listing, detail = url(model, "changelist"), url(model, "change", row.pk)

    def queries_and_options():
        with CaptureQueriesContext(connection) as queries:
            assert detail in admin_client.get(listing).text
        count, page = len(queries), admin_client.get(detail)
        assert page.status_code == 200
        return count, PEOPLE.sub("", page.text).count("<option")

    make(model, "confidential")
    before = queries_and_options()
    if path := owner_path(model):
        owner = model.objects.values_list(f"{path}__username", flat=True).get(pk=row.pk)
        listed, read = Entry.objects.filter(actor="admin").order_by("id")
        assert (listed.action, read.action, read.object_id) == ("list", "read", str(row.pk))
        assert owner == read.owners in listed.owners.split(", ")
        assert "confidential" not in str(list(Entry.objects.values_list()))
    make(model)
    assert queries_and_options() == before
    assert detail not in admin_client.get(listing, {"q": "nothing-has-this"}).text


@pytest.mark.parametrize("model", [Run, Step, Event, ModelCall, Approval, Entry])
def test_the_journal_and_the_audit_log_are_read_only(admin_client, model):
    pk = make(model).pk
    for path in (url(model, "add"), url(model, "change", pk), url(model, "delete", pk)):
        assert admin_client.post(path, {"post": "yes"}).status_code == 403


@pytest.fixture
def provider(db):
    return Provider.objects.create(name="p", base_url="http://127.0.0.1:1/v1", api_key="sk-old")


def test_a_key_is_never_shown(admin_client, provider):
    path = url(Provider, "change", provider.pk)
    pages = admin_client.get(path).text + admin_client.post(path, {"key": "sk-typed"}).text
    assert not any(secret in pages for secret in ("sk-old", "sk-typed", provider.sealed_key))


@pytest.mark.parametrize(
    ("changes", "port", "key"),
    [
        ({}, 1, "sk-old"),
        ({"key": "sk-new"}, 1, "sk-new"),
        ({"forget_key": "on"}, 1, ""),
        ({"base_url": "http://127.0.0.1:2/v1"}, 1, "sk-old"),
        ({"base_url": "http://127.0.0.1:2/v1", "key": "sk-new"}, 2, "sk-new"),
    ],
)
def test_a_key_is_kept_or_replaced_but_never_moved(admin_client, provider, changes, port, key):
    form = {"name": "p", "preset": "compatible", "base_url": provider.base_url}
    admin_client.post(url(Provider, "change", provider.pk), form | changes)
    provider.refresh_from_db()
    assert (provider.base_url, provider.api_key) == (f"http://127.0.0.1:{port}/v1", key)


def test_there_is_one_default_model(admin_client, provider):
    ChatModel.objects.create(provider=provider, name="old", is_default=True)
    form = {"provider": provider.pk, "name": "new", "is_default": "on"}
    admin_client.post(url(ChatModel, "add"), form)
    assert ChatModel.objects.get(is_default=True).name == "new"
