from collections.abc import Sequence

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field, JsonValue
from rest_framework.request import Request

from bitable.api.base import OnCells, OnTable
from bitable.history import provenance
from bitable.limits import MAX_OPERATIONS
from bitable.records import operations, reading, summaries
from bitable.shapes.keys import Version
from bitable.shapes.queries import Groups, Query, Summary
from bitable.shapes.records import (
    Batch,
    Cells,
    Delete,
    Insert,
    Operation,
    Provenance,
    Record,
    Records,
    Update,
)
from chat.api.base import answer
from chat.api.conversations import PAGING
from chat.api.openapi import query_of
from chat.api.schemas import Page
from chat.errors import Refusal
from chat.protocol import Shape

LARGEST_ID = 2**53 - 1


class Listing(Query):
    limit: int = Field(default=100, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, le=LARGEST_ID)
    cursor: str = Field(default="", pattern=r"^([0-9]{1,15}\.[0-9]{1,15})?$")


class NewRecord(Shape):
    fields: Cells = {}


class NewRecords(Shape):
    records: list[NewRecord] = Field(max_length=MAX_OPERATIONS)


class Versioned(Shape):
    version: Version | None = None


class RecordChange(Versioned):
    fields: Cells


class Written(Shape):
    """With `run_id`, the `pending` fields are ready when that run ends.

    `trash_id` restores the records that were deleted.
    """

    records: list[Record]
    run_id: str | None
    trash_id: str | None


class WrittenRecord(Record):
    run_id: str | None = None


class Writing(OnCells):
    def write(self, changes: Sequence[Operation]) -> Written:
        applied = operations.apply(self.owner.pk, self.kwargs["table_id"], changes)
        records = reading.records(self.sheet(), list(dict.fromkeys(applied.ids)))
        return Written(records=records, run_id=applied.run_id, trash_id=applied.trash_id)


class ManyRecords(Writing):
    @extend_schema(
        operation_id="records_list",
        responses=Records,
        parameters=query_of(Listing),
    )
    def get(self, request: Request, table_id: str) -> HttpResponse:
        """`offset` goes to any place. `next` goes on from the last record, wherever it now is."""
        sheet, asked = self.sheet(), self.query(Listing)
        offset, after = map(int, asked.cursor.split(".")) if asked.cursor else (asked.offset, None)
        page = reading.page(sheet, asked, offset or 0, asked.limit, after)
        return answer(page.model_copy(update={"next": page.next and self.link(cursor=page.next)}))

    @extend_schema(request=NewRecords, responses={201: Written})
    def post(self, request: Request, table_id: str) -> HttpResponse:
        new = self.body(NewRecords).records
        return answer(self.write([Insert.model_construct(fields=n.fields) for n in new]), 201)


class OneRecord(Writing):
    @extend_schema(responses=Record)
    def get(self, request: Request, table_id: str, record_id: int) -> HttpResponse:
        if not (found := reading.records(self.sheet(), [record_id])):
            raise Refusal("not_found")
        return answer(found[0])

    @extend_schema(request=RecordChange, responses=WrittenRecord)
    def patch(self, request: Request, table_id: str, record_id: int) -> HttpResponse:
        written = self.write([Update(id=record_id, **dict(self.body(RecordChange)))])
        if not written.records:  # deleted since
            raise Refusal("not_found")
        return answer(WrittenRecord(run_id=written.run_id, **dict(written.records[0])))

    @extend_schema(responses={204: None}, parameters=[OpenApiParameter("version", int)])
    def delete(self, request: Request, table_id: str, record_id: int) -> HttpResponse:
        """The version may also come in a body."""
        given = self.query if "version" in request.query_params else self.body
        version = given(Versioned).version
        operations.apply(self.owner.pk, table_id, [Delete(id=record_id, version=version)])
        return HttpResponse(status=204)


class BatchOfRecords(Writing):
    @extend_schema(request=Batch, responses=Written)
    def post(self, request: Request, table_id: str) -> HttpResponse:
        """All the operations, or none. `stale_version` brings all the `records` that are newer."""
        changes = self.body(Batch).operations
        try:
            return answer(self.write(changes))
        except Refusal as refusal:
            if refusal.code == "stale_version":
                refusal.details["records"] = self.newer_than(changes)
            raise

    def newer_than(self, changes: Sequence[Operation]) -> JsonValue:
        seen = {each.id: each.version for each in changes if not isinstance(each, Insert)}
        now = reading.records(self.sheet(), list(seen))
        return [each.model_dump() for each in now if seen[each.id] not in (None, each.version)]


class RecordProvenance(OnTable):
    @extend_schema(responses=Page[Provenance], parameters=PAGING)
    def get(self, request: Request, table_id: str, record_id: int) -> HttpResponse:
        """The cells that hold what a run wrote."""
        return self.page_of_all(provenance.of_record(self.sheet(), record_id))


class Summaries(OnTable):
    @extend_schema(request=Summary, responses=Groups)
    def post(self, request: Request, table_id: str) -> HttpResponse:
        return answer(summaries.summarize(self.sheet(), self.body(Summary)))
