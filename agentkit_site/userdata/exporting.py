"""All that a user owns as one JSON document, written a few rows at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from urllib.parse import quote

from django.apps import apps
from django.utils import timezone
from pydantic_core import from_json, to_json

from agentkit_site.userdata.contents import SECTIONS, Section
from bitable import tables
from bitable.access import open_table
from bitable.records import reading
from bitable.shapes.queries import Query
from chat.models import Message
from chat.models.conversations import workspace_folder
from chat.runs import log
from chat.tools.workspace import Workspace

Row = Mapping[str, object]
ROWS_AT_ONCE, RECORDS_AT_ONCE, CHUNK_BYTES = 100, 1000, 2**18
MESSAGE = ("id", "parent", "role", "content", "attachments", "run_id", "created_at")


def rows_of(section: Section, user_id: int) -> Iterator[Row]:
    """No cursor stays open, since the reader may be slow."""
    own = apps.get_model(section.model)._default_manager.filter(**{section.user: user_id})
    ids = list(own.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), ROWS_AT_ONCE):
        some = own.model._default_manager.filter(pk__in=ids[start : start + ROWS_AT_ONCE])
        yield from list(some.order_by("pk").values("id", *section.fields.split()))


def of_conversation(user_id: int, row: Row) -> Row:
    key = str(row["id"])
    return {
        "messages": list(
            Message.objects.filter(conversation_id=key).order_by("id").values(*MESSAGE)
        ),
        "files": [
            {"path": path, "size": size, "url": f"/api/conversations/{key}/files/{quote(path)}"}
            for path, size in Workspace(workspace_folder(key)).files()
        ],
    }


def of_run(user_id: int, row: Row) -> Row:
    events, _ = log.snapshots([key := str(row["id"])]).get(key, ([], 0))
    return {"events": [{"type": e.type, "path": e.path, "data": from_json(e.data)} for e in events]}


def of_table(user_id: int, row: Row) -> Row:
    def records() -> Iterator[Row]:
        ids = reading.matching_ids(sheet, Query())
        for start in range(0, len(ids), RECORDS_AT_ONCE):
            current = open_table(user_id, sheet.table.pk, "owner")
            for record in reading.records(current, ids[start : start + RECORDS_AT_ONCE]):
                yield record.model_dump(include={"id", "fields", "errors", "pending"})

    sheet = open_table(user_id, str(row["id"]), "owner")
    return {"fields": tables.describe(sheet).fields, "records": records()}


MORE: dict[str, Callable[[int, Row], Row]] = {
    "conversations": of_conversation,
    "runs": of_run,
    "tables": of_table,
    "uploads": lambda user_id, row: {"url": f"/api/files/{row['id']}"},
    "documents": lambda user_id, row: {
        "url": f"/api/collections/{row['collection_id']}/documents/{row['id']}"
    },
}


def section(name: str, user_id: int) -> Iterator[Row]:
    for row in rows_of(SECTIONS[name], user_id):
        yield {**row, **MORE[name](user_id, row)} if name in MORE else row


def encoded(value: object) -> Iterator[bytes]:
    """An iterator becomes a list, without ever being held whole."""
    if isinstance(value, Iterator):
        yield b"["
        for number, item in enumerate(value):
            yield b",\n" if number else b"\n"
            yield from encoded(item)
        yield b"]"
    elif isinstance(value, dict) and any(isinstance(each, Iterator) for each in value.values()):
        for number, (key, item) in enumerate(value.items()):
            yield (b",\n" if number else b"{") + to_json(key) + b":"
            yield from encoded(item)
        yield b"}"
    else:
        yield to_json(value, inf_nan_mode="strings")


def gathered(pieces: Iterable[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def everything(user_id: int) -> Iterator[bytes]:
    head = {"format": "agentkit", "version": 1, "exported_at": timezone.now()}
    return gathered(encoded(head | {name: section(name, user_id) for name in SECTIONS}))
