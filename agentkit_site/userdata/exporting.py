"""All that a user owns as one JSON document, written a few rows at a time."""

from collections import defaultdict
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


def batches_of(section: Section, user_id: int) -> Iterator[dict[str, Row]]:
    """No cursor stays open, since the reader may be slow."""
    own = apps.get_model(section.model)._default_manager.filter(**{section.user: user_id})
    ids = list(own.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), ROWS_AT_ONCE):
        some = own.model._default_manager.filter(pk__in=ids[start : start + ROWS_AT_ONCE])
        rows = some.order_by("pk").values("id", *section.fields.split())
        yield {str(row["id"]): row for row in rows}


def of_conversations(keys: list[str]) -> Iterator[Row]:
    found, said = Message.objects.filter(conversation_id__in=keys), defaultdict(list)
    for key, *values in found.order_by("id").values_list("conversation_id", *MESSAGE):
        said[key].append(dict(zip(MESSAGE, values, strict=True)))
    for key in keys:
        files = [
            {"path": path, "size": size, "url": f"/api/conversations/{key}/files/{quote(path)}"}
            for path, size in Workspace(workspace_folder(key)).files()
        ]
        yield {"messages": said[key], "files": files}


def of_runs(keys: list[str]) -> Iterator[Row]:
    logs = log.snapshots(keys)
    for rows, _ in (logs.get(key, ([], 0)) for key in keys):
        events = [{"type": e.type, "path": e.path, "data": from_json(e.data)} for e in rows]
        yield {"events": events}


def of_table(user_id: int, row: Row) -> Row:
    def records() -> Iterator[Row]:
        ids = reading.matching_ids(sheet, Query())
        for start in range(0, len(ids), RECORDS_AT_ONCE):
            current = open_table(user_id, sheet.table.pk, "owner")
            for record in reading.records(current, ids[start : start + RECORDS_AT_ONCE]):
                yield record.model_dump(include={"id", "fields", "errors", "pending"})

    sheet = open_table(user_id, str(row["id"]), "owner")
    return {"fields": tables.describe(sheet).fields, "records": records()}


MORE_AT_ONCE = {"conversations": of_conversations, "runs": of_runs}
MORE: dict[str, Callable[[int, Row], Row]] = {
    "tables": of_table,
    "uploads": lambda user_id, row: {"url": f"/api/files/{row['id']}"},
    "documents": lambda user_id, row: {
        "url": f"/api/collections/{row['collection_id']}/documents/{row['id']}"
    },
}


def section(name: str, user_id: int) -> Iterator[Row]:
    for batch in batches_of(SECTIONS[name], user_id):
        if name in MORE_AT_ONCE:
            for row, more in zip(batch.values(), MORE_AT_ONCE[name](list(batch)), strict=True):
                yield {**row, **more}
        else:
            for row in batch.values():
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
