"""Keeps an entry of words for each conversation.

Triggers note each change in `search_change`, which is all that a chat pays for search. The notes
are worked off in batches: when the server is quiet, and before any search.
"""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from django.db import connection, transaction

from chat.models import Conversation, Message
from chat.runs import sql, store
from chat.words import words_of

# A batch holds the store's thread, so it is kept short.
BATCH_CHANGES, BATCH_CHARACTERS = 100, 50_000
QUIET_SECONDS = 3
LONGEST_BACKLOG = 3000
MESSAGE_CHARACTERS = 50_000
CONVERSATION_WORDS = 50_000
# The index takes an entry whole, at every change. A longer one goes in `long_said`, to be scanned.
INDEXED_CHARACTERS = 20_000

OLDEST_CHANGES = f"""
SELECT id, conversation_id, message_id, moved,
    COALESCE((SELECT LENGTH(content) FROM chat_message m WHERE m.id = c.message_id), 0),
    COALESCE((SELECT CASE WHEN long_said IS NULL THEN LENGTH(said) ELSE {INDEXED_CHARACTERS} END
        FROM search_entry WHERE conversation_id = c.conversation_id), 0)
FROM search_change c ORDER BY id LIMIT %s
"""
# Deleting a conversation notes each of its messages. One that has been imported again keeps them.
CHANGES_OF_THE_GONE = """
DELETE FROM search_change WHERE conversation_id IN ({keys})
AND NOT EXISTS (SELECT 1 FROM chat_conversation c WHERE c.id = search_change.conversation_id)
"""


class Change(NamedTuple):
    """`moved`: the conversation is now the newest."""

    id: int
    conversation_id: str
    message_id: str | None
    moved: bool
    message_size: int
    entry_size: int


@dataclass
class Entry:
    """`rank` is the id of the change that last moved it, so that the index is in order of age."""

    rank: int
    # Most recent first.
    said: list[str]

    def add(self, newest_first: list[str]) -> None:
        new = (word for text in newest_first for word in words_of(text[:MESSAGE_CHARACTERS]))
        self.said = list(dict.fromkeys([*new, *self.said]))[:CONVERSATION_WORDS]

    def columns(self) -> tuple[str, str | None]:
        """`said` and `long_said`."""
        said = " ".join(self.said)
        return ("", said) if len(said) > INDEXED_CHARACTERS else (said, None)


def catch_up() -> None:
    """Indexes what has been committed so far. Runs get the store's thread between batches."""
    oldest, newest = backlog()
    while 0 < oldest <= newest:
        store.submit(index_batch).result()
        oldest, _ = backlog()


async def keep_up() -> None:
    seen = 0
    while True:
        await asyncio.sleep(QUIET_SECONDS)
        oldest, newest = await store.insist(backlog)
        if newest == seen or newest - oldest > LONGEST_BACKLOG:
            while 0 < oldest <= newest:
                await store.insist(index_batch)
                oldest, _ = await store.insist(backlog)
        seen = newest


def backlog() -> tuple[int, int]:
    """The ids of the oldest and the newest change, or zeros."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT (SELECT MIN(id) FROM search_change), (SELECT MAX(id) FROM search_change)"
        )
        oldest, newest = cursor.fetchone()
    return oldest or 0, newest or 0


@transaction.atomic
def index_batch(size: int = 1) -> None:
    """`size` is a multiple of the usual batch, for when no run is waiting for the store."""
    if not (changes := take_changes(BATCH_CHANGES * size, BATCH_CHARACTERS * size)):
        return
    keys = list({change.conversation_id for change in changes})
    entries = take_entries(keys)
    update(entries, changes)
    living = Conversation.objects.filter(pk__in=keys).values_list("pk", "owner_id", "title")
    rows = [
        (entries[key].rank, key, owner_id, heading(owner_id, title), *entries[key].columns())
        for key, owner_id, title in living
    ]
    if gone := list(set(keys) - {row[1] for row in rows}):
        sql.execute(CHANGES_OF_THE_GONE.format(keys=sql.slots(len(gone))), gone)
    # FTS5 starts a new segment whenever an id is lower than the one before.
    columns = "id, conversation_id, owner_id, heading, said, long_said"
    sql.insert("search_entry", columns, sorted(rows))
    if connection.vendor == "postgresql":
        # Or else every search would scan that list.
        sql.execute("SELECT gin_clean_pending_list('search_terms')", [])


def owner_word(owner_id: int) -> str:
    """No text can give this word, since an underscore separates words."""
    return f"_{owner_id}_"


def heading(owner_id: int, title: str) -> str:
    return " ".join([owner_word(owner_id), *words_of(title)])


def update(entries: dict[str, Entry], changes: list[Change]) -> None:
    """Reads only the new messages, unless one has been deleted."""
    for change in changes:
        entry = entries.setdefault(change.conversation_id, Entry(change.id, []))
        if change.moved:
            entry.rank = change.id
    texts = Message.objects.values_list("pk", "conversation_id", "content")
    named = {change.message_id: change.conversation_id for change in changes if change.message_id}
    messages = set(texts.filter(pk__in=named))
    afresh = {named[deleted] for deleted in named.keys() - {pk for pk, _, _ in messages}}
    for key in afresh:
        entries[key].said.clear()
    messages.update(texts.filter(conversation_id__in=afresh))
    newest_first = defaultdict(list)
    for _, key, content in sorted(messages, reverse=True):
        newest_first[key].append(content)
    for key, contents in newest_first.items():
        entries[key].add(contents)


def take_changes(count: int, characters: int) -> list[Change]:
    """The oldest, and at least one."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # processes take turns, as SQLite makes them do
            cursor.execute("LOCK TABLE search_entry IN EXCLUSIVE MODE")
        cursor.execute(OLDEST_CHANGES, [count])
        changes, keys = list[Change](), set[str]()
        for change in map(Change._make, cursor.fetchall()):
            changes.append(change)
            characters -= change.message_size
            # However large the first entry is, it should be written once for all its changes.
            if keys and change.conversation_id not in keys:
                characters -= change.entry_size
            keys.add(change.conversation_id)
            if characters < 0:
                break
        if ids := [change.id for change in changes]:
            cursor.execute(f"DELETE FROM search_change WHERE id IN ({sql.slots(len(ids))})", ids)
    return changes


def take_entries(keys: list[str]) -> dict[str, Entry]:
    with connection.cursor() as cursor:
        cursor.execute(
            f"DELETE FROM search_entry WHERE conversation_id IN ({sql.slots(len(keys))}) "
            "RETURNING conversation_id, id, COALESCE(long_said, said)",
            keys,
        )
        return {key: Entry(rank, said.split()) for key, rank, said in cursor.fetchall()}
