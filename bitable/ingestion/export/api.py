from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Literal

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from bitable.access import open_table, require_current
from bitable.formula import Error, Value, to_text
from bitable.ingestion.cells import Cell
from bitable.ingestion.export import csv, xlsx
from bitable.ingestion.limits import MAX_ROWS
from bitable.models import Field
from bitable.records.reading import matching_ids, scan
from bitable.shapes.queries import Query
from chat.api.base import Endpoint
from chat.api.openapi import query_of
from chat.errors import Refusal

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
FORMATS = {
    "text": "@",
    "date": "yyyy-mm-dd",
    "datetime": "yyyy-mm-dd hh:mm:ss",
    "duration": "[h]:mm:ss",
}


class ExportQuery(Query):
    format: Literal["csv", "xlsx"] = "csv"


class Export(Endpoint):
    @extend_schema(
        parameters=query_of(ExportQuery),
        responses={(200, each): OpenApiTypes.BINARY for each in MEDIA_TYPES.values()},
    )
    def get(self, request: Request, table_id: str) -> HttpResponseBase:
        sheet, query = open_table(self.owner.pk, table_id, "viewer"), self.query(ExportQuery)
        fields, name = sheet.fields, sheet.table.name
        require_current(fields)
        # A filter that cannot work is refused here, while the status can still say so.
        if len(matching_ids(sheet, query)) >= MAX_ROWS and query.format == "xlsx":
            raise Refusal("too_large", _("No spreadsheet holds so many rows. Export them as CSV."))
        batches = map(rows_of, scan(sheet, query, fields))
        if query.format == "csv":
            chunks = csv.write([field.name for field in fields], batches)
        else:
            headings = [xlsx.Heading(field.name, number_format(field)) for field in fields]
            chunks = xlsx.write(name, headings, batches)
        headers = {
            "Content-Disposition": content_disposition_header(True, f"{name}.{query.format}") or "",
            "Cache-Control": "no-store",
        }
        return StreamingHttpResponse(streamed(chunks), MEDIA_TYPES[query.format], headers=headers)


async def streamed(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Django would collect all of a synchronous iterator before it sent any."""

    @sync_to_async
    def following() -> bytes | None:
        # A slow download must not keep a connection from the pool.
        with closing(connection):
            return next(chunks, None)

    while (chunk := await following()) is not None:
        yield chunk


def rows_of(columns: Sequence[Sequence[Value]]) -> Iterable[Sequence[Cell]]:
    return zip(*(map(cell_of, column) for column in columns), strict=True)


def cell_of(value: Value) -> Cell:
    if isinstance(value, Error):
        return str(value.value)
    if isinstance(value, list):
        return to_text(value)
    return "" if value is None else value


def number_format(field: Field) -> str:
    settings = field.settings
    if field.loose or field.kind != "number":
        return FORMATS.get("" if field.loose else field.kind, "General")
    shown, decimals = settings.format or field.plain_type, settings.decimals
    if shown not in ("percent", "currency") and decimals is None:
        return "General"
    digits = f"0.{'0' * (2 if decimals is None else decimals)}".rstrip(".")
    if shown == "currency" and (symbol := (settings.currency or "").strip('[]"-;')):
        return f"[${symbol}]#,##{digits}"
    return f"{digits}%" if shown == "percent" else digits
