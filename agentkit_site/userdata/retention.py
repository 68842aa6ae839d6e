"""Deletes what has not been used for as long as an admin allows."""

import time
from datetime import datetime, timedelta
from typing import NamedTuple

from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from agentkit_site.accounts.models import Departure
from agentkit_site.userdata.models import Retention
from chat.audit.log import record
from chat.audit.models import Action, Entry
from chat.files import attached_to, projects_of
from chat.models import Conversation, Message, Run, Upload
from chat.runs.controls import delete_conversation

EVERY = timedelta(hours=1)
MOST_AT_ONCE, ENTRIES_AT_ONCE = 100, 5000
LONGEST_LIMIT = timedelta(days=31)


class Expired(NamedTuple):
    conversations: QuerySet[Conversation]
    # Those outside a conversation, such as a table's import.
    runs: QuerySet[Run]
    # Those that nothing holds.
    uploads: list[str]


def old_conversations(rule: Retention, cutoff: datetime) -> QuerySet[Conversation]:
    runs = Run.objects.filter(conversation=OuterRef("pk"))
    in_use = Exists(runs.filter(Q(finished_at=None) | Q(finished_at__gte=cutoff)))
    old = Conversation.objects.filter(~in_use, updated_at__lt=cutoff).exclude(
        imported_at__gte=cutoff
    )
    return old.filter(pinned_at=None) if rule.keeps_pinned else old


def expired(rule: Retention, days: int) -> Expired:
    cutoff = timezone.now() - timedelta(days=days)
    uploads = Upload.objects.filter(created_at__lt=cutoff, exchanges=None)
    loose = set(uploads.values_list("pk", flat=True))
    if loose:
        loose -= attached_to(Message.objects.all()) | projects_of(Run.objects.all())
    runs = Run.objects.filter(conversation=None, finished_at__lt=cutoff)
    return Expired(old_conversations(rule, cutoff), runs, sorted(loose))


@transaction.atomic
def delete_if_still(old: QuerySet[Conversation], key: str) -> None:
    """Under the lock that a new message takes."""
    locked = Conversation.objects.select_for_update(no_key=True).filter(pk=key).first()
    if locked and old.filter(pk=key).exists():
        record(None, Action.DELETE, locked, "Retention")
        delete_conversation(locked)


def old_entries(rule: Retention) -> QuerySet[Entry]:
    if rule.audit_days is None:
        return Entry.objects.none()
    return Entry.objects.filter(at__lt=timezone.now() - timedelta(days=rule.audit_days))


def prune() -> None:
    """The server's own records."""
    old = old_entries(Retention.objects.first() or Retention())
    while Entry.objects.filter(pk__in=old.values("pk")[:ENTRIES_AT_ONCE]).delete()[0]:
        time.sleep(0.1)  # SQLite's other writers get their turn
    Departure.objects.filter(at__lt=timezone.now() - LONGEST_LIMIT).delete()
    SessionStore.clear_expired()


def enforce() -> None:
    """One process claims each turn. While more is left, the next turn comes at once."""
    now, rules = timezone.now(), Retention.objects.all()
    if not rules.filter(due__lte=now, days__isnull=False).update(due=now + EVERY):
        return
    if (rule := rules.get()).days is None:
        return
    old = expired(rule, rule.days)
    conversations = list(old.conversations.values_list("pk", flat=True)[:MOST_AT_ONCE])
    for key in conversations:
        delete_if_still(old.conversations, key)
    runs = Run.objects.filter(pk__in=list(old.runs.values_list("pk", flat=True)[:MOST_AT_ONCE]))
    for rows in (runs, Upload.objects.filter(pk__in=old.uploads[:MOST_AT_ONCE])):
        with transaction.atomic():
            if rows.exists():
                record(None, Action.DELETE, rows, "Retention")
                rows.delete()
    if old.conversations.exists() or old.runs.exists() or len(old.uploads) > MOST_AT_ONCE:
        rules.update(due=now)
