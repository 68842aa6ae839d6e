import json
from decimal import Decimal

import pytest

from tests.api.caller import refusal
from tests.tables.support import Grid, field, ok

UNDERSTOOD = {
    "text": [("0071", "0071"), (" a ", " a "), ("", None), (12, "12"), ("'; -- %s", "'; -- %s")],
    "number": [
        *((1, 1), (-0.0, 0), ("1,234.50", 1234.5), ("1e3", 1000), (" ", None), (0.1, 0.1)),
        (123456789012345678, "123456789012345678"),
        ("-0.12345678901234567890123", "-0.12345678901234567890123"),
    ],
    "currency": [("$3.10", 3.1), ("-¥1,000", -1000)],
    "percent": [("12.5%", 0.125), (0.5, 0.5)],
    "checkbox": [(True, True), ("No", False), (None, None), (1, True)],
    "date": [("2024-03-05", "2024-03-05"), ("0987年3月5日", "0987-03-05")],
    "datetime": [
        ("2024-03-05 9:30", "2024-03-05T09:30:00"),
        ("2024-03-05T09:30:00.5+08:00", "2024-03-05T01:30:00.500000"),
    ],
    "duration": [("255:10:10", "PT255H10M10S"), ("-P1DT0.5S", "-PT24H0.5S"), (0, "PT0S")],
    "single_select": [(" a ", "a")],
    "multi_select": [("a,b, a", ["a", "b"]), (["b"], ["b"]), ([], None)],
    "url": [("https://example.com/a?b", "https://example.com/a?b"), ("a.org:80/", "a.org:80/")],
}
REFUSED = {
    "text": ["x" * 32_768, ["a"], {"a": 1}],
    "number": ["1,5", "abc", True, "NaN", "1e999", "1" * 61, "1_000", [1]],
    "checkbox": ["maybe", 2],
    "date": ["03/04/2024", "2023-02-29", "2024-03-05T10:00", 45000],
    "datetime": ["0001-01-01T00:00+08:00", "2024-03-05 25:00"],
    "duration": ["1:99", "P", "9" * 20],
    "url": ["javascript:alert(1)", "java\tscript:a.b", "no address"],
}


@pytest.mark.parametrize("kind", UNDERSTOOD)
def test_each_type_reads_what_is_typed_and_what_it_gave(user, kind):
    given, expected = map(list, zip(*UNDERSTOOD[kind], strict=True))
    grid = Grid.create(user, field("A", kind), rows=[[value] for value in given + expected])
    assert grid.column("A") == expected * 2


@pytest.mark.parametrize("kind", REFUSED)
def test_a_value_that_does_not_fit_is_refused_and_nothing_is_written(user, kind):
    grid = Grid.create(user, field("A", kind))
    for value in REFUSED[kind]:
        response = grid.send("POST", "/records", records=[{"fields": {}}, {"fields": {"A": value}}])
        assert refusal(response) == (400, "invalid_value"), value
        assert response.json()["error"].items() >= {"operation": 1, "field": "A"}.items()
    assert grid.get()["record_count"] == 0


def test_a_json_number_keeps_all_its_digits(user):
    grid = Grid.create(user, field("A", "number"), field("B", "formula", "{A} + 0.01"))
    body = '{"records": [{"fields": {"A": 12345678901234567.89}}]}'
    text = user.request("POST", f"{grid.url}/records", content=body).text
    cells = json.loads(text)["records"][0]["fields"]
    assert list(map(Decimal, cells.values())) == [
        Decimal("12345678901234567.89"),
        Decimal("12345678901234567.9"),
    ]


def test_a_select_takes_only_its_choices(user):
    grid = Grid.create(
        user, field("A", "multi_select", choices=["Red", "Blue"]), rows=[["blue,RED"]]
    )
    assert grid.column("A") == [["Blue", "Red"]]
    response = grid.send("PATCH", "/records/1", fields={"A": "Green"})
    assert refusal(response) == (400, "invalid_value") and "Red, Blue" in response.text


def test_a_stale_version_overwrites_nothing(user):
    grid = Grid.create(user, "A", rows=[["first"]])
    assert ok(grid.send("PATCH", "/records/1", fields={"A": "mine"}, version=1))["version"] == 2
    for response in (
        grid.send("PATCH", "/records/1", fields={"A": "theirs"}, version=1),
        grid.send("DELETE", "/records/1", {"version": 1}),
        grid.send("DELETE", "/records/1", version=1),
    ):
        assert refusal(response) == (409, "stale_version")
    assert grid.column("A") == ["mine"]


