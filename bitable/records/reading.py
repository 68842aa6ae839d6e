"""Records as their readers get them."""

from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from bitable import formula
from bitable.access import Sheet, require_current
from bitable.formula import Value
from bitable.history import provenance
from bitable.models import Field
from bitable.records.finding import Plan
from bitable.shapes.queries import Query
from bitable.shapes.records import Record, Records
from bitable.storage import rows, sql


def matching_ids(sheet: Sheet, query: Query) -> Sequence[int]:
    return Plan.of(sheet, query).ids


def page(
    sheet: Sheet, query: Query, offset: int = 0, limit: int = 100, after: int | None = None
) -> Records:
    """`after` is the last record of the page before. `next` is then a cursor, not yet a URL."""
    plan = Plan.of(sheet, query)
    if after is None:
        ids = plan.window(offset, limit + 1)
    else:
        ids = plan.following(after, offset, limit + 1)
    return Records(
        results=records(sheet, ids[:limit]),
        total=plan.total,
        revision=sheet.table.revision,
        offset=offset,
        next=f"{offset + limit}.{ids[limit - 1]}" if len(ids) > limit else None,
    )


def notice_staleness(fields: Sequence[Field]) -> None:
    """Called after a read, since an edit may have outdated a field just before it."""
    if computed := {field.pk: field for field in fields if field.computed}:
        stores = dict(Field.objects.filter(pk__in=list(computed)).values_list("pk", "store"))
        for key, field in computed.items():
            field.stale = field.stale or stores.get(key) != field.store


def linked(sheet: Sheet, link: Field, ids: Sequence[int]) -> list[JsonValue]:
    route = sheet.schema.route(link)
    reached = route.follow(sql.among(ids)) if route else {}
    return [
        [{"id": key, "title": formula.to_text(title)} for key, title in reached.get(record, ())]
        for record in ids
    ]


def records(sheet: Sheet, ids: Sequence[int]) -> list[Record]:
    """In the order given, without those that do not exist."""
    fields = sheet.fields
    there, versions, columns = rows.read(sheet.table, fields, sql.among(ids))
    notice_staleness(fields)
    shown: list[list[JsonValue]] = []
    errors: dict[int, dict[str, str]] = {}
    for field, column in zip(fields, columns, strict=True):
        if field.stale:
            shown.append([None] * len(there))
            continue
        is_link = field.type == "link"
        shown.append(linked(sheet, field, there) if is_link else rows.as_json(field, column.values))
        for record, code in zip(there, column.errors, strict=True) if any(column.errors) else ():
            if code:
                errors.setdefault(record, {})[field.name] = code
    written: dict[int, dict[str, str]] = {}
    for (record, field), change in provenance.authors(sheet, there).items():
        written.setdefault(record, {})[field.name] = change.run
    names, pending = [field.name for field in fields], [f.name for f in fields if f.stale]
    found = {
        record: Record.model_construct(
            id=record,
            version=version,
            fields=dict(zip(names, cells, strict=True)),
            errors=errors.get(record, {}),
            pending=pending,
            written=written.get(record, {}),
        )
        for record, version, *cells in zip(there, versions, *shown, strict=True)
    }
    return [found[record] for record in ids if record in found]


def scan(sheet: Sheet, query: Query, fields: Sequence[Field]) -> Iterator[list[list[Value]]]:
    """Batches of columns, in the query's order. A cell of several values is a list."""
    require_current(fields)
    ids = matching_ids(sheet, query)
    for start, end in rows.spans(0, len(ids)):
        wanted = list(ids[start:end])
        there, columns = rows.read_values(sheet.table, fields, sql.among(wanted))
        notice_staleness(fields)
        require_current(fields)
        if there != wanted:
            places = {record: at for at, record in enumerate(there)}
            order = [places[record] for record in wanted if record in places]
            columns = [[column[at] for at in order] for column in columns]
        yield columns
