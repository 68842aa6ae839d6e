"""Saved views. They name fields by id, and so outlast a renaming."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from bitable.access import Sheet, editing
from bitable.fields import formulas
from bitable.limits import MAX_VIEWS
from bitable.models import View
from bitable.schema import for_formulas, load_formula
from bitable.shapes.views import Layout, NewView, ViewChange, ViewInfo
from chat.errors import Refusal


def with_ids(layout: Layout, id_of: Callable[[str], str | None]) -> Layout:
    """Leaves out the fields that have no id."""
    chart = layout.chart
    if chart and (x := id_of(chart.x)):
        chart = chart.model_copy(update={"x": x, "y": chart.y and id_of(chart.y)})
    else:
        chart = None
    return Layout(
        kind=layout.kind,
        sort=[s.model_copy(update={"field": key}) for s in layout.sort if (key := id_of(s.field))],
        group=[key for name in layout.group if (key := id_of(name))],
        hidden=[key for name in layout.hidden if (key := id_of(name))],
        totals={key: how for name, how in layout.totals.items() if (key := id_of(name))},
        widths={key: width for name, width in layout.widths.items() if (key := id_of(name))},
        chart=chart,
    )


def describe_view(sheet: Sheet, view: View) -> ViewInfo:
    layout = with_ids(Layout.model_validate(view.layout), lambda k: k if k in sheet.names else None)
    text = load_formula(view.filter, for_formulas(sheet.all_fields)).text if view.filter else ""
    return ViewInfo(id=view.pk, name=view.name, filter=text, **dict(layout))


def views_of(sheet: Sheet) -> list[ViewInfo]:
    return [describe_view(sheet, view) for view in sheet.table.views.order_by("id")]


def existing(sheet: Sheet, view_id: str) -> View:
    if not (view := sheet.table.views.filter(pk=view_id).first()):
        raise Refusal("not_found")
    return view


def revise(sheet: Sheet, view: View, change: NewView | ViewChange) -> ViewInfo:
    given = change.model_fields_set
    layout = with_ids(change, lambda key: (sheet.names.get(key) or sheet.field(key)).pk)
    view.name, view.layout = (
        change.name or view.name,
        view.layout | layout.model_dump(include=given),
    )
    if "filter" in given:
        view.filter = formulas.parse(sheet, change.filter).stored if change.filter.strip() else ""
    view.save()
    sheet.schema.touched.add(view.table_id)
    return describe_view(sheet, view)


def add_view(user_id: int, table_id: str, new: NewView) -> ViewInfo:
    with editing(user_id, table_id, while_loading=True) as sheet:
        if sheet.table.views.count() >= MAX_VIEWS:
            raise Refusal("table_limit", _("A table has at most %d views.") % MAX_VIEWS)
        return revise(sheet, View(table=sheet.table), new)


def change_view(user_id: int, table_id: str, view_id: str, change: ViewChange) -> ViewInfo:
    with editing(user_id, table_id, while_loading=True) as sheet:
        return revise(sheet, existing(sheet, view_id), change)


def delete_view(user_id: int, table_id: str, view_id: str) -> None:
    with editing(user_id, table_id, while_loading=True) as sheet:
        existing(sheet, view_id).delete()
        sheet.schema.touched.add(table_id)
