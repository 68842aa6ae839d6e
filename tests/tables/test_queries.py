"""What SQL finds, sorts and adds up is what the formula engine and Python would."""

import random
from decimal import Decimal, localcontext

import pytest

from bitable.access import open_table
from bitable.fields import formulas
from bitable.recalc.computing import local
from bitable.records import finding, reading
from bitable.shapes.queries import Query
from bitable.storage import filters
from tests.api.caller import refusal
from tests.tables.support import Grid, field, ok

TEXTS = [
    "a",
    "A",
    "b",
    "É",
    "é",
    "z",
    "Zebra",
    "_",
    "10",
    "9",
    "中文",
    "İ",
    "ΟΔΟΣ",
    "ß",
    "%s'",
    " a",
]
NUMBERS = [
    *("0", "1", "-1", "10", "9", "-10", "-9.5", "0.3", "0.30000000000000004", "-0.3", "0.25"),
    *("123456789012345678", "123456789012345679", "-123456789012345678", "99999999.9999"),
    *("9.99999999999999999999", "-0.00001", "1000000000000000000000000", "0.1", "0.2"),
]
VALUES = {
    "T": TEXTS,
    "N": NUMBERS,
    "C": [True, False],
    "D": ["2024-03-05", "2024-03-06", "1999-12-31"],
    "M": ["2024-03-05T00:00:00", "2024-03-05T12:00:00", "2024-03-05T12:00:00.250000"],
    "S": ["0:00", "1:30", "-2:00", "100:00"],
}
TYPES = ["text", "number", "checkbox", "date", "datetime", "duration"]
FORMULAS = {"FT": 'IF({N}>5, NA(), {T}&"")', "FN": "1/{N}/3", "FC": "1/{N}>0", "FD": "{D}+1"}
CONSTANTS = {
    "T": [f'"{text}"' for text in [*TEXTS, ""]],
    "N": [*NUMBERS[:-3], "1/3", '""'],
    "C": ["TRUE", "FALSE", '""'],
    "D": ["DATE(2024,3,5)", "DATE(2024,3,5)+1", "TODAY()", '""'],
    "M": ["DATE(2024,3,5)", "DATE(2024,3,5)+0.5"],
}


@pytest.fixture
def grid(user):
    pick = random.Random(5).choice
    fields = [*map(field, VALUES, TYPES), *(field(n, "formula", f) for n, f in FORMULAS.items())]
    rows = [[pick([*values, None]) for values in VALUES.values()] for _ in range(120)]
    return Grid.create(user, *fields, rows=rows)


def condition(dice, depth=2):
    if depth and dice.random() < 0.4:
        if (name := dice.choice(["AND", "OR", "NOT"])) == "NOT":
            return f"NOT({condition(dice, depth - 1)})"
        return f"{name}({condition(dice, depth - 1)}, {condition(dice, depth - 1)})"
    name = dice.choice([*CONSTANTS, *FORMULAS])
    sides = [f"{{{name}}}", dice.choice(CONSTANTS[name[-1]])]
    if dice.random() < 0.2:
        search = f'ISNUMBER(SEARCH("{dice.choice("aÉ%文")}", {{{dice.choice(["T", "FT"])}}}))'
        return dice.choice([f"ISBLANK({sides[0]})", f"ISERROR({sides[0]})", search])
    dice.shuffle(sides)
    return dice.choice(["=", "<>", "<", "<=", ">", ">="]).join(sides)


def test_a_filter_in_sql_keeps_what_the_formula_does(user, grid):
    sheet, dice = open_table(user.pk, grid.id), random.Random(1)
    for text in ["{C}", "NOT({C})", "NOT({FC})", *(condition(dice) for _ in range(200))]:
        parsed = formulas.parse(sheet, text)
        filters.translate(parsed.tree, {each.number: each for each in sheet.fields}, local())
        assert list(reading.matching_ids(sheet, Query(filter=text))) == finding.sift(
            sheet, parsed
        ), text


def test_any_formula_can_filter(grid):
    expected = [r["id"] for r in grid.records() if len(r["fields"]["T"] or "") == 2]
    assert grid.ids(filter="LEN({T}) = 2") == expected != []


def test_a_slow_filter_leaves_the_server_for_a_child(user, grid, monkeypatch):
    sheet = open_table(user.pk, grid.id)
    parsed = formulas.parse(sheet, "LEN({T}) = 2")
    monkeypatch.setattr(finding, "INLINE_SECONDS", -1)
    sent = []

    def in_child(work, order):
        sent.append(order.table_id)
        return work(order)

    monkeypatch.setattr(finding, "heavy_blocking", in_child)
    assert finding.kept_by(sheet, parsed) == finding.sift(sheet, parsed) != []
    assert sent == [grid.id]


