"""Big tables, runs, child processes and sockets, on a real server."""

from concurrent.futures import ThreadPoolExecutor

import psutil

from bitable.limits import INLINE_RECORDS
from tests.api.caller import Run
from tests.api.test_socket import hear, open_socket, tell
from tests.support.processes import until
from tests.tables.support import Grid, field, ok

COUNT = INLINE_RECORDS + 1
SLOW = "SUM(SEQUENCE(100, 1, {A} + 0))"


def big_table(caller):
    return Grid.create(caller, "A", rows=[[str(n)] for n in range(COUNT)])


def finished(caller, answer):
    run = Run(caller, answer["run_id"], None)
    assert run.settled()["status"] == "succeeded"
    return run


def test_a_big_table_is_recalculated_and_converted_by_runs(api):
    grid = big_table(api)
    added = grid.add("Kind", "formula", "IF(ISNUMBER({A}), {A}*2, 0)")
    assert added["pending"]
    assert {"code": "working", "total": COUNT}.items() <= finished(api, added).data("progress")[
        0
    ].items()
    assert grid.post(f"{grid.path('A')}/preview", type="date")["failed"] == COUNT
    finished(api, grid.alter("A", type="number"))
    assert grid.totals("Kind", "sum") == [COUNT * (COUNT - 1)]
    assert grid.ids(filter="MOD({A}, 1000) = 7") == [8, 1008]
    assert grid.get("/records", sort="-Kind", limit=1)["results"][0]["id"] == COUNT
    assert grid.update(1, A=5000)["fields"]["Kind"] == 10_000
    assert grid.ids(sort="-Kind") == [1, *range(COUNT, 1, -1)]
    finished(api, grid.post(f"{grid.path('A')}/undo"))
    assert (grid.get("/records/1")["fields"], grid.totals("Kind", "sum")) == (
        {"A": "5000", "Kind": 0},
        [0],
    )


def test_of_concurrent_edits_to_one_version_exactly_one_wins(api):
    grid = Grid.create(api, field("N", "number"), field("F", "formula", "{N}*2"), rows=[[0]])
    with ThreadPoolExecutor(6) as threads:
        edits = threads.map(
            lambda n: grid.send("PATCH", "/records/1", fields={"N": n}, version=1), range(6)
        )
        (winner,) = [response.json() for response in edits if response.status_code != 409]
        list(threads.map(lambda n: grid.insert({"N": n}), range(6)))
    assert grid.records()[0]["fields"] == winner["fields"]
    assert (grid.ids(), sum(grid.column("F")[1:])) == ([*range(1, 8)], 30)


def test_a_watcher_hears_of_changes_from_any_process_until_the_table_goes(server, api, other):
    grid = Grid.create(api, "A")
    with open_socket(server, Authorization=other.headers["Authorization"]) as socket:
        tell(socket, "watch_table", table_id=grid.id)
        assert hear(socket) == {"type": "table_gone", "table_id": grid.id}
    with open_socket(server, Authorization=api.headers["Authorization"]) as socket:
        tell(socket, "watch_table", table_id=grid.id)
        assert hear(socket)["revision"] == grid.get()["revision"]
        grid.insert({"A": "a"})
        assert hear(socket)["record_count"] == 1
        server.python(
            "from bitable import models\n"
            "from bitable.records import operations\n"
            "from bitable.shapes.records import Insert\n"
            f"table = models.Table.objects.get(pk={grid.id!r})\n"
            "operations.apply(table.owner_id, table.pk, [Insert()])"
        )
        assert hear(socket)["record_count"] == 2
        ok(grid.send("DELETE"))
        assert hear(socket)["type"] == "table_gone"


def test_a_child_dies_with_its_server_and_the_recalculation_goes_on(new_server):
    server = new_server()  # with no model
    caller = server.client()
    server.start()
    grid = big_table(caller)
    run_id = grid.add("F", "formula", SLOW)["run_id"]
    (child,) = until(psutil.Process(server.process.pid).children)
    server.kill()
    until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    server.start()
    assert until(lambda: caller.get(f"/api/runs/{run_id}?wait=30").json()["outcome"]) == "success"
    assert grid.totals("F", "filled") == [COUNT]
