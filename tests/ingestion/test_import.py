import http.client
import io
import json
import zipfile
from datetime import date

import pytest
from django.conf import settings

from tests.api.caller import Caller, refusal
from tests.ingestion.support import ended, failure, imported, landed, rows, send, types, workbook
from tests.support.processes import until

AMBIGUOUS = "Task,Due\nDraft,03/04/2024\nPrint,01/12/2024\n"
REPORT = [
    ["Expenses"],
    ["Day", "Item", "Cost"],
    [date(2024, 1, 8), "Train", 553],
    [date(2024, 2, 9), "Hotel", 28.5],
    ["Total", None, 581.5],
]


def new_table(api, **fields):
    described = [{"name": name, "type": "text"} | each for name, each in fields.items()]
    table = api.post("/api/tables", json={"name": "Mine", "fields": described}).json()
    return table | {"url": f"/api/tables/{table['id']}"}


def test_each_sheet_becomes_a_table_with_typed_fields(api):
    people = [["Name", "Age", "Rate"], ["Li", 30, (0.5, "0%")], ["Wu", "#N/A", (1e-7, "0%")]]
    book = workbook(People=people, Empty=[], Notes=[["No refunds. " * 20 + "End."]], Costs=REPORT)
    run = ended(api, send(api, book, "team.xlsx"))
    assert [table["name"] for table in run["result"]["tables"]] == ["People", "Costs"]
    assert run["result"]["tables"][0]["notes"][-1].endswith("No refunds. End.")
    assert api.get("/api/tables").json()["results"][0]["file_name"] == "team.xlsx"
    assert rows(api, run["result"]["tables"][0]) == [["Li", 30, 0.5], ["Wu", "#N/A", 1e-7]]
    one = imported(api, book, "team.xlsx", sheet="People", name="Staff")
    assert one["name"] == "Staff"
    assert types(api, one) == {"Name": "text", "Age": "number", "Rate": "percent"}


def test_an_ambiguous_file_names_its_column_and_option_and_leaves_nothing(api):
    book = workbook(Fine=[["a"], [1]], Tasks=[line.split(",") for line in AMBIGUOUS.split()])
    code, message = failure(api, send(api, book))
    assert code == "ambiguous_input" and "“Due”" in message and "date_order" in message
    assert api.everything("/api/tables") == []
    assert rows(api, imported(api, AMBIGUOUS, date_order="DMY"))[0] == ["Draft", "2024-04-03"]


def test_a_preview_asks_takes_overrides_and_shows_what_the_import_gives(api, other):
    content = "Task;Due;Sum;Tags\nDraft;03/04/2024;2.500,75;a, b\nPrint;01/12/2024;-12,40;b\n"
    first = send(api, content, to="import/preview").json()
    [question] = first["sheets"][0]["questions"]
    asked = {
        "file_id": first["file_id"],
        question["option"]: question["choices"][1]["value"],
        "types": {"Task": "skip", "Tags": "multi_select"},
    }
    [sheet] = api.post("/api/tables/import/preview", json=asked).json()["sheets"]
    assert [each["samples"][0] for each in sheet["columns"]] == ["2024-03-04", "2500.75", "a, b"]
    assert api.everything("/api/tables") == []
    assert refusal(other.post("/api/tables/import", json=asked)) == (404, "not_found")
    table = landed(api, api.post("/api/tables/import", json=asked))
    assert rows(api, table) == [["2024-03-04", 2500.75, ["a", "b"]], ["2024-01-12", -12.4, ["b"]]]


def test_rows_left_out_are_listed_and_can_be_brought_in_once(api):
    table = imported(api, workbook(Sheet1=REPORT), "costs.xlsx")
    assert table["name"] == "costs"
    assert table["left_out"] == [
        {"row": 0, "reason": "title", "cells": ["Expenses"]},
        {"row": 4, "reason": "total", "cells": ["Total", "", "581.5"]},
    ]
    bring = f"{table['url']}/origin/rows"
    assert "“Total”" in landed(api, api.post(bring, json={"rows": [4]}))["notes"][0]
    assert rows(api, table)[2:] == [["#VALUE!", None, 581.5]]
    assert [each["row"] for each in api.read(f"{table['url']}/origin")["left_out"]] == [0]
    assert refusal(api.post(bring, json={"rows": [4]})) == (400, "invalid_request")


