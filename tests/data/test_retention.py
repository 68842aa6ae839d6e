from datetime import timedelta

import pytest
from django.utils import timezone

from agentkit_site.userdata import retention
from agentkit_site.userdata.models import Retention, Share
from chat.audit.models import Entry
from chat.models import Conversation, Message, Run, Upload

PAGE = "/admin/userdata/retention/"


@pytest.fixture
def admin_user(django_user_model):
    return django_user_model.objects.create_superuser("admin")


def test_retention_shows_its_effect_first_and_takes_only_what_is_old_and_idle(
    admin_client, admin_user
):
    now, mine = timezone.now(), {"owner": admin_user}
    old = now - timedelta(days=31)

    def conversation(title, **fields):
        return Conversation.objects.create(**mine | {"title": title, "updated_at": old} | fields)

    def left():
        return sorted(Conversation.objects.values_list("title", flat=True))

    conversation("stale secret")
    conversation("pinned", pinned_at=old)
    conversation("imported", imported_at=now)
    Run.objects.create(**mine, conversation=conversation("waiting"), status="waiting")
    Run.objects.create(**mine, conversation=conversation("just ended"), finished_at=now)
    Run.objects.create(**mine, finished_at=old)
    Run.objects.create(**mine, created_at=old, status="paused")
    held, _ = (Upload.objects.create(**mine, size=1, created_at=old) for _ in range(2))
    recent = conversation("recent", updated_at=now)
    Message.objects.create(conversation=recent, attachments=[{"id": held.pk}])
    assert "kept until its owner deletes it" in admin_client.get(PAGE).text

    rule = {"days": "30", "keeps_pinned": "on"}
    preview = admin_client.post(PAGE, rule).context
    assert list(preview["would_go"].values()) == [1, 1, 1, 1]
    assert admin_client.post(PAGE, {"days": "1", "confirmed": preview["terms"]}).status_code == 200
    assert admin_client.post(PAGE, {"days": "0"}).context["form"].errors
    retention.enforce()
    assert len(left()) == 6

    assert admin_client.post(PAGE, rule | {"confirmed": preview["terms"]}).status_code == 302
    retention.enforce()
    assert left() == ["imported", "just ended", "pinned", "recent", "waiting"]
    assert (list(Upload.objects.all()), Run.objects.count()) == ([held], 3)
    log = Entry.objects.filter(action__in=["change", "delete"]).order_by("id")
    kinds = ["userdata.retention", "chat.conversation", "chat.run", "chat.upload"]
    assert [entry.kind for entry in log] == kinds and "secret" not in str(list(log.values()))

    conversation("stale too")
    retention.enforce()  # as another process would, within the same turn
    assert "stale too" in left()
    admin_client.post(PAGE, {"days": ""})
    retention.enforce()
    assert "stale too" in left() and Retention.objects.get().days is None


def test_the_audit_log_is_kept_for_ever_or_as_long_as_an_admin_says(admin_client):
    for days in (40, 9000):
        Entry.objects.create(at=timezone.now() - timedelta(days=days), name=days)

    def left():
        retention.prune()
        return sorted(Entry.objects.filter(action="").values_list("name", flat=True))

    assert left() == ["40", "9000"]
    assert admin_client.post(PAGE, {"audit_days": 29}).context["form"].errors
    preview = admin_client.post(PAGE, {"audit_days": 100}).context
    assert list(preview["would_go"].values()) == [1] and left() == ["40", "9000"]
    admin_client.post(PAGE, {"audit_days": 100, "confirmed": preview["terms"]})
    assert left() == ["40"]
    admin_client.post(PAGE, {"audit_days": ""})
    Entry.objects.create(at=timezone.now() - timedelta(days=9999), name="9999")
    assert left() == ["40", "9999"]


def test_a_link_stops_working_with_its_owners_account_and_admins_never_see_it(
    admin_client, client, django_user_model
):
    owner = django_user_model.objects.create(username="ada")
    conversation = Conversation.objects.create(owner=owner)
    last = Message.objects.create(conversation=conversation)
    link = Share.objects.create(conversation=conversation, last=last, messages=[])
    for page in ("", f"{link.pk}/change/"):
        assert link.token not in admin_client.get(f"/admin/userdata/share/{page}").text
    assert client.get(f"/shared/{link.token}").status_code == 200
    django_user_model.objects.filter(pk=owner.pk).update(is_active=False)
    assert client.get(f"/shared/{link.token}").status_code == 404
