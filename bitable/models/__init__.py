from bitable.fill.models import Fill, FillFailure
from bitable.ingestion.models import Origin, Source
from bitable.models.changes import Change, DeletedRecords
from bitable.models.tables import Field, Share, Table, View

__all__ = [
    "Change",
    "DeletedRecords",
    "Field",
    "Fill",
    "FillFailure",
    "Origin",
    "Share",
    "Source",
    "Table",
    "View",
]