def test_appended_cells_are_read_as_their_fields_and_can_be_undone(api):
    table = new_table(
        api,
        Badge={},
        Day={"type": "date"},
        Sum={"type": "number"},
        Twice={"type": "formula", "formula": "{Sum} * 2"},
    )
    text = "badge;Sum;Day\n0071;2.500,75;25-03-2024\n0900;-12,40;04-03-2024\n1.50\n"
    imported(api, text, table_id=table["id"])
    book = workbook(Sheet=[["Day", "Badge", "Twice"], [(45356, "yyyy-mm-dd"), 71, 5]])
    added = imported(api, book, table_id=table["id"])
    expected = [
        ["0071", "2024-03-25", 2500.75, 5001.5],
        ["0900", "2024-03-04", -12.4, -24.8],
        ["1.50", None, None, 0],
        ["71", "2024-03-05", None, 0],
    ]
    assert rows(api, table) == expected and "Twice" in added["notes"][0]
    assert api.post(f"/api/runs/{added['run_id']}/undo").status_code == 200
    assert rows(api, table) == expected[:3]


def test_a_short_row_is_empty_at_its_end_both_new_and_appended(api):
    table = imported(api, text := "Name,City,Note\nLi,Suzhou\n")
    imported(api, text, table_id=table["id"])
    assert rows(api, table) == [["Li", "Suzhou", None]] * 2


def test_an_append_that_does_not_fit_changes_nothing(api, other):
    choices = {"type": "single_select", "options": {"choices": ["Open"]}}
    table = new_table(api, Qty={"type": "number"}, State=choices)
    for text, words in [
        ("Qty\n1\nmany\n", "row 3"),
        ("Qty,Other\n1,2\n", "Other"),
        ("Qty,State\n" + "1,open\n" * 12_000 + "2,Lost\n", "row 12002"),
    ]:
        assert words in failure(api, send(api, text, table_id=table["id"]))[1]
    assert refusal(send(other, "Qty\n1\n", table_id=table["id"])) == (404, "not_found")
    imported(api, "7,open\n", table_id=table["id"])
    assert rows(api, table) == [[7, "Open"]]


@pytest.mark.parametrize(
    "options",
    [
        {"header_row": "-1"},
        {"encoding": "hex"},
        {"date_order": "x"},
        {"types": "{"},
        {"source": "a"},
    ],
)
def test_a_bad_option_is_refused_at_once(api, options):
    assert refusal(send(api, "a\n1\n", **options)) == (400, "invalid_request")


def test_a_file_that_cannot_be_stored_says_why(api):
    assert failure(api, send(api, b""))[0] == "unreadable_file"
    assert "row 2" in failure(api, send(api, '[{"a": "x\\u0000"}]'))[1]
    assert "row 2" in failure(api, send(api, "a\n" + "x" * 40_000))[1]
    assert "“b”" in failure(api, send(api, "a\n1\n", types='{"b": "text"}'))[1]


@pytest.mark.parametrize("corner", [b'"XFD1048576"', b'"CA1048576"'])
def test_a_tiny_file_that_spans_a_huge_range_is_refused(api, corner):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(Sheet=[["a"], [1]]))) as book,
        zipfile.ZipFile(file, "w") as far,
    ):
        for name in book.namelist():
            far.writestr(name, book.read(name).replace(b'"A2"', corner))
    assert failure(api, send(api, file.getvalue()))[0] == "too_large"


def test_an_upload_may_pass_the_limit_of_attachments_but_not_its_own(api):
    def answer_to(length):
        connection = http.client.HTTPConnection(api.base_url.host, api.base_url.port, timeout=30)
        headers = {**api.headers, "Content-Length": str(length)}
        connection.request("POST", "/api/tables/import", headers=headers)
        message = json.load(connection.getresponse())["error"]["message"]
        connection.close()
        return message

    assert "256 MiB" in answer_to(settings.MAX_IMPORT_SIZE * 2)
    large = send(api, b"PK\x03\x04" + bytes(settings.MAX_FILE_SIZE + 2**17), to="import/preview")
    assert refusal(large) == (422, "unreadable_file")


def test_a_server_killed_while_loading_ends_with_every_row_once(new_server):
    server, count = new_server().start(), 60_000
    with Caller(server, server.token()) as api:
        text = "n,a,b\n" + "".join(f"{number},x,1.5\n" for number in range(count))
        started = send(api, text)
        events = f"/api/runs/{started.json()['run_id']}/events"
        until(lambda: "loading" in api.get(events).text)
        server.kill()
        server.start()
        table = landed(api, started)
        assert "recovered" in api.get(events).text
        assert [each["id"] for each in api.everything("/api/tables")] == [table["id"]]
        measures = [{"field": "n", "function": each} for each in ("count", "distinct")]
        summary = api.post(f"{table['url']}/summary", json={"measures": measures}).json()
        assert summary["groups"][0]["values"] == [count, count]
