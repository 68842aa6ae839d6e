import pytest
from django.utils import timezone

from bitable import runs
from bitable.history.provenance import Author
from bitable.records.operations import apply
from bitable.shapes.fields import NewField
from bitable.shapes.records import Insert
from bitable.storage.loading import Load, publish
from chat.errors import Refusal
from chat.models import Run
from tests.api.caller import refusal
from tests.tables.support import Grid, field, ok


@pytest.fixture
def run(user):
    return runs.start(user.pk, "import", {})


def end(run):
    Run.objects.filter(pk=run).update(finished_at=timezone.now())


def test_a_new_table_shows_only_once_it_is_published(user, run):
    load = Load.new(user.pk, run, "T", [NewField(name="A"), NewField(name="N", type="number")])
    load.add([["a\tb\\\n", "\\N", None], ["1.5", None, None]], {(1, 1): "#N/A"})
    grid = Grid(user, (loaded := load.finish()).table_id)
    assert grid.send("GET").status_code == 404
    publish(user.pk, Author(run), [loaded])
    grid.add("F", "formula", "{N}*2")
    assert grid.column("A") == ["a\tb\\\n", "\\N", None]
    assert (grid.column("N"), grid.column("F")) == ([1.5, "#N/A", None], [3, "#N/A", 0])


@pytest.fixture
def grid(user):
    fields = "Key", field("N", "number"), "Note", field("F", "formula", "{N}*2")
    return Grid.create(user, *fields, rows=[["a", 1, "kept"], ["b", 2], ["c", 3]])


def test_an_upsert_changes_only_what_differs_and_can_be_undone(user, grid, run):
    before = grid.records()
    load = Load.into(user.pk, run, grid.id, ["Key", "N"], key="Key", prune=True)
    load.add([["d", "b", "a"], ["4", "2", "9"]])
    assert refusal(grid.send("PATCH", "/records/1", fields={"N": 0})) == (409, "table_busy")
    assert grid.records() == before
    publish(user.pk, Author(run), [loaded := load.finish()])
    assert (loaded.inserted, loaded.updated, loaded.deleted) == (1, 1, 1)
    assert [(r["id"], r["version"]) for r in grid.records()] == [(1, 2), (2, 1), (4, 1)]
    assert (grid.column("F"), grid.column("Note")[0]) == ([18, 4, 8], "kept")
    end(run)
    assert ok(user.request("POST", f"/api/runs/{run}/undo")) == {"undone": 1, "kept": 0}
    assert grid.records() == before


def test_a_load_that_fails_leaves_the_table_as_it_was(user, grid, run):
    load = Load.into(user.pk, run, grid.id, ["Key", "N"], key="Key")
    load.add([["a"], ["9"]])
    with pytest.raises(Refusal):
        load.add([["a"], ["8"]])
    end(run)
    grid.update(2, N=5)
    assert grid.column("N") == [1, 5, 3]


def test_a_runs_write_commits_with_its_step_once_and_only_under_its_lease(user, grid, run):
    def insert():
        return apply(user.pk, grid.id, [Insert()])

    assert runs.commit_step(run, 0, "a", insert) == runs.commit_step(run, 0, "a", insert)
    with pytest.raises(runs.LeaseLost):
        runs.commit_step(run, 1, "b", insert)
    assert grid.ids() == [1, 2, 3, 4]
