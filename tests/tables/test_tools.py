"""What an agent can do to tables in a conversation."""

import json

import pytest

from tests.api.caller import Caller, Run, sent
from tests.support.processes import call, script
from tests.tables.agents import answering, cities, results, sales, using
from tests.tables.support import Grid, ok

INSERT = call("insert_records", table="Sales", records=[{"City": "Rome", "Amount": 3}])
AMBIGUOUS = b"Item,Bought\nPen,03/04/2024\nInk,05/06/2024\n"


def offered(request):
    return {tool["function"]["name"] for tool in request["tools"]}


def lines(text):
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


def test_one_table_tool_is_described_until_tables_come_up(api, model):
    sales(api)
    run = using(api, call("list_tables"))
    run.then("And now?")
    first, second, later = map(offered, model.requests())
    assert {name for name in first if "table" in name or "record" in name} == {"list_tables"}
    assert second == later > first | {"query_table", "insert_records"}
    assert '"Sales"' in results(run)[0] and '["City","Amount","Day"]' in results(run)[0]


def test_a_table_is_described_queried_and_added_up_by_the_database(api):
    grid = sales(api)
    grid.add("Ratio", "formula", "7 / ({Amount} - 7)")
    described, found, grouped, counted, ratios = results(
        using(
            api,
            call("describe_table", table="sales"),
            call("query_table", table=grid.id, sort="-Amount", fields=["Ratio"], limit=1),
            call(
                "aggregate_table",
                **{"table": "Sales", "function": "sum", "field": "Amount", "group_by": ["City"]},
                largest_first=True,
            ),
            call(
                "aggregate_table",
                table="Sales",
                function="count",
                field="",
                filter="{Day}>DATE(2024,1,31)",
            ),
            call("aggregate_table", table="Sales", function="sum", field="Ratio"),
        )
    )
    assert "3 records" in described and "- Ratio (formula = 7 / ({Amount} - 7))" in described
    assert found.startswith("1 of 3 matching records. For more, give offset 1.")
    assert lines(found) == [{"id": 2, "version": 1, "fields": {"Ratio": "#DIV/0!"}}]
    assert [(g["City"], g["sum of Amount"]) for g in lines(grouped)] == [("Lima", 7), ("Oslo", 0.3)]
    assert lines(counted) == [{"count of records": 2}]
    assert lines(ratios)[0]["cells left out, such as errors"] == 1


def test_a_filter_may_name_its_fields_without_braces(api):
    sales(api)
    bare = 'AND(city="Oslo", "City"<>{City}, DAY(Day)>5)'
    (found,) = results(using(api, call("query_table", table="Sales", filter=bare)))
    assert [record["id"] for record in lines(found)] == [3]


def test_writes_show_their_run_model_and_sources_and_are_undone_together(api):
    grid = sales(api)
    change = call("update_records", table="Sales", records=[{"id": 1, "fields": {"Amount": 9}}])
    run = using(api, call("calculate", expression="1+2"), INSERT, change)
    assert grid.column("Amount") == [9, 7, 0.2, 3]
    written = {"table_id": grid.id, "name": "Sales", "action": "changed"}
    assert run.data("table_written") == [written, written]
    (cell,) = grid.get("/records/1/provenance")["results"]
    assert (cell["field"], cell["run_id"], cell["model"]) == ("Amount", run.id, "scripted")
    assert cell["sources"][-1] == {"kind": "tool", "text": 'calculate {"expression":"1+2"}'}
    ok(run.post("undo"))
    assert grid.column("Amount") == [0.1, 7, 0.2]


def test_a_long_number_keeps_its_digits(api):
    grid = sales(api)
    arguments = '{"table": "Sales", "records": [{"Amount": 12345678901234567.89}]}'
    using(api, {"name": "insert_records", "arguments": arguments})
    assert grid.column("Amount")[-1] == "12345678901234567.89"


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        (call("query_table", table="Nope"), "Call list_tables"),
        (call("query_table", table="Sales", filter="{Amount} >"), "At character 11"),
        (call("query_table", table="Sales", sort="Colour"), "no field named “Colour”"),
        (call("aggregate_table", table="Sales", function="sum", field=""), "Give the `field`"),
        (call("insert_records", table="Sales", records=[{}, {"Amount": "a"}]), "Item 2"),
        (call("insert_records", table="Sales", records=[]), "at least one"),
        (call("update_records", table="Sales", records=[{"Amount": 1}]), "id: Field required"),
        (
            call("update_records", table="Sales", records=[{"id": 1, "version": 7, "fields": {}}]),
            "changed this record",
        ),
        (call("create_table", name="A", fields=[{"name": "a", "type": "blob"}]), "type: Input"),
        (call("create_table", name="A", fields=[{"name": "a"}], records=[{"b": 1}]), "“b”"),
        (call("import_table", path="a.csv"), "no file a.csv"),
    ],
)
def test_a_mistake_is_explained_to_the_model_and_changes_nothing(api, wrong, told):
    grid = sales(api)
    before = grid.get()
    (result,) = results(using(api, wrong, autonomy="autonomous"))
    assert result.startswith("Error: ") and told in result
    assert api.everything("/api/tables") == [before]


