"""The three forms in which a model gives a record's values. Each comes to one `Update`."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from django.utils.translation import gettext as _
from pydantic import JsonValue

from bitable.fill.choosing import Row
from bitable.fill.shapes import FillMode
from bitable.models import Field
from bitable.prompts import table_prompt
from bitable.tools.describing import CHOICES_SHOWN, encoded, what_it_holds
from chat.engine import structured
from chat.engine.agent import HandIn
from chat.engine.quoting import tagged

TOOL = "set_cells"
NOTHING = ("null", "")
JSON_TYPES = {"number": "number", "boolean": "boolean"}


def how(mode: FillMode, row: Row) -> str:
    names = [field.name for field in row.wanted]
    lines = "\n".join(f"{name}: …" for name in names)
    return table_prompt(f"fill_{mode}", names=", ".join(map(encoded, names)), lines=lines)


def question(mode: FillMode, instruction: str, row: Row) -> str:
    return table_prompt(
        "fill",
        record=tagged("record", row.text),
        instruction=instruction,
        fields="\n".join(f"- {field.name} ({what_it_holds(field)})" for field in row.wanted),
        how=how(mode, row),
    )


def schema(fields: Sequence[Field]) -> dict[str, JsonValue]:
    return object_schema({f.name: {"anyOf": [value_schema(f), {"type": "null"}]} for f in fields})


def set_cells(fields: Sequence[Field]) -> HandIn:
    # One level down, since some providers allow only plain ASCII names at the top.
    parameters = object_schema({"fields": schema(fields)})
    spec = {"name": TOOL, "description": "Give the record's values.", "parameters": parameters}
    return HandIn(TOOL, encoded(spec).encode())


def object_schema(properties: dict[str, JsonValue]) -> dict[str, JsonValue]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def value_schema(field: Field) -> JsonValue:
    one: dict[str, JsonValue] = {"type": JSON_TYPES.get(field.kind, "string")}
    if field.plain_type.endswith("select") and 0 < len(field.settings.choices) <= CHOICES_SHOWN:
        one["enum"] = [choice.name for choice in field.settings.choices]
    many = field.plain_type in ("multi_select", "link")
    return (
        {"type": "array", "items": {"type": "string"} if field.computed else one} if many else one
    )


def values_in(mode: FillMode, text: str, row: Row) -> dict[Field, object]:
    """Whatever the reply says of other fields or other records is ignored."""
    if mode == "text":
        return complete(from_text(text, row.wanted), row.wanted)
    return from_json(text, row.wanted)


def complete(given: dict[Field, object], fields: Sequence[Field]) -> dict[Field, object]:
    if missing := [field.name for field in fields if field not in given]:
        raise ValueError(_("It has no value for “%s”.") % missing[0])
    return given


def from_json(text: str, fields: Sequence[Field]) -> dict[Field, object]:
    """Also reads the arguments of a tool call."""
    try:
        value = json.loads(text[text.find("{") : text.rfind("}") + 1], parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError):
        # A reply that breaks off is not repaired, since its last value may be half of one.
        value = structured.parse(text) if "}" in text else None
    named = {field.name.lower(): field for field in fields}

    def read(found: dict[str, object]) -> dict[Field, object]:
        cells = {named[k]: v for k, v in found.items() if k in named and not isinstance(v, dict)}
        return complete(cells, fields)

    return structured.only_fit([*structured.objects_with(named, value, inner=True), {}], read)


def from_text(text: str, fields: Sequence[Field]) -> dict[Field, object]:
    given = {}
    for field in fields:
        label = rf'^[ \t*`">-]*{re.escape(field.name)}[ \t*`"]*[:：=](?:\*\*(?=\s))?(.*)$'
        values = {each.strip() for each in re.findall(label, text, re.IGNORECASE | re.MULTILINE)}
        if len(values) > 1:
            raise ValueError(_("It has several values for “%s”.") % field.name)
        if values:
            given[field] = line_value(values.pop())
    (first, *others), bare = fields, text.strip()
    # Only a field that would refuse an apology can take a value without its name.
    if not (given or others or "\n" in bare) and (first.kind != "text" or first.settings.choices):
        given[first] = line_value(bare)
    return given


def line_value(text: str) -> object:
    """JSON's quotes and brackets are understood, for line breaks and for lists."""
    if text.lower() in NOTHING:
        return None
    if text == "…":
        raise ValueError(_("It repeats the form, without a value."))
    if text[0] in '"[':
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
            if isinstance(value, str) or all(isinstance(item, str) for item in value):
                return value
    return text
