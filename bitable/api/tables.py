from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from bitable import tables, views
from bitable.access import open_table, readable_tables, sheets_of
from bitable.api.base import OnTable
from bitable.history import undo
from bitable.shapes.keys import Name
from bitable.shapes.records import Undone
from bitable.shapes.tables import NewShare, NewTable, ShareInfo, TableInfo
from bitable.shapes.views import NewView, ViewChange, ViewInfo
from chat.api.base import Endpoint, Paging, answer
from chat.api.conversations import PAGING
from chat.api.schemas import Page
from chat.protocol import Shape


class TableChange(Shape):
    name: Name


class Tables(Endpoint):
    @extend_schema(operation_id="tables_list", responses=Page[TableInfo], parameters=PAGING)
    def get(self, request: Request) -> HttpResponse:
        """One's own and those shared with one, the newest first."""
        paging, found = self.query(Paging), readable_tables(self.owner.pk).order_by("-id")
        listed = list(
            (found.filter(pk__lt=paging.cursor) if paging.cursor else found)[: paging.limit + 1]
        )
        files, sheets = tables.file_names(listed), sheets_of(self.owner.pk, listed)
        described = {sheet.table.pk: tables.describe(sheet, files) for sheet in sheets}
        return self.page(described, paging.limit)

    @extend_schema(request=NewTable, responses={201: TableInfo})
    def post(self, request: Request) -> HttpResponse:
        """With `fields` left out, the table has none."""
        new = self.body(NewTable)
        table = tables.create_table(self.owner.pk, new.name, new.fields or [])
        return answer(tables.describe(open_table(self.owner.pk, table.pk)), 201)


class OneTable(OnTable):
    @extend_schema(responses=TableInfo)
    def get(self, request: Request, table_id: str) -> HttpResponse:
        return answer(tables.describe(self.sheet()))

    @extend_schema(request=TableChange, responses=TableInfo)
    def patch(self, request: Request, table_id: str) -> HttpResponse:
        tables.rename_table(self.owner.pk, table_id, self.body(TableChange).name)
        return answer(tables.describe(self.sheet()))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, table_id: str) -> HttpResponse:
        tables.delete_table(self.owner.pk, table_id)
        return HttpResponse(status=204)


class Views(OnTable):
    @extend_schema(responses=Page[ViewInfo], parameters=PAGING)
    def get(self, request: Request, table_id: str) -> HttpResponse:
        return self.page_of_all(views.views_of(self.sheet()))

    @extend_schema(request=NewView, responses={201: ViewInfo})
    def post(self, request: Request, table_id: str) -> HttpResponse:
        return answer(views.add_view(self.owner.pk, table_id, self.body(NewView)), 201)


class OneView(OnTable):
    @extend_schema(request=ViewChange, responses=ViewInfo)
    def patch(self, request: Request, table_id: str, view_id: str) -> HttpResponse:
        return answer(views.change_view(self.owner.pk, table_id, view_id, self.body(ViewChange)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, table_id: str, view_id: str) -> HttpResponse:
        views.delete_view(self.owner.pk, table_id, view_id)
        return HttpResponse(status=204)


class Shares(OnTable):
    @extend_schema(responses=Page[ShareInfo], parameters=PAGING)
    def get(self, request: Request, table_id: str) -> HttpResponse:
        """The owner sees all of them, and anybody else their own."""
        return self.page_of_all(tables.shares_of(self.sheet()))

    @extend_schema(request=NewShare, responses={201: ShareInfo})
    def post(self, request: Request, table_id: str) -> HttpResponse:
        """Shares the table, or changes the role of somebody who has it already."""
        return answer(tables.share(self.owner.pk, table_id, self.body(NewShare)), 201)


class OneShare(OnTable):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, table_id: str, user_id: int) -> HttpResponse:
        tables.unshare(self.owner.pk, table_id, user_id)
        return HttpResponse(status=204)


class RunUndo(Endpoint):
    @extend_schema(request=None, responses=Undone)
    def post(self, request: Request, run_id: str) -> HttpResponse:
        """Takes back the run's changes to tables, and leaves alone what people did later."""
        return answer(undo.undo_run(self.owner.pk, run_id))
