import pytest
from django.db.models import Q

from bitable import tables
from bitable.fields import changing
from bitable.history.phases import outlasts_undo
from bitable.history.provenance import Author
from bitable.records.operations import apply
from bitable.shapes.fields import FieldChange, NewField
from bitable.shapes.records import Delete, Insert, Update
from chat.models import Run
from tests.api.caller import refusal
from tests.tables.support import Grid, field, ok


@pytest.fixture
def grid(user):
    fields = "A", "B", field("Both", "formula", "{A}&{B}")
    return Grid.create(user, *fields, rows=[["a"], ["b"], ["c", "old"]])


def act(grid, *operations):
    author = Author(grid.caller.ended_run(), "a-model", ["https://example.com"])
    apply(grid.caller.pk, grid.id, operations, author)
    return author.run_id


def put(record, **cells):
    return Update(id=record, fields=cells)


def undo(user, run_id):
    return user.request("POST", f"/api/runs/{run_id}/undo")


def test_a_cell_shows_its_run_until_a_person_edits_it(grid):
    run = act(grid, put(1, B="x"), put(2, B="y"))
    (told,) = grid.get("/records/1/provenance")["results"]
    assert (told["field"], told["run_id"], told["model"]) == ("B", run, "a-model")
    assert told["sources"] == ["https://example.com"]
    grid.update(2, B="y")
    assert [record["written"] for record in grid.records()] == [{"B": run}, {}, {}]


def test_an_undo_takes_back_a_whole_run_except_what_people_edited(user, grid):
    new = [Insert(fields={"A": name}) for name in "de"]
    run = act(grid, put(1, B="x"), put(2, B="y"), Delete(id=3), *new)
    grid.update(1, A="A")
    grid.update(2, B="mine")
    grid.update(5, B="too")
    assert ok(undo(user, run)) == {"undone": 3, "kept": 2}
    assert grid.column("Both") == ["A", "bmine", "cold", "etoo"]
    assert (grid.ids(), grid.get()["record_count"]) == ([1, 2, 3, 5], 4)
    assert ok(undo(user, run)) == {"undone": 0, "kept": 2}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_two_runs_on_one_cell_can_be_undone_in_either_order(user, grid, order):
    runs = [act(grid, put(3, B=text)) for text in ("first", "second")]
    undo(user, runs[order[0]])
    assert grid.column("B")[2] == ("first", "second")[order[1]]
    assert grid.records()[2]["written"] == {"B": runs[order[1]]}
    undo(user, runs[order[1]])
    assert grid.column("B")[2] == "old"


def test_a_deleted_record_comes_back_with_its_links(user, grid):
    other = Grid.create(user, field("To", "link", table=grid.id), rows=[[[3]]])
    run = act(grid, Delete(id=3))
    assert other.ids(filter='{To}="c"') == []
    undo(user, run)
    assert other.ids(filter='{To}="c"') == [1]


def test_changes_to_fields_are_undone_too(user, grid):
    author, before = Author(user.ended_run()), grid.records()
    changing.add_field(user.pk, grid.id, NewField(name="C"), author)
    apply(user.pk, grid.id, [put(1, C="x")], author)
    changing.change_field(user.pk, grid.id, "A", FieldChange(type="number"), author)
    changing.delete_field(user.pk, grid.id, "B", author)
    assert ok(undo(user, author.run_id)) == {"undone": 4, "kept": 0}
    assert [r["fields"] for r in grid.records()] == [r["fields"] for r in before]


@pytest.mark.parametrize("edited", [False, True])
def test_a_runs_table_goes_unless_a_person_has_worked_on_it(user, edited):
    author = Author(user.ended_run())
    grid = Grid(user, tables.create_table(user.pk, "T", [NewField(name="A")], author).pk)
    apply(user.pk, grid.id, [Insert(fields={"A": "a"})], author)
    if edited:
        grid.insert({"A": "mine"})
    assert ok(undo(user, author.run_id)) == {"undone": 2 - edited, "kept": edited}
    assert grid.column("A") == ["mine"] if edited else grid.send("GET").status_code == 404


def test_a_phase_is_undone_without_what_another_phase_has_built_on(user):
    one = Author(user.ended_run(), step="phase/a/tool-1")
    grid = Grid(user, tables.create_table(user.pk, "T", [NewField(name="A")], one).pk)
    apply(user.pk, grid.id, [Insert(fields={"A": "a"})] * 2, one)
    apply(user.pk, grid.id, [put(2, A="b")], one._replace(step="phase/b/tool-1"))
    assert outlasts_undo(user.pk, grid.id, Q(run=one.run_id, step=one.step))
    assert grid.column("A") == ["b"]


def test_who_may_undo_and_when(user, colleague, grid):
    own = act(grid, put(1, B="x"))
    theirs = act(grid.share(colleague, "editor"), put(2, B="y"))
    assert refusal(undo(colleague, own)) == (404, "not_found")
    grid.share(colleague, "viewer")
    assert refusal(undo(colleague, theirs)) == (403, "forbidden")
    assert ok(undo(user, theirs))["undone"] == 1
    Run.objects.filter(pk=own).update(finished_at=None)
    assert refusal(undo(user, own)) == (409, "run_active")