@pytest.mark.parametrize("name", ["T", "N", "C", "M", "FT", "FN"])
def test_sorting_ignores_case_loses_no_digit_and_puts_empty_cells_last(grid, name):
    key = {"T": str.lower, "N": lambda value: Decimal(str(value))}.get(name[-1], str)
    cells = {record["id"]: record["fields"][name] for record in grid.records()}
    empty = [record for record, value in cells.items() if value in (None, "")]
    filled = [record for record in cells if record not in empty]
    for sign in ("", "-"):
        expected = sorted(filled, key=lambda record: key(cells[record]), reverse=bool(sign))
        assert grid.ids(sort=sign + name) == expected + empty


def test_totals_are_exact(grid):
    for name, query in [("N", ""), ("N", "{N}<0"), ("N", "{N}>0"), ("FN", "")]:
        cells = [record["fields"][name] for record in grid.records(filter=query)]
        numbers = [Decimal(str(cell)) for cell in cells if cell is not None]
        with localcontext(prec=100):
            expected = [sum(numbers), min(numbers), max(numbers), len(set(numbers)), len(cells)]
        found = grid.totals(name, "sum", "min", "max", "distinct", "count", filter=query)
        assert [Decimal(str(each)) for each in found] == expected
    assert grid.totals("N", "sum", "average", "max", filter="FALSE") == [0, None, None]
    assert grid.totals("S", "min", "max") == ["-PT2H", "PT100H"]
    assert grid.totals("M", "max") == ["2024-03-05T12:00:00.250000"]
    assert grid.totals("C", "sum", "max") == [grid.column("C").count(True), True]
    response = grid.send("POST", "/summary", measures=[{"field": "T", "function": "sum"}])
    assert refusal(response) == (400, "invalid_request")


@pytest.mark.parametrize("name", ["T", "N", "C", "D", "FN"])
def test_groups_come_in_the_order_of_the_sorted_records(grid, name):
    def folded(value):
        return value.lower() if isinstance(value, str) else value

    groups = grid.post("/summary", group=[name])["groups"]
    spelled = [folded(group["key"][0]) for group in groups for _ in range(group["count"])]
    assert spelled == [folded(record["fields"][name]) for record in grid.records(sort=name)]
    assert len(groups) == len(set(spelled))


def test_a_summary_buckets_dates_and_counts_what_it_leaves_out(user):
    rows = [["2024-03-05", 2], ["2024-03-20", 0], ["2024-04-01", 4], [None, 8]]
    fields = field("D", "date"), field("N", "number"), field("F", "formula", "1/{N}")
    asked = {"group": ["D"], "bucket": "month", "measures": [{"field": "F", "function": "average"}]}
    assert Grid.create(user, *fields, rows=rows).post("/summary", limit=2, **asked) == {
        "groups": [
            {"key": ["2024-03"], "count": 2, "values": [0.5], "skipped": [1]},
            {"key": ["2024-04"], "count": 1, "values": [0.25], "skipped": [0]},
        ],
        "truncated": True,
    }


def test_search_looks_in_every_field_and_has_no_wildcards(user):
    rows = [
        ["Émile", 1],
        ["50%", 2],
        ["x", 150],
        ["İzmir"],
        ["华东 A!\\", "12345678901234567890.5"],
    ]
    grid = Grid.create(user, "T", field("N", "number"), rows=rows)
    found = {"éM": [1], "MILE": [1], "%": [2], "50": [2, 3], "_": [], "İzmir": [4]}
    found |= {"东 a!\\": [5], "67890.5": [5]}
    assert {words: grid.ids(search=words) for words in found} == found


def test_a_view_outlasts_the_renaming_and_deletion_of_its_fields(user):
    rows = [["b", 1], ["a", 2], ["b", 3], ["a", 0]]
    grid = Grid.create(user, "T", field("N", "number"), rows=rows)
    layout = {"group": ["T"], "sort": [{"field": "N", "descending": True}], "chart": {"x": "T"}}
    view = grid.post("/views", name="Mine", filter="{N}>0", totals={"N": "sum"}, **layout)
    grid.alter("N", name="Count")
    assert grid.ids(view=view["id"]) == [2, 3, 1]
    assert grid.totals("Count", "count", view=view["id"], filter='{T}="b"') == [2]
    renamed = ok(grid.send("PATCH", f"/views/{view['id']}", name="Ours"))
    assert renamed == view | {"name": "Ours", "filter": "{Count}>0"}
    ok(grid.send("DELETE", grid.path("T")))
    assert grid.ids(view=view["id"]) == [3, 2, 1]
    assert grid.get("/views")["results"] == [renamed | {"group": [], "chart": None}]
    ok(grid.send("DELETE", f"/views/{view['id']}"))
    assert grid.get("/views")["results"] == []
