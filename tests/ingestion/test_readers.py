import contextlib
import io
import json
import random
import zipfile

import pytest

from bitable.ingestion import limits
from chat.errors import Refusal
from tests.ingestion.support import parsed, sheets, table, workbook

PEOPLE = {"Name": ["Li", "Wu, Jr"], "Age": ["30", "41"]}
CHINESE = "姓名,部门,备注\n张伟,研发部,试用期三个月\n王芳,市场部,负责华东地区\n"


def refused(content, **options):
    with pytest.raises(Refusal) as caught:
        sheets(content, **options)
    return caught.value.code, caught.value.message


@pytest.mark.parametrize(
    "text",
    [
        'Name,Age\r\nLi,30\r\n"Wu, Jr",41',
        'Name, Age\rLi, 30\r"Wu, Jr", 41\r',
        "Name;Age;;\nLi;30;;\n;;;\nWu, Jr;41;;\n",
        "Name\tAge\nLi\t30\nWu, Jr\t41\n",
        "sep=:\nName:Age\nLi:30\nWu, Jr:41\n",
        "```csv\nName|Age\nLi|30\nWu, Jr|41\n```\n",
        '[{"Name": "Li", "Age": 30}, {"Age": 41.0, "Name": "Wu, Jr"}]',
        '// people\n{"Name": "Li", "Age": 30}\n\n{"Name": "Wu, Jr", "Age": "41"}\n',
        '[["Name", "Age"], ["Li", 30], ["Wu, Jr", 41]]',
        '{"n": 2, "data": {"all": [{"Name": "Li", "Age": 30}, {"Name": "Wu, Jr", "Age": 41}]}}',
        '{"Name": ["Li", "Wu, Jr"], "Age": [30, 41]}',
        '{"Name": {"0": "Li", "1": "Wu, Jr"}, "Age": {"0": 30, "1": 41}}',
        '{"columns": ["Name", "Age"], "index": [0, 1], "data": [["Li", 30], ["Wu, Jr", 41]]}',
    ],
)
def test_the_same_table_in_every_dress(text):
    assert table(text) == PEOPLE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk"])
def test_text_is_decoded(encoding):
    assert table(CHINESE.encode(encoding))["姓名"] == ["张伟", "王芳"]


def test_the_encoding_option_settles_it_and_a_wrong_one_is_refused():
    assert table("a\né".encode("cp850"), encoding="cp850") == {"a": ["é"]}
    assert "encoding" in refused(CHINESE.encode("gbk"), encoding="utf-8")[1]


def test_a_lone_column_is_not_split():
    assert table("Price\n1,5\n20,25\n") == {"Price": ["1.5", "20.25"]}
    assert table("Note\na; b\nc\nd\n") == {"Note": ["a; b", "c", "d"]}


def test_a_spreadsheet_s_marks_for_text_come_off():
    assert table('a,b\n="12",\'-5\n="13",\'tis\n') == {"a": ["12", "13"], "b": ["-5", "'tis"]}


def test_stray_quotes_never_swallow_rows():
    assert "line 3" in refused('a,b\n1,2\n"3,4\n5,6\n')[1]
    found = parsed('a\tb\n"Big" deal\t1\n"open\t2\n')
    assert found.columns[0].values == ['"Big" deal', '"open'] and found.notes


def test_a_row_with_too_many_cells_keeps_them_and_is_pointed_out():
    found = parsed("Name,Age\nLi,30\nWu, Jr,41\nAna,7\n")
    assert found.columns[2].values == [None, 41, None] and "Row 3" in found.notes[0]


def test_json_keeps_every_digit_and_flattens_objects():
    text = '[{"id": 202403050000000001, "a": {"b": 0.10000000000000000001}, "c": ["x", "y"]},'
    assert table(text + '{"id": 2, "a": null, "c": [{"d": 1.50}]}]') == {
        "id": ["202403050000000001", "2"],
        "a.b": ["0.10000000000000000001", None],
        "c": ["x, y", '[{"d": 1.50}]'],
    }


def test_a_key_that_cannot_be_stored_is_mended_in_names_and_notes():
    found = parsed(r'{"a\u0000": [{"x": 1}], "b\ud800": 2}')
    assert found.name == "a\ufffd" and found.notes[0].endswith("b\ufffd.")


