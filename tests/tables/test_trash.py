from datetime import timedelta

import pytest
from django.utils import timezone

from bitable import sweeping, tables
from bitable.history.provenance import Author
from bitable.models import DeletedRecords, Table
from tests.api.caller import refusal
from tests.tables.support import Grid, field, ok
from tests.tables.test_undo import act, put, undo


@pytest.fixture
def grid(user):
    fields = "Item", "Qty", field("Day", "date"), field("Twice", "formula", "{Qty} * 2")
    return Grid.create(user, *fields, rows=[["Pen", "1", "2024-03-05"], ["Ink", "2"], ["Cap", "x"]])


def trash(user):
    return ok(user.request("GET", "/api/trash"))["results"]


def restore(user, key):
    return user.request("POST", f"/api/trash/{key}/restore")


def delete(grid, *ids):
    return grid.post("/batch", operations=[{"op": "delete", "id": key} for key in ids])["trash_id"]


def test_records_return_to_their_places_with_their_links_and_provenance(user, grid):
    other = Grid.create(user, field("To", "link", table=grid.id), rows=[[[1]]])
    run = act(grid, put(1, Qty="7"))
    before = grid.records()
    key = delete(grid, 1, 2)
    assert [(e["id"], e["name"], e["record_count"]) for e in trash(user)] == [(key, "Pen, Ink", 2)]
    ok(restore(user, key))
    assert refusal(restore(user, key)) == (404, "not_found")
    after = grid.records()
    assert [r | {"version": 0} for r in after] == [r | {"version": 0} for r in before]
    assert after[0]["version"] > before[0]["version"] and grid.get()["record_count"] == 3
    assert other.ids(filter='{To}="Pen"') == [1]
    assert ok(undo(user, run)) == {"undone": 1, "kept": 0}


def test_records_follow_what_happened_to_their_fields_meanwhile(user, grid):
    key, day = delete(grid, 1, 3), grid.field("Day")["id"]
    grid.alter("Qty", type="number")
    ok(grid.send("DELETE", f"/fields/{day}"))
    ok(restore(user, key))
    assert (grid.column("Qty"), grid.column("Twice")) == ([1, 2, None], [2, 4, 0])
    ok(restore(user, day))
    grid.post(f"{grid.path('Qty')}/undo")
    assert (grid.column("Qty"), grid.column("Day")[0]) == (["1", "2", "x"], "2024-03-05")


def test_a_table_returns_with_its_shares_and_its_links_in_both_directions(user, colleague, grid):
    other = Grid.create(user, "Name", field("To", "link", table=grid.id), rows=[["a", [2]]])
    grid.add("Names", "lookup", link=other.field("To")["id"], field="Name")
    theirs = grid.share(colleague, "editor")
    ok(grid.send("DELETE"))
    assert refusal(theirs.send("GET")) == refusal(restore(colleague, grid.id)) == (404, "not_found")
    other.update(1, Name="b")
    other.add("More", "link", table=Grid.create(user, "A").id)  # two families become one
    sweeping.sweep(sweeping.sweep(set()))
    ok(restore(user, grid.id))
    assert grid.column("Names") == [None, "b", None] and theirs.ids() == [1, 2, 3]
    assert other.ids(filter='{To}="Ink"') == [1]


def test_editors_restore_and_only_the_owner_or_a_week_erases(user, colleague, grid, monkeypatch):
    first, second, _third = (delete(grid, record) for record in (1, 2, 3))
    grid.share(colleague, "viewer")
    assert trash(colleague) == [] and restore(colleague, first).status_code == 404
    grid.share(colleague, "editor")
    ok(restore(colleague, first))
    assert refusal(colleague.request("DELETE", f"/api/trash/{second}")) == (403, "forbidden")
    ok(user.request("DELETE", f"/api/trash/{second}"))
    ok(grid.send("DELETE", grid.path("Day")))
    ok(Grid.create(user, "A").send("DELETE"))
    assert [each["kind"] for each in trash(user)] == ["table", "field", "records"]
    later = timezone.now() + timedelta(days=8)
    monkeypatch.setattr(timezone, "now", lambda: later)
    sweeping.end_undo_periods()
    assert trash(user) == [] and not DeletedRecords.objects.filter(table=grid.id)
    assert [table.pk for table in Table.with_trash.filter(owner=user.pk)] == [grid.id]


def test_records_keep_their_latest_values_when_a_change_of_type_is_undone(user, grid):
    grid.alter("Qty", type="number")
    grid.update(1, Qty=99)
    grid.insert({"Qty": 4})
    key = delete(grid, 1, 3, 4)
    grid.post(f"{grid.path('Qty')}/undo")
    ok(restore(user, key))
    assert grid.column("Qty") == ["99", "2", "x", "4"]


def test_records_lose_nothing_to_a_conversion_that_did_not_see_them(user, grid):
    grid.add("To", "link", table=Grid.create(user, "Shop", rows=[["North"]]).id)
    grid.update(1, To=[1])
    key = delete(grid, 1)
    changes = {"Twice": "number", "To": "text", "Item": "single_select", "Day": "text"}
    day = grid.alter("Day", type="text")["id"]
    for name, kind in changes.items():
        grid.alter(name, type=kind)
    ok(grid.send("DELETE", f"/fields/{day}"))
    ok(restore(user, key))
    ok(restore(user, day))
    assert [grid.column(name)[0] for name in changes] == [2, "North", "Pen", "2024-03-05"]


def test_an_undo_restores_the_table_that_its_own_run_deleted(user, colleague, grid):
    grid.share(colleague, "editor")
    run = act(grid, put(1, Qty="7"))
    tables.delete_table(user.pk, grid.id, Author(run))
    assert refusal(undo(colleague, run)) == (404, "not_found")
    assert ok(undo(user, run)) == {"undone": 2, "kept": 0}
    assert grid.column("Qty") == ["1", "2", "x"]
    tables.delete_table(user.pk, grid.id, Author(run))
    ok(restore(user, grid.id))
    ok(grid.send("DELETE"))
    assert ok(undo(user, run)) == {"undone": 0, "kept": 0} and len(trash(user)) == 1
