"""Checks what a field is to be, and derives what follows from that."""

from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _
from pydantic import JsonValue, ValidationError

from bitable.access import Sheet
from bitable.fields import formulas
from bitable.limits import MAX_COMPUTED_FIELDS, MAX_WIDTH
from bitable.models import Field, Table
from bitable.recalc.computing import rollup_of
from bitable.recalc.staleness import outdate
from bitable.schema import Schema
from bitable.shapes.fields import Options
from bitable.storage import ddl
from bitable.storage.cells import KINDS
from chat.api.errors import as_refusal
from chat.errors import Refusal

# What an undo, or a run that converts a field, has to know of it.
DEFINITION = ("type", "options", "formula", "slot", "kind", "many", "inputs", "store", "stale")
AMOUNT = {"decimals", "currency"}
TAKES = {
    **dict.fromkeys(["number", "currency", "percent"], AMOUNT),
    **dict.fromkeys(["single_select", "multi_select"], {"choices"}),  # noqa: RUF024
    "link": {"table", "show"},
    "lookup": {"link", "field", "format", *AMOUNT},
    "rollup": {"link", "field", "function", "format", *AMOUNT},
    "formula": {"format", *AMOUNT},
    "ai": {"instruction", "output", "choices", "mode", "model", *AMOUNT},
}


def definition_of(field: Field) -> dict[str, JsonValue]:
    return {name: getattr(field, name) for name in DEFINITION}


def variant(field: Field, definition: dict[str, JsonValue]) -> Field:
    """The field as it was or will be. It is never saved."""
    return Field(
        id=field.pk, table_id=field.table_id, name=field.name, number=field.number, **definition
    )


def with_previous(fields: Iterable[Field]) -> Iterator[Field]:
    for field in fields:
        yield field
        if field.previous:
            yield variant(field, field.previous)


def fields_by_slot(table: Table) -> dict[int, Field]:
    """The columns that its fields need, or that an undo would."""
    fields = with_previous(table.fields.order_by("deleted", "position"))
    return {field.slot: field for field in fields if not field.computed}


def invalid(message: str) -> Refusal:
    return Refusal("invalid_field", message)


def read_options(field_type: str, given: dict[str, JsonValue]) -> dict[str, JsonValue]:
    """Those that the type has no use for are dropped, as when a field changes its type."""
    try:
        options = Options.model_validate(given)
    except ValidationError as error:
        raise invalid(as_refusal(error).message) from None
    names = [choice.name for choice in options.choices]
    if len(set(names)) < len(names):
        raise invalid(_("Two choices have the same name."))
    if "multi_select" in (field_type, options.output) and any("," in name for name in names):
        raise invalid(_("A choice of a multiple select cannot hold a comma."))
    return options.model_dump(include=TAKES.get(field_type, set()), exclude_defaults=True)


def define(sheet: Sheet, field: Field, options: dict[str, JsonValue], text: str | None) -> None:
    """Completes a field that has its `type`. `text` is its formula."""
    field.options, field.formula, field.inputs = read_options(field.type, options), "", []
    if field.type == "formula":
        if not text:
            raise invalid(_("A formula field needs a formula."))
        parsed = formulas.parse(sheet, text)
        field.formula = parsed.stored
        field.inputs = [each.pk for each in formulas.inputs_of(sheet, parsed)]
    elif field.type == "link":
        define_link(sheet, field)
    elif field.computed:
        define_lookup(sheet, field)
    derive(sheet.schema, field)


def other_sheet(sheet: Sheet, table_id: str) -> Sheet:
    if table_id not in sheet.roles:
        raise invalid(_("There is no such table to link to."))
    return Sheet(sheet.schema, sheet.user_id, table_id)


def define_link(sheet: Sheet, field: Field) -> None:
    target = other_sheet(sheet, field.options.get("table", ""))
    first = (each for each in target.fields if each.pk != field.pk)
    show = field.options.get("show")
    if shown := target.field(show) if show else next(first, None):
        field.options["show"], field.inputs = shown.pk, [shown.pk]


def define_lookup(sheet: Sheet, field: Field) -> None:
    options = field.options
    if not (options.get("link") and options.get("field")):
        raise invalid(_("Name a link in options.link, and a field beyond it in options.field."))
    if field.type == "rollup" and "function" not in options:
        raise invalid(_("A rollup needs options.function."))
    link = sheet.schema.fields.get(options["link"])
    if not link or link.table_id not in sheet.roles:
        link = sheet.field(options["link"])
    sheet.permit([link])
    ends = [link.table_id, link.options.get("table")]
    if link.type != "link" or sheet.table.pk not in ends:
        raise invalid(_("“%s” is not a link from this table or to it.") % link.name)
    ends.remove(sheet.table.pk)
    shown = other_sheet(sheet, ends[0]).field(options["field"])
    options["link"], options["field"] = field.inputs = [link.pk, shown.pk]


def derive(schema: Schema, field: Field) -> None:
    """Its inputs have been derived already."""
    field.clock, field.kind, field.many = "", "text", field.type in ("link", "lookup")
    if not field.computed:
        derive_plain(field)
    elif field.type == "formula":
        parsed = schema.formula_of(field)
        field.kind, field.many = parsed.type.kind, parsed.type.many
        field.clock = "time" if parsed.uses_time else "day" if parsed.volatile else ""
    elif field.type != "link" and (route := schema.route(field)) and (shown := route.field):
        field.kind = rollup_of(field, shown).type.kind if field.type == "rollup" else shown.kind


def derive_plain(field: Field) -> None:
    field.kind, field.many = KINDS[field.plain_type], field.plain_type == "multi_select"


def make_room(sheet: Sheet, field: Field) -> None:
    """Gives it a new slot, and an empty place there for what is written to it."""
    table = sheet.table
    field.slot = table.last_slot = table.last_slot + 1
    sheet.schema.touched.add(table.pk)
    if field.type == "link":
        ddl.create_edges(field)
    elif not field.computed:
        if (width := table.width + 1) > MAX_WIDTH:
            message = _("This table has had too many fields. Export it, and import it again.")
            raise Refusal("table_limit", message)
        ddl.add_columns(table.store, field.slot, field.kind)
        table.width = width


def redefined(schema: Schema, *field_ids: str) -> None:
    """Brings all that depends on these fields into line with them, or with their absence."""
    for field in schema.downstream(field_ids):
        derive(schema, field)
        if sum(each.computed for each in schema.of(field.table_id)) > MAX_COMPUTED_FIELDS:
            message = _("A table has at most %d formulas, links, lookups and rollups.")
            raise Refusal("table_limit", message % MAX_COMPUTED_FIELDS)
    outdate(schema, field_ids)


def linked_table(options: dict[str, JsonValue] | None) -> list[str]:
    """The table that has to join the family before these options can be checked."""
    table_id = (options or {}).get("table")
    return [table_id] if isinstance(table_id, str) and table_id.isalnum() else []