def test_each_sheet_is_read_or_the_one_that_is_named():
    book = workbook(One=[["a"], [1]], Two=[[], [None, "b"], [None, 2]])
    assert [(each.name, each.header_row) for each in sheets(book)] == [("One", 0), ("Two", 1)]
    assert table(book, sheet="Two") == {"b": ["2"]}
    assert "One, Two" in refused(book, sheet="Three")[1]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "no spreadsheet"),
        (workbook(Sheet=[["a"]])[:900], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        ("<html><table><tr><td>1</td></tr></table>", "web page"),
        ('[{"a": 1},\n{"a": 2,}]', "line 2"),
        ('[{"a": 1, "a": 2}]', "twice"),
        ("[" * 100_000, "deeply"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_what_is_no_table_is_refused_with_its_cause(content, words):
    code, message = refused(content)
    assert code == "unreadable_file" and words in message


def test_limits_are_kept(monkeypatch):
    monkeypatch.setattr("bitable.ingestion.readers.workbook.MAX_UNPACKED", 10**6)
    monkeypatch.setattr(limits, "MAX_ROWS", 1000)
    monkeypatch.setattr(limits, "MAX_CELLS", 10_000)
    bomb = io.BytesIO(workbook(Sheet=[["a"]]))
    with zipfile.ZipFile(bomb, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 10**6)
    for content, words in [
        (bomb.getvalue(), "Unpacked"),
        ("a\n" * (limits.MAX_ROWS + 1), "rows"),
        (",".join("a" * 501), "columns"),
        (",".join("a" * 500) + "\nb" * 60, "cells"),
        (json.dumps([{f"k{number}": 1} for number in range(501)]), "columns"),
    ]:
        code, message = refused(
            content, encoding="utf-8", delimiter="," * (words == "cells") or None
        )
        assert code == "too_large" and words in message


def test_damaged_files_are_read_or_refused():
    chance = random.Random(5)
    book = zipfile.ZipFile(io.BytesIO(workbook(Sheet=[["a", "b"], [(1, "0%"), "x"], ["#N/A", 2]])))

    def damage(data):
        start = chance.randrange(len(data))
        return data[:start] + chance.choice([b"", b'"', b"-", b"9", b"<", b"]"]) + data[start + 1 :]

    for _ in range(80):
        file, victim = io.BytesIO(), chance.choice(book.namelist())
        with zipfile.ZipFile(file, "w") as archive:
            for name in book.namelist():
                archive.writestr(
                    name, damage(book.read(name)) if name == victim else book.read(name)
                )
        for content in (
            file.getvalue(),
            damage(b'{"x": [{"a": 1e5, "b": {"c": [1]}}, {"a": "03/04/2024"}]}'),
            damage(b'a;b\n"1,5";03/04/24 10:30\nTotal;1e99\n'),
        ):
            with contextlib.suppress(Refusal):
                sheets(content, encoding="utf-8")


ORDERS = [
    ["Orders"],
    ["No", "Region", "Year", "Item", "Shipping"],
    [1001, "华东", 2023, "Pen", 12],
    ["", "", "", "Ink", ""],
    [1002, "", 2024, "Cap", 7],
    [1003, "", "", "Nib", 5],
]


def test_a_merged_label_fills_its_rows_and_a_merged_amount_counts_once():
    book = workbook(["A1:E1", "A3:A4", "B3:B5", "C3:C4", "C5:C6", "E3:E4"], Sheet1=ORDERS)
    assert table(book) == {
        "No": ["1001", "1001", "1002", "1003"],
        "Region": ["华东", "华东", "华东", None],
        "Year": ["2023", "2023", "2024", "2024"],
        "Item": ["Pen", "Ink", "Cap", "Nib"],
        "Shipping": ["12", None, "7", "5"],
    }
    number, year, shipping = parsed(book).notes
    assert "“No”" in number and "repeated" in year and "first row only" in shipping
    assert table(book, types={"Shipping": "text"})["Shipping"] == ["12", "12", "7", "5"]
    budgets = workbook(["B2:B3"], Sheet1=[["Team", "Budget"], ["a", 2000], ["b"], ["c", 350]])
    assert table(budgets)["Budget"] == ["2000", None, "350"]


def test_cells_are_merged_in_ods_too():
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def cell(text, rows=1):
        marks = f'office:value-type="string" table:number-rows-spanned="{rows}"'
        return f"<table:table-cell {marks}><text:p>{text}</text:p></table:table-cell>"

    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = [
        '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>',
        row(gap, cell("Region"), cell("Item")),
        row(gap, cell("North", 2), cell("Pen")),
        row(gap, "<table:covered-table-cell/>", cell("Ink")),
    ]
    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
        for each in ("office", "table", "text")
    )
    sheet = f'<table:table table:name="A">{"".join(rows)}</table:table>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f"<office:spreadsheet {spaces}>{sheet}</office:spreadsheet>")
    assert table(file.getvalue()) == {"Region": ["North", "North"], "Item": ["Pen", "Ink"]}
