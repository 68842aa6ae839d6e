from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from bitable.history import trash
from bitable.shapes.keys import Id
from bitable.shapes.tables import Trashed
from chat.api.base import Endpoint, Paging, answer
from chat.api.openapi import query_of
from chat.api.schemas import Page


class TrashQuery(Paging):
    table: Id | None = None


class Trash(Endpoint):
    @extend_schema(responses=Page[Trashed], parameters=query_of(TrashQuery))
    def get(self, request: Request) -> HttpResponse:
        """The deleted tables, fields and records that one can restore, the last deleted first."""
        table, found = self.query(TrashQuery).table, trash.contents(self.owner.pk)
        return self.page_of_all([each for each in found if table in (None, each.table_id)])


class OneTrashed(Endpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, trash_id: str) -> HttpResponse:
        """Deletes it for good."""
        trash.erase(self.owner.pk, trash_id)
        return HttpResponse(status=204)


class Restore(Endpoint):
    @extend_schema(request=None, responses=Trashed)
    def post(self, request: Request, trash_id: str) -> HttpResponse:
        return answer(trash.restore(self.owner.pk, trash_id))
