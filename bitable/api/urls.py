from django.urls import include, path, register_converter
from django.urls.converters import IntConverter

from bitable.api import fields, formulas, records, tables, trash

TABLE = "api/tables/<slug:table_id>"
FIELD = f"{TABLE}/fields/<slug:field_id>"
RECORD = f"{TABLE}/records/<id:record_id>"


class ShortInteger(IntConverter):
    regex = "[0-9]{1,15}"


register_converter(ShortInteger, "id")

urlpatterns = [
    path("", include("bitable.ingestion.api")),
    path("", include("bitable.fill.api")),
    path("", include("bitable.assist.api")),
    path("api/tables", tables.Tables.as_view()),
    path(TABLE, tables.OneTable.as_view()),
    path(f"{TABLE}/fields", fields.Fields.as_view()),
    path(FIELD, fields.OneField.as_view()),
    path(f"{FIELD}/preview", fields.FieldPreview.as_view()),
    path(f"{FIELD}/undo", fields.FieldUndo.as_view()),
    path(f"{TABLE}/records", records.ManyRecords.as_view()),
    path(RECORD, records.OneRecord.as_view()),
    path(f"{RECORD}/provenance", records.RecordProvenance.as_view()),
    path(f"{TABLE}/batch", records.BatchOfRecords.as_view()),
    path(f"{TABLE}/summary", records.Summaries.as_view()),
    path(f"{TABLE}/views", tables.Views.as_view()),
    path(f"{TABLE}/views/<slug:view_id>", tables.OneView.as_view()),
    path(f"{TABLE}/shares", tables.Shares.as_view()),
    path(f"{TABLE}/shares/<id:user_id>", tables.OneShare.as_view()),
    path(f"{TABLE}/formula-preview", formulas.FormulaPreview.as_view()),
    path("api/trash", trash.Trash.as_view()),
    path("api/trash/<slug:trash_id>", trash.OneTrashed.as_view()),
    path("api/trash/<slug:trash_id>/restore", trash.Restore.as_view()),
    path("api/formulas/evaluate", formulas.Evaluate.as_view()),
    path("api/formulas/functions", formulas.Functions.as_view()),
    path("api/runs/<slug:run_id>/undo", tables.RunUndo.as_view()),
]