def test_a_stale_batch_brings_every_record_that_has_changed(user):
    grid = Grid.create(user, "A", rows=["a", "b", "c"])
    grid.update(1, A="x")
    grid.update(3, A="z")
    batch = [{"op": "delete", "id": record, "version": 1} for record in (1, 2, 3)]
    error = grid.send("POST", "/batch", operations=batch).json()["error"]
    assert (error["code"], error["records"]) == ("stale_version", grid.records()[::2])


def test_text_that_a_bulk_write_has_to_escape_comes_back_as_it_was(user):
    texts = [r"\N", None, "\\.", "a\tb\r\nc\\", "\\t"]
    assert Grid.create(user, "A", rows=[[text] for text in texts]).column("A") == texts


def test_a_paste_of_thousands_of_rows_is_one_batch(user):
    grid = Grid.create(user, field("N", "number"))
    batch = [{"op": "insert", "fields": {"N": value}} for value in [*range(2500), "many"]]
    assert grid.send("POST", "/batch", operations=batch).json()["error"]["operation"] == 2500
    assert len(grid.post("/batch", operations=batch[:-1])["records"]) == 2500
    assert grid.get()["record_count"] == 2500


def test_a_batch_is_all_or_nothing(user):
    grid = Grid.create(user, "A", field("B", "formula", "UPPER({A})"), rows=["a", "b", "c"])
    batch = [
        {"op": "update", "id": 1, "fields": {"A": "x"}, "version": 1},
        {"op": "update", "id": 2, "fields": {"a": "y"}},
        {"op": "delete", "id": 2},
        {"op": "insert", "fields": {grid.field("A")["id"]: "z"}},
    ]
    for bad, code in [
        ({"op": "delete", "id": 2}, "not_found"),
        ({"op": "insert", "fields": {"B": "x"}}, "invalid_value"),
        ({"op": "insert", "fields": {"C": "x"}}, "unknown_field"),
    ]:
        error = grid.send("POST", "/batch", operations=[*batch, bad]).json()["error"]
        assert (error["code"], error["operation"]) == (code, 4)
    assert grid.column("B") == ["A", "B", "C"]
    assert [r["id"] for r in grid.post("/batch", operations=batch)["records"]] == [1, 4]
    assert (grid.column("B"), grid.get()["record_count"]) == (["X", "C", "Z"], 3)


@pytest.mark.parametrize(
    "query", [{}, {"sort": "-N"}, {"filter": "{N}>2"}, {"sort": "N", "filter": "ISEVEN({N})"}]
)
def test_any_offset_gives_its_part_of_the_whole(user, query, monkeypatch):
    monkeypatch.setattr("bitable.records.finding.NEAR_END", 4)
    grid = Grid.create(user, field("N", "number"), rows=[[n % 7] for n in range(24)])
    for _ in range(2):
        whole = grid.ids(**query)
        assert grid.ids(limit=5, **query) == whole
        for offset in (0, 3, 9, 17, 22, 24, 99):
            page = grid.get("/records", offset=offset, limit=3, **query)
            assert [record["id"] for record in page["results"]] == whole[offset : offset + 3]
            assert (page["total"], bool(page["next"])) == (len(whole), offset + 3 < len(whole))
        grid.delete(whole[1])


@pytest.mark.parametrize("query", [{}, {"sort": "N"}, {"filter": "{N}>0"}])
def test_the_next_page_misses_nothing_when_earlier_records_go(user, query):
    grid = Grid.create(user, field("N", "number"), rows=[[n] for n in range(1, 7)])
    following = grid.get("/records", limit=3, **query)["next"]
    grid.delete(1)
    assert [record["id"] for record in ok(user.request("GET", following))["results"]] == [4, 5, 6]


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ({"sort": "Nope"}, "unknown_field"),
        ({"filter": "{A} >"}, "invalid_formula"),
        ({"filter": "{Nope} > 1"}, "invalid_formula"),
        ({"cursor": "x"}, "invalid_request"),
        ({"limit": 1001}, "invalid_request"),
        ({"search": "\0"}, "invalid_request"),
        ({"view": "none"}, "not_found"),
    ],
)
def test_a_bad_query_is_refused(user, query, code):
    assert refusal(Grid.create(user, "A").send("GET", "/records", query))[1] == code
