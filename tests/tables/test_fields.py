import itertools
from datetime import timedelta
from typing import get_args

import pytest
from django.db import connection
from django.utils import timezone

from bitable import sweeping
from bitable.models import Table
from bitable.shapes.fields import PlainType
from tests.api.caller import refusal
from tests.tables.support import Grid, field, ok


def test_a_change_of_type_is_previewed_and_undone_without_losing_later_edits(user):
    grid = Grid.create(user, "A", rows=[["0071"], ["n/a"], [None], ["5"], ["tbd"]])
    grid.add("Next", "formula", "ISNUMBER({A})")
    assert grid.post(f"{grid.path('A')}/preview", type="number") == {
        "total": 4,
        "failed": 2,
        "examples": [{"id": 2, "value": "n/a"}, {"id": 5, "value": "tbd"}],
    }
    assert grid.alter("A", type="number")["can_undo"]
    assert grid.column("A") == [71, None, None, 5, None]
    assert grid.column("Next") == [True, False, False, True, False]
    grid.update(4, A=6)
    grid.update(5, A=7)
    grid.insert({"A": 8})
    grid.post(f"{grid.path('A')}/undo")
    assert grid.column("A") == ["0071", "n/a", None, "6", "7", "8"]
    assert set(grid.column("Next")) == {False}


def test_any_type_becomes_any_other_and_comes_back(user):
    samples = {"number": 1, "checkbox": True, "datetime": "2024-03-05T10:00", "duration": 60}
    samples |= {"date": "2024-03-05", "multi_select": ["a", "b"]}
    grid = Grid.create(user, *(field(kind, kind) for kind in samples), rows=[samples.values()])
    paths, before = {kind: grid.path(kind) for kind in samples}, grid.records()
    targets = itertools.cycle(get_args(PlainType))
    for kind, target in zip([*samples] * 4, targets, strict=False):
        if target != kind:
            ok(grid.send("PATCH", paths[kind], type=target))
            grid.post(f"{paths[kind]}/undo")
    assert grid.records() == before


def test_a_formula_can_be_frozen_and_a_select_gathers_its_choices(user):
    fields = field("A", "number"), field("F", "formula", 'IF(1/{A}>0, "up", "down")')
    grid = Grid.create(user, *fields, rows=[[1], [-1], [0]])
    frozen = grid.alter("F", type="single_select")
    assert frozen["options"] == {"choices": [{"name": "up"}, {"name": "down"}]}
    grid.update(1, A=-1)
    assert grid.column("F") == ["up", "down", "#DIV/0!"]
    grid.post(f"{grid.path('F')}/undo")
    assert grid.column("F") == ["down", "down", "#DIV/0!"]


def test_fields_keep_their_order_and_need_names_of_their_own(user):
    grid = Grid.create(user, field("F", "formula", "{B}"), "A", "B")
    grid.alter("B", position=0)
    assert [each["name"] for each in grid.get()["fields"]] == ["B", "F", "A"]
    assert refusal(grid.send("POST", "/fields", name="a")) == (409, "name_taken")
    assert refusal(grid.send("PATCH", grid.path("A"), name="b")) == (409, "name_taken")
    assert refusal(grid.send("POST", f"{grid.path('A')}/undo")) == (409, "nothing_to_undo")


def test_a_field_that_cannot_work_is_refused(user):
    grid = Grid.create(user, "A")
    for new, code in [
        (field("X", "formula"), "invalid_field"),
        (field("X", "formula", "{A} +"), "invalid_formula"),
        (field("X", "link"), "invalid_field"),
        (field("X", "link", table="none"), "invalid_field"),
        (field("X", "lookup", link="A", field="A"), "invalid_field"),
        (field("X", "rollup", link="A", field="A"), "invalid_field"),
        (field("X", "number", decimals=-1), "invalid_field"),
        (field("X", "multi_select", choices=["a,b"]), "invalid_field"),
        (field("X", "colour"), "invalid_request"),
        (field(" "), "invalid_request"),
    ]:
        assert refusal(grid.send("POST", "/fields", **new)) == (400, code), new
    assert len(grid.get()["fields"]) == 1


@pytest.mark.parametrize("big", [False, True])
def test_what_no_undo_needs_is_swept_away(user, monkeypatch, big):
    def ours():
        return {
            n for n in connection.introspection.table_names() if n[:10] in sweeping.ddl.PREFIXES
        }

    def stored():
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT * FROM {Table.objects.get(pk=grid.id).store}")
            return {str(cell) for cell in cursor.fetchone()}

    monkeypatch.setattr(sweeping, "INLINE_RECORDS", 0 if big else 10)
    grid = Grid.create(user, "A", "B", field("F", "formula", "{A}"), rows=[["007", "secret"]])
    ok(Grid.create(user, "A", field("F", "formula", "1"), rows=["a"]).send("DELETE"))
    grid.alter("A", type="number")
    ok(grid.send("DELETE", grid.path("B")))
    before = ours()
    doomed = sweeping.sweep(set())
    assert ours() == before and stored() >= {"007", "secret"}
    later = timezone.now() + timedelta(days=8)
    monkeypatch.setattr(timezone, "now", lambda: later)
    sweeping.sweep(sweeping.sweep(doomed))
    assert len(ours()) == 2 and not stored() & {"007", "secret"}
    assert (grid.column("F"), grid.field("A")["can_undo"]) == ([7], False)


def test_no_value_in_a_body_is_a_server_error(user):
    grid = Grid.create(user, "A", field("N", "number"), rows=[["a", 1]])
    grid.add("L", "link", table=grid.id)
    odd = [None, True, -1, 10**30, 1e308, "", "%s'{", "é" * 300, [[]], [{"id": {}}], {"a": {}}]
    for value in odd:
        for method, path, body in [
            *(("PATCH", "/records/1", {"fields": {name: value}}) for name in "ANL"),
            *(("POST", "/fields", field("X", "link", **{key: value})) for key in ("table", "show")),
            ("POST", "/fields", field("X", "lookup", link=value, field=value)),
            ("POST", "/fields", field("X", "ai", choices=[value], output="multi_select")),
            ("POST", "/batch", {"operations": [{"op": "delete", "id": value, "version": value}]}),
            ("POST", "/views", {"name": "V", "filter": value, "hidden": [value]}),
            ("POST", "/summary", {"group": [value], "sort": value, "search": value}),
        ]:
            assert grid.send(method, path, **body).status_code < 500, body
