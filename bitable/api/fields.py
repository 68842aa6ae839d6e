from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from bitable.api.base import OnTable
from bitable.fields import changing
from bitable.shapes.fields import ConversionPreview, FieldChange, FieldInfo, NewField
from chat.api.base import answer


class Fields(OnTable):
    @extend_schema(request=NewField, responses={201: FieldInfo})
    def post(self, request: Request, table_id: str) -> HttpResponse:
        return answer(changing.add_field(self.owner.pk, table_id, self.body(NewField)), 201)


class OneField(OnTable):
    @extend_schema(request=FieldChange, responses=FieldInfo)
    def patch(self, request: Request, table_id: str, field_id: str) -> HttpResponse:
        change = self.body(FieldChange)
        return answer(changing.change_field(self.owner.pk, table_id, field_id, change))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, table_id: str, field_id: str) -> HttpResponse:
        changing.delete_field(self.owner.pk, table_id, field_id)
        return HttpResponse(status=204)


class FieldPreview(OnTable):
    @extend_schema(request=FieldChange, responses=ConversionPreview)
    def post(self, request: Request, table_id: str, field_id: str) -> HttpResponse:
        """What a change of type would fail to convert."""
        change = self.body(FieldChange)
        return answer(changing.preview_change(self.owner.pk, table_id, field_id, change))


class FieldUndo(OnTable):
    @extend_schema(request=None, responses=FieldInfo)
    def post(self, request: Request, table_id: str, field_id: str) -> HttpResponse:
        """Restores a deleted field, or takes back its last change of type or formula."""
        return answer(changing.undo_field(self.owner.pk, table_id, field_id))
