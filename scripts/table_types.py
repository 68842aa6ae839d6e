"""Writes static/app/tables/types.d.ts from the shapes that the API of tables answers with.

Run it from the project's root: python -m scripts.table_types
"""

import os
import re
from collections.abc import Iterator
from importlib import import_module
from typing import get_args

import django

from chat.protocol import Shape
from scripts import browser_types

TARGET = browser_types.TARGET.parent / "tables/types.d.ts"
HEADER = """\
// Generated from bitable/ by `python -m scripts.table_types`.

import type { JsonValue } from "../types.js";"""
LITERALS = {
    "bitable.shapes.fields": "FieldType PlainType Rollup",
    "bitable.shapes.queries": "Function",
}
SHAPES = {
    "bitable.shapes.fields": "Choice Options FieldInfo Failure ConversionPreview",
    "bitable.shapes.tables": "TableInfo ShareInfo Trashed",
    "bitable.shapes.records": "Record Records Provenance Undone",
    "bitable.shapes.queries": "Group Groups",
    "bitable.shapes.views": "SortKey Chart Layout ViewInfo",
    "bitable.fields.formulas": "RecordResult",
    "bitable.api.formulas": "FunctionInfo",
    "bitable.ingestion.shapes": """Answer Question LeftOut ColumnPreview SheetPreview Preview
        ImportedTable Imported TableOrigin SourceInfo""",
    "bitable.fill.shapes": "TrialRow Estimate FillResult FillInfo FailedRow",
}


def named(modules: dict[str, str]) -> Iterator[tuple[str, type[Shape]]]:
    for module, names in modules.items():
        yield from ((name, getattr(import_module(module), name)) for name in names.split())


def render() -> str:
    unions = [
        f"export type {name} = {browser_types.union(get_args(literal))};"
        for name, literal in named(LITERALS)
    ]
    interfaces = [browser_types.interface(name, shape) for name, shape in named(SHAPES)]
    text = "\n\n".join([HEADER, *unions, *interfaces]) + "\n"
    # TypeScript has a Record and a Function of its own.
    return re.sub(r"\bRecord\b(?!<)", "Row", text).replace("type Function ", "type Total ")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    TARGET.write_text(render(), encoding="utf-8")
