"""Which field of an existing table each column fills."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from django.utils.translation import gettext as _

from bitable.access import open_table
from bitable.ingestion.drafts import Column
from bitable.ingestion.inputs import Task
from bitable.ingestion.options import Options, same
from bitable.ingestion.origins import history_of
from bitable.ingestion.parsing import Parsed
from bitable.ingestion.stored import Storer
from bitable.models import Field
from bitable.records.validation import Validator
from bitable.schema import Schema
from chat.errors import Refusal


@dataclass(frozen=True)
class Target:
    """`fields` are keyed by the names of their columns."""

    table_id: str
    schema: Schema
    fields: Mapping[str, Field]
    # Whether a column that has no field stops the import.
    strict: bool

    @classmethod
    def of(cls, task: Task) -> "Target | None":
        if not (table_id := task.asked.table_id):
            return None
        sheet = open_table(task.user_id, table_id, "editor")
        fields, schema = sheet.fields, sheet.schema
        if not (task.refresh or task.bring):
            return cls(table_id, schema, {field.name: field for field in fields}, strict=True)
        by_id, columns = {field.pk: field for field in fields}, history_of(table_id).columns
        found = {each.name: by_id[each.field_id] for each in columns if each.field_id in by_id}
        return cls(table_id, schema, found, strict=False)

    def field(self, column: str) -> Field | None:
        named = (field for name, field in self.fields.items() if same(name, column))
        return self.fields.get(column) or next(named, None)

    def storer(self, field: Field) -> Storer:
        validator = Validator(self.schema, field, ())
        return lambda value: cast(str | None, validator.cell(value).value)

    def options(self, asked: Options) -> Options:
        """A cell is read as its field's type from the start, so that 0071 stays 0071 in text."""
        types = {
            name: "skip" if field.computed or asked.type_of(name) == "skip" else field.plain_type
            for name, field in self.fields.items()
        }
        skipped = {name: each for name, each in asked.types.items() if each == "skip"}
        return asked.model_copy(update={"types": skipped | types})

    def match(self, parsed: Parsed) -> tuple[list[tuple[Column, Field]], list[str]]:
        """Each column with its field, and notes on the columns that have none."""
        found = [(column, self.field(column.name)) for column in parsed.columns]
        strays = [
            column.name
            for column, field in found
            if not field and (column.errors or any(each is not None for each in column.values))
        ]
        pairs = [(column, field) for column, field in found if field]
        if (strays and self.strict) or not pairs:
            message = _(
                "The table has no field for: %s. Add one, or give the column the type skip."
            )
            names = strays or [column.name for column in parsed.columns]
            raise Refusal("unknown_field", message % ", ".join(names))
        unused = [*strays, *parsed.skipped]
        return pairs, [_("These columns were not read: %s.") % ", ".join(unused)] if unused else []
