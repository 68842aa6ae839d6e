"""Tools that read tables."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from bitable import models
from bitable.access import readable_tables
from bitable.limits import MAX_GROUPS, MAX_RECORDS
from bitable.records import reading
from bitable.records.summaries import summarize
from bitable.shapes.queries import Bucket, Function, Group, Measure, Query, Summary
from bitable.tools.base import braced, find, reader
from bitable.tools.describing import description, encoded, listing, record_line
from chat.engine.quoting import shorten
from chat.tools.tool import ToolError, Use

TABLES_LISTED, FIELD_TOKENS = 30, 120

EXAMPLE = 'AND({City}="Oslo", {Due}>DATE(2024,1,31))'
Filter = Annotated[str, Field(description=f"A formula, such as {EXAMPLE}")]
Limit = Annotated[int, Field(ge=1, le=200)]


@reader
def tables_of(use: Use, search: str) -> str:
    mine = readable_tables(use.principal.user_id).order_by("-created_at")
    named = mine.values_list("pk", "name", "record_count")
    # A search that finds nothing may have been for a field or a value.
    found = [each for each in named if search.casefold() in each[1].casefold()] or list(named)
    shown, names = found[:TABLES_LISTED], defaultdict(list)
    fields = models.Field.objects.filter(table__in=[each[0] for each in shown], deleted=False)
    for table_id, name in fields.order_by("position").values_list("table_id", "name"):
        names[table_id].append(name)
    lines = [
        f"{encoded(name)} (id {key}): {count} records, with the fields "
        + shorten(encoded(names[key]), FIELD_TOKENS)
        for key, name, count in shown
    ]
    if more := len(found) - len(shown):
        lines.append(f"There are {more} more. Give `search` a part of the name.")
    return listing(lines or ["There are no tables yet."])


@reader
def describe_table(use: Use, table: str) -> str:
    """Show a table's fields with their types, and its first records."""
    return listing([description(find(use, table))])


@reader
def query_table(
    use: Use,
    table: str,
    filter: Filter = "",
    sort: Annotated[str, Field(description="A field; -Field for descending")] = "",
    fields: Sequence[str] = (),
    limit: Limit = 20,
    offset: Annotated[int, Field(ge=0, le=MAX_RECORDS)] = 0,
) -> str:
    """List records of a table. To count or add up, use aggregate_table."""
    sheet = find(use, table)
    names = [field.name for field in [*map(sheet.field, fields)] or sheet.fields]
    page = reading.page(sheet, Query(filter=braced(sheet, filter), sort=sort), offset, limit)
    lines = [record_line(record, names) for record in page.results]
    more = f" For more, give offset {offset + limit}." if page.next else ""
    return "\n".join([f"{len(lines)} of {page.total} matching records.{more}", *lines])


@reader
def aggregate_table(
    use: Use,
    table: str,
    function: Function,
    field: Annotated[str, Field(description="Empty for count")],
    group_by: Sequence[str] = (),
    filter: Filter = "",
    bucket: Bucket | None = None,
    largest_first: bool = False,
    limit: Limit = 50,
) -> str:
    """Answer how many, or the total, average, least or most of a field, exactly and over the whole
    table. `bucket` groups dates."""
    sheet = find(use, table)
    if not field and function != "count":
        raise ToolError(f"Give the `field` to take the {function} of.")
    measures = [Measure(field=field, function=function)] if function != "count" else []
    summary = Summary(
        filter=braced(sheet, filter),
        group=list(group_by),
        measures=measures,
        bucket=bucket,
        limit=MAX_GROUPS,
    )
    found = summarize(sheet, summary)
    if found.truncated:
        raise ToolError(f"There are over {MAX_GROUPS} groups. Give a filter, or group by less.")
    groups = sorted(found.groups, key=size, reverse=True) if largest_first else found.groups
    label = f"{function} of {field}"
    lines = [group_line(group, group_by, label) for group in groups[:limit]]
    heading = [f"{len(lines)} of {len(groups)} groups."] if group_by else []
    return "\n".join([*heading, *lines])


def size(group: Group) -> tuple[bool, Decimal]:
    """A long number comes as text. What is no number keeps its place, after the numbers."""
    try:
        value = Decimal(str(group.values[0] if group.values else group.count))
    except ArithmeticError:
        return False, Decimal(0)
    return (True, value) if value.is_finite() else (False, Decimal(0))


def group_line(group: Group, by: Sequence[str], label: str) -> str:
    line = {**dict(zip(by, group.key, strict=True)), "count of records": group.count}
    if group.values:
        line[label] = group.values[0]
    if any(group.skipped):
        line["cells left out, such as errors"] = group.skipped[0]
    return encoded(line)