def test_an_agent_has_exactly_its_users_rights(server, api):
    grid, other = sales(api), Caller(server, server.token("agents-colleague"))
    other.name = "agents-colleague"
    calls = (
        call("query_table", table=grid.id),
        INSERT,
        call("set_field", table=grid.id, name="Note"),
        call("delete_table", table=grid.id),
    )

    def allowed():
        run = using(other, *calls, autonomy="autonomous")
        return [each["ok"] for each in run.data("tool_result")]

    assert "no tables" in results(using(other, call("list_tables")))[0]
    assert allowed() == [False, False, False, False]
    grid.share(other, "viewer")
    assert allowed() == [True, False, False, False]
    grid.share(other, "editor")
    assert allowed() == [True, True, True, False]


@pytest.mark.parametrize(
    "risky",
    [
        call("delete_records", table="Sales", ids=[1]),
        call("delete_field", table="Sales", name="Day"),
        call("delete_table", table="Sales"),
        call("set_field", table="Sales", name="Twice", formula="{Amount} * 2"),
        call("set_field", table="Sales", name="Amount", type="text", rename_to="Sum"),
        call("create_table", name="New", fields=[{"name": "A"}], records=[{"A": "a"}]),
    ],
    ids=lambda each: each["name"],
)
def test_deleting_and_schema_changes_wait_for_approval(api, risky):
    sales(api)
    before = api.everything("/api/tables")
    denied, approved = using(api, risky), using(api, risky)
    denied.decide(False)
    assert (denied.settled()["status"], approved.state()["status"]) == ("succeeded", "waiting")
    assert api.everything("/api/tables") == before
    approved.decide(True)
    approved.settled()
    assert approved.data("tool_result")[0]["ok"], results(approved)
    assert api.everything("/api/tables") != before
    undone = ok(api.post(f"/api/runs/{approved.id}/undo"))
    assert undone["undone"] and not undone["kept"]
    assert [table["record_count"] for table in api.everything("/api/tables")] == [3]


def test_two_tables_of_one_name_are_not_guessed_between(api):
    ids = {sales(api).id, sales(api).id}
    (result,) = results(using(api, INSERT))
    assert result.startswith("Error: Several") and all(each in result for each in ids)
    file = api.upload("Sales.csv", b"Item,Qty\nPen,2\n")
    total = call("aggregate_table", table="Sales", function="sum", field="Qty")
    assert lines(results(using(api, total, attachments=[file["id"]]))[0])[0]["sum of Qty"] == 2


def test_an_agent_starts_a_fill_once_that_is_approved(api, model):
    grid = cities(api)
    model.rules(answering("toolcall", {"Country": "There"}))
    run = using(api, call("fill_table", table="Cities", fields=["Country"], instruction="Where?"))
    assert grid.get("/fills")["results"] == []
    run.decide(True)
    run.settled()
    (started,) = grid.get("/fills")["results"]
    Run(api, started["run_id"], None).settled()
    assert grid.column("Country") == ["There"] * 3


def test_an_attached_spreadsheet_becomes_one_table_that_later_turns_know_of(api, model):
    files = [api.upload("stock.csv", b"Item,Qty\nPen,2\nInk,40\n"), api.upload("a.txt")]
    total = call("aggregate_table", table="stock", function="sum", field="Qty")
    run = using(api, total, attachments=[file["id"] for file in files])
    (table,) = api.everything("/api/tables")
    assert run.data("table_written") == [
        {"table_id": table["id"], "name": "stock", "action": "created"}
    ]
    assert lines(results(run)[0])[0]["sum of Qty"] == 42
    run.then("And now?")
    first, *_, later = model.requests()
    assert table["id"] in sent(first, "user")[0] and "aggregate_table" in offered(first)
    assert sent(later, "user")[0] == sent(first, "user")[0]
    again = run.then(regenerate=run.messages()[1]["id"])
    assert again.data("table_written") == run.data("table_written")
    assert len(api.everything("/api/tables")) == 1


def test_an_ambiguous_attachment_raises_its_question_and_the_answer_imports_it(api, model):
    file = api.upload("bought.csv", AMBIGUOUS)
    run = api.ask(script(say="Day first?"), attachments=[file["id"]])
    assert run.state()["answer"] == "Day first?" and api.everything("/api/tables") == []
    (refused,) = run.data("table_refused")
    assert (refused["file_id"], refused["error"]["code"]) == (file["id"], "ambiguous_input")
    assert "date_order" not in refused["error"]["message"]
    assert "date_order" in sent(model.requests()[0], "user")[0]
    settle = call("import_table", path="bought.csv", options={"date_order": "dmy"})
    (made,) = using(api, settle, conversation_id=run.conversation_id).data("table_written")
    assert Grid(api, made["table_id"]).column("Bought") == ["2024-04-03", "2024-06-05"]


def test_a_broken_attachment_does_not_end_the_chat(api):
    file = api.upload("broken.xlsx", b"PK\x03\x04 and no more")
    run = api.ask("What is this?", attachments=[file["id"]])
    assert run.state()["outcome"] == "success"
    assert run.data("table_refused")[0]["error"]["code"] == "unreadable_file"


def test_an_agent_that_has_read_cells_asks_before_it_writes_where_others_look(server, api):
    grid, other = sales(api), Caller(server, server.token("agents-colleague"))
    other.name = "agents-colleague"
    read = call("query_table", table="Sales")
    assert using(api, read, INSERT).state()["status"] == "succeeded"
    grid.share(other, "viewer")
    assert using(api, INSERT).state()["status"] == "succeeded"
    asked = using(api, read, INSERT).data("approval_requested")
    assert [each["name"] for each in asked] == ["insert_records"]
    api.delete(f"/api/tables/{grid.id}")
