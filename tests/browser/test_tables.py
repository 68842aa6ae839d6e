"""Tables in the portal. Each test is one long journey, since opening a browser costs the most."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.portal import PHONE, Portal
from tests.browser.sheet import WIDE, Sheet
from tests.browser.test_access import axe  # noqa: F401
from tests.support import board
from tests.support.processes import call, script, until
from tests.tables.agents import answering
from tests.tables.support import Grid, field

MARKUP = '<img src="x" onerror="alert(1)">'
LONG_NUMBER = "123456789012345678.90123"
REPORT = (
    "Expenses for March\n\nDay,Code,Amount\n03/04/2024,0071,1.5\n05/06/2024,0900,2\nTotal,,3.5\n"
)
ADD_SOURCE = """
from django.contrib.auth import get_user_model
from bitable.ingestion.models import Source
user = get_user_model().objects.get(username="grace")
Source.objects.create(name="depot", url={url!r}).users.add(user)
"""


@pytest.fixture
def api(server):
    with server.client("grace") as api:
        yield api
        for table in api.get("/api/tables").json()["results"]:
            api.delete(f"/api/tables/{table['id']}")


@pytest.fixture
def sheet(new_page, server, api):
    return Sheet(new_page(server, "grace", **WIDE))


def test_every_type_is_edited_by_keyboard_and_ranges_go_to_and_from_excel(sheet, api):
    teams = Grid.create(api, "Team", rows=[["Audit"], ["Legal"]])
    plain = ["number", "currency", "percent", "checkbox", "date", "datetime", "duration", "url"]
    table = Grid.create(
        api,
        "text",
        *(field(each, each) for each in plain),
        field("size", "single_select", choices=["Small", "Large"]),
        field("tags", "multi_select", choices=["red", "blue"]),
        field("team", "link", table=teams.id),
        field("share", "formula", "{currency} / {percent}"),
    )
    sheet.open(table).grid.focus()
    sheet.type(f"{MARKUP}\t{LONG_NUMBER}\t$1,200.5\t12.5\t \t2024-03-05\t2024-03-05 14:30\t")
    sheet.type("26:15:00\texample.com/a\tla\n\tbl\ngreen\n")
    expect(sheet.page.get_by_role("option", selected=True)).to_have_text(["blue", "green"])
    sheet.type("\tleg")
    expect(sheet.page.get_by_role("option")).to_have_text(["Legal"])
    sheet.press("Enter", "Tab")
    expect(sheet.active).to_have_text("9604")
    sheet.saved()
    until(lambda: all(table.column("team")))
    assert [list(record["fields"].values()) for record in table.records()] == [
        [
            *(MARKUP, LONG_NUMBER, 1200.5, 0.125, True, "2024-03-05", "2024-03-05T14:30:00"),
            *("PT26H15M", "example.com/a", "Large", ["blue", "green"]),
            *([{"id": 2, "title": "Legal"}], 9604),
        ]
    ]
    expect(sheet.cell(0, 0)).to_have_text(MARKUP)
    expect(sheet.cell(0, 1)).to_have_text(LONG_NUMBER)
    expect(sheet.cell(0, 8).get_by_role("link")).to_have_attribute("href", "https://example.com/a")
    expect(sheet.grid).to_have_attribute("aria-activedescendant", sheet.active.get_attribute("id"))

    # The Enter that confirms an IME's candidate saves nothing, and Escape discards.
    sheet.press("Home", "F2", "x")
    sheet.control("text").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(sheet.control("text")).to_have_value(f"{MARKUP}x")
    sheet.press("Escape", "Shift+End")
    copied = sheet.copy()
    sheet.press("ArrowDown")
    # The second paste goes over a record of which the page has not yet heard.
    with sheet.answer_held_back(lambda: sheet.paste(copied)):
        first, second = table.records()
        assert first["fields"] == second["fields"] and first["fields"]["text"] == MARKUP
        sheet.press("Home")
        sheet.paste('"two\nlines"\t1,234.5\t3\t0%\tno\t25/03/2024\r\n0071\t\t\t\t\t04/03/2024\r\n')
    sheet.shows(12, ["9604", "#DIV/0!", "#DIV/0!"])
    sheet.saved()
    assert table.column("text")[1:] == ["two\nlines", "0071"]
    assert table.column("date")[1:] == ["2024-03-25", "2024-03-04"]

    sheet.press("Control+a", "Delete")
    sheet.shows(1, ["", "", ""])
    sheet.press("Control+z")
    sheet.shows(1, [LONG_NUMBER, "1234.5", ""])
    sheet.press("Control+z")  # the paste, with the record that it added
    sheet.shows(1, [LONG_NUMBER, LONG_NUMBER])
    sheet.saved()
    sheet.press("Control+End", "Control+Delete")
    sheet.shows(1, [LONG_NUMBER])
    expect(sheet.strips).to_contain_text("Moved to the trash: 1 record")
    sheet.press("Control+z")
    sheet.shows(1, [LONG_NUMBER, LONG_NUMBER])


def test_two_people_share_a_table_and_nothing_typed_is_lost_or_overwritten(sheet, api, server):
    table = Grid.create(api, "Item", field("Qty", "number"), rows=[["Pen", 1], ["Ink", 2]])
    with server.client() as colleague:
        theirs = table.seen_by(colleague)
        sheet.open(table).button("Share").click()
        sheet.control("Username").fill("nobody")
        sheet.press("Enter")
        expect(sheet.dialog.get_by_role("alert")).to_contain_text("no user")
        sheet.control("Username").fill("ada")
        sheet.press("Enter")
        sheet.control("What ada can do").select_option("editor")
        until(lambda: theirs.get()["role"] == "editor")
        sheet.press("Escape")

        # An edit of another cell of the record shows at once, and is no conflict.
        sheet.cell(0, 0).click()
        sheet.type("Pencil")
        theirs.update(1, Qty=5)
        expect(sheet.cell(0, 1)).to_have_text("5")
        sheet.press("Enter")
        until(lambda: table.column("Item") == ["Pencil", "Ink"])

        sheet.type("Mine")
        theirs.update(2, Item="Theirs")
        sheet.type("\tmany\n")
        expect(sheet.unsaved.get_by_role("alert")).to_contain_text(["“Theirs”", "not a number"])
        assert table.column("Item") == ["Pencil", "Theirs"]
        sheet.cell(0, 1).click()
        sheet.type("77")
        sheet.page.reload()
        sheet.button("Use mine").click()
        sheet.control("Your value for Qty").first.fill("3")
        sheet.button("Save again").first.click()
        expect(sheet.control("Your value for Qty")).to_have_value("77")
        sheet.button("Discard").click()
        until(lambda: (table.column("Item"), table.column("Qty")) == (["Pencil", "Mine"], [5, 3]))
        sheet.saved()

        # An undo leaves a new record on which somebody else has worked.
        sheet.cell(2, 0).click()
        with sheet.pages_held_back():  # it is a record, and one line, before any page has it
            sheet.type("Glue\n")
            sheet.saved()
            sheet.shows(0, ["Pencil", "Mine", "Glue"])
        theirs.update(3, Qty=9)
        sheet.press("Control+z")
        until(lambda: table.column("Item") == ["Pencil", "Mine", None])
        theirs.delete(3)

        # The cursor stays with its record when an edit moves that.
        sheet.choose(sheet.cell(-1, 0), "Sort ascending")
        sheet.shows(0, ["Mine", "Pencil"])
        sheet.cell(0, 1).click()
        theirs.update(1, Item="Chalk")
        sheet.shows(0, ["Chalk", "Mine"])
        expect(sheet.active).to_have_text("3")

        lent = Grid.create(colleague, "Secret", rows=[["kept"]])
        share = lent.post("/shares", username="grace", role="viewer")
        sheet.open(lent).cell(0, 0).click()
        sheet.press("x", "Enter", "Delete")
        expect(sheet.page.locator(".cell-editor, [data-state]")).to_have_count(0)
        expect(sheet.button("New field")).to_have_count(0)
        lent.send("DELETE", f"/shares/{share['user_id']}")
        expect(sheet.page.get_by_text("not shared with you")).to_be_visible()
        lent.send("DELETE")


def test_files_and_sources_come_in_and_go_out(sheet, api, server, tmp_path):
    sheet.open().drop("March.csv", REPORT)
    expect(sheet.dialog.get_by_role("button", name="Import 2 records")).to_be_disabled()
    sheet.dialog.get_by_role("button", name="Day first").click()
    expect(sheet.control("Type of Day")).to_have_value("date")
    expect(sheet.dialog.get_by_role("checkbox")).to_have_count(2)
    sheet.control("Type of Amount").select_option("currency")
    sheet.submit("Import 2 records")
    sheet.shows(0, ["2024-04-03", "2024-06-05"])
    sheet.shows(1, ["0071", "0900"])
    sheet.shows(2, ["1.50", "2.00"])

    sheet.drop("more.csv", "Code,Amount\n0005,7\n")
    sheet.submit("Import 1 record")
    sheet.shows(1, ["0071", "0900", "0005"])
    sheet.control("Search this table").fill("0005")
    sheet.shows(1, ["0005"])
    sheet.button("Export").click()
    with sheet.page.expect_download() as download:
        sheet.button("CSV").click()
    assert download.value.path().read_text("utf-8-sig").split() == ["Day,Code,Amount", ",0005,7"]

    sheet.page.get_by_role("main").get_by_role("link", name="Tables").click()
    sheet.drop("Stock.csv", "Item,Qty\nPen,1\nInk,2\nTotal,3\n")
    sheet.submit("Import 2 records")
    sheet.button("Review").click()
    sheet.dialog.get_by_role("checkbox", name="Row 4: total").check()
    sheet.submit("Bring in")
    sheet.shows(0, ["Pen", "Ink", "Total"])
    sheet.button("Table options").click()
    sheet.button("Delete table").click()
    sheet.submit("Delete")
    sheet.button("Import a file").wait_for()
    sheet.button("Trash").click()
    sheet.button("Restore").first.click()
    expect(sheet.page.locator(".table-list strong")).to_have_text(["Stock", "March"])
    sheet.button("Close").click()

    with closing(sqlite3.connect(tmp_path / "depot.db", isolation_level=None)) as depot:
        depot.executescript("CREATE TABLE bins (id, size); INSERT INTO bins VALUES (1, 10)")
        server.python(ADD_SOURCE.format(url=f"sqlite:///{tmp_path}/depot.db"))
        sheet.button("From a database").click()
        sheet.control("Source").select_option("depot")
        sheet.control("Table").select_option("bins")
        sheet.control("Key, to refresh by").select_option("id")
        sheet.submit("Import 1 record")
        sheet.shows(1, ["10"])
        depot.executescript("UPDATE bins SET size = 11; INSERT INTO bins VALUES (2, 20)")
    sheet.button("Table options").click()
    sheet.button("Refresh from its source").click()
    sheet.submit("Refresh")
    sheet.shows(1, ["11", "20"])
    expect(sheet.strips).to_contain_text("1 added, 1 changed")


def test_a_long_table_is_drawn_and_fetched_only_where_it_is_in_sight(sheet, api):
    count = 250_000  # more lines than a box can be tall, so that it scrolls in proportion
    numbers = "N\n" + "\n".join(map(str, range(1, count + 1)))
    started = api.post("/api/tables/import", files={"file": ("long.csv", numbers)}).json()
    run = api.get(f"/api/runs/{started['run_id']}?wait=60").json()
    sheet.open(Grid(api, run["result"]["tables"][0]["id"])).grid.focus()
    expect(sheet.active).to_have_text("1")
    with sheet.pages_held_back():
        sheet.press("Control+End")
        sheet.type("-1")
        expect(sheet.control("N")).to_have_value("-1")
        sheet.press("Tab")
    expect(sheet.active).to_have_text("-1")
    expect(sheet.active).to_be_in_viewport(ratio=1)
    sheet.press("PageUp", "PageUp")
    expect(sheet.active).to_be_in_viewport(ratio=1)
    sheet.grid.evaluate("(grid) => grid.scrollTo(0, (grid.scrollHeight - grid.clientHeight) / 2)")
    expect(sheet.cell(count // 2, 0)).to_have_text(str(count // 2 + 1))
    until(lambda: sheet.page.get_by_role("row").count() < 50)

    sheet.cell(count // 2, 0).click()
    sheet.press(*["Shift+PageDown"] * 15)
    copied = list(map(int, sheet.copy().split()))
    assert len(copied) > 200 and copied == list(range(count // 2 + 1, copied[-1] + 1))


def test_fields_formulas_and_views(sheet, api, model):
    rows = [["Oslo", 2, "3"], ["Lima", 5, "n/a"], ["Oslo", 0.1, "2"]]
    table = Grid.create(api, "City", field("Price", "number"), "Qty", rows=rows)
    sheet.open(table).choose(sheet.cell(-1, 2), "Edit field")
    sheet.control("Type").select_option("number")
    expect(sheet.dialog.get_by_role("status")).to_contain_text("1 of 3 values will not convert")
    expect(sheet.dialog.get_by_role("listitem")).to_have_text(["n/a"])
    sheet.submit("Save")
    sheet.shows(2, ["3", "", "2"])
    sheet.button("Undo").click()
    sheet.shows(2, ["3", "n/a", "2"])

    sheet.button("New field").click()
    sheet.control("Name").fill("Double")
    sheet.control("Type").select_option("formula")
    formula, results = sheet.control("Formula"), sheet.dialog.locator("td:last-child")
    formula.press_sequentially("rou")
    expect(sheet.dialog.get_by_role("listbox")).to_contain_text("ROUND(")
    sheet.type("\n{pr\t * 2, 1)")
    expect(formula).to_have_value("ROUND({Price} * 2, 1)")
    expect(results).to_have_text(["4", "10", "0.2"])
    formula.fill('"😀" & {Cost} & 1')
    expect(sheet.dialog.locator("mark")).to_have_text("{Cost}")
    sheet.button("Close").click()
    sheet.button("New field").click()
    expect(formula).to_have_value('"😀" & {Cost} & 1')
    model.rules({"say": "{Price} * 2"})
    sheet.control("Describe the formula").fill("twice the price")
    sheet.press("Enter")
    expect(formula).to_have_value("{Price} * 2")
    sheet.submit("Add field")
    sheet.shows(3, ["4", "10", "0.2"])

    sheet.button("Filter").click()
    sheet.control("Field").select_option(label="Double")
    sheet.control("Condition").select_option(label="<")
    sheet.control("Value").fill("50")
    sheet.press("Escape")
    sheet.choose(sheet.cell(-1, 0), "Group by this")
    sheet.choose(sheet.cell(-1, 1), "Sort ascending")
    sheet.choose(sheet.total(1), "Sum")
    sheet.button("Save as a view").click()
    sheet.control("Name").fill("Cheap")
    sheet.submit("Save view")
    table.alter("Double", name="Twice")
    table.insert({"City": "Rome", "Price": 30})
    sheet.page.reload()
    sheet.shows(1, ["Sum 5", "5", "Sum 2.1", "0.1", "2"])
    expect(sheet.total(1)).to_have_text("Sum 7.1")
    sheet.button("New record").click()
    sheet.control("City").fill("Lima")
    sheet.control("Price").fill("1")
    sheet.submit("Add record")
    sheet.shows(1, ["Sum 6", "1", "5", "Sum 2.1", "0.1", "2"])
    sheet.cell(3, 0).click()
    sheet.shows(1, ["Sum 6", "1", "5", "Sum 2.1"])
    sheet.button("Filter (in use)").click()
    expect(sheet.control("Value")).to_have_value("50")
    sheet.press("Escape")

    sheet.button("New view").click()
    sheet.page.locator(".menu").get_by_role("button", name="Chart").click()
    sheet.submit("Save view")
    sheet.control("Show").select_option(label="Price")
    expect(sheet.page.locator(".plot rect")).to_have_text(["Lima: 6", "Oslo: 2.1"])
    table.update(1, Price=4)
    sheet.control("Chart").select_option("pie")
    expect(sheet.page.locator(".pie circle")).to_have_text(["Lima: 6", "Oslo: 4.1"])


def test_an_agent_fills_a_field_after_a_trial_and_its_run_is_undone(sheet, api, model):
    table = Grid.create(api, "City", rows=[[f"Town {n}"] for n in range(1, 8)])
    model.rules(
        {"match": "Town 2", "say": "No idea."},
        answering("toolcall", {"Country": "There"}, "Town 7", quirks=["stall"]),
        answering("toolcall", {"Country": "There"}),
    )
    sheet.open(table).button("Fill with an agent").click()
    sheet.control("Instruction").fill("Name the country.")
    sheet.button("A new field").click()
    sheet.control("Name").fill("Country")
    sheet.button("Add field").click()
    sheet.button("Try on five records").click()
    expect(sheet.dialog.get_by_role("cell", name="There")).to_have_count(4)
    expect(sheet.dialog.get_by_role("status")).to_contain_text("7 records would take about")
    assert table.column("Country") == [None] * 7

    sheet.submit("Fill 7 records")
    expect(sheet.strips).to_contain_text("6 of 7")
    sheet.page.reload()
    sheet.button("Stop").click()
    expect(sheet.strips).to_contain_text("in 5 of 7 records. 1 failed")
    sheet.shows(1, ["There", "", *["There"] * 4, ""])
    sheet.cell(1, 1).click()
    expect(sheet.control("The active cell")).to_contain_text("Not filled")

    sheet.press("ArrowDown")
    sheet.type("Peru\n")
    until(lambda: table.column("Country")[2] == "Peru")
    sheet.button("Written by an agent").click()
    expect(sheet.dialog.get_by_role("definition")).to_contain_text(["There", "scripted", "City"])
    sheet.submit("Undo this run")
    sheet.shows(1, ["", "", "Peru", "", "", "", ""])


def test_a_chat_leads_to_tables_and_loads_their_code_only_then(new_portal, api, model):
    portal = new_portal()
    page, sheet = portal.page, Sheet(portal.page)
    loaded = page.evaluate("performance.getEntriesByType('resource').map(({name}) => name)")
    assert [url.rpartition("/")[2] for url in loaded if "tables" in url] == ["entry.js"]

    table = Grid.create(api, "Item", name="Stock")
    insert = call("insert_records", table="Stock", records=[{"Item": "Pen"}])
    portal.ask(script(steps=[[insert]], say="| Fruit | Kg |\n|-|-|\n| Fig | 2.5 |"))
    expect(portal.replies.get_by_role("link", name="Stock")).to_be_visible()
    assert table.column("Item") == ["Pen"]
    portal.button("Undo these changes").click()
    expect(portal.replies).to_contain_text("1 change was undone")
    assert table.column("Item") == []

    portal.button("Save as a table").click()
    portal.answers.get_by_role("link").click()
    sheet.shows(1, ["2.5"])
    page.go_back()
    expect(portal.replies).to_have_count(1)

    model.rules(*board.CHAIRING, board.votes(board.CFO, "A"), board.votes(board.LEGAL, "A"))
    run = portal.prepare(
        "Expand?", mode="board", options={"experts": ["cfo", "legal"], "rounds": 1}
    )
    Portal(page, api).open(f"/c/{run['conversation_id']}").button("Save as a table").click()
    page.locator(".conclusion .table-links").get_by_role("link").click()
    expect(sheet.cell(0, 0)).to_have_text("Hire.")


def test_tables_fit_a_phone_and_axe_finds_nothing_serious(new_page, server, api, axe):  # noqa: F811
    fields = [field("Size", "single_select", choices=["S"]), field("Bad", "formula", "1/0")]
    table = Grid.create(api, "Item", *fields, "Notes", rows=[["Pen", "S"]], name="Stock " * 20)
    sheet = Sheet(new_page(server, "grace", **PHONE)).open()
    page = sheet.page
    page.evaluate(axe)

    def audit(*schemes):
        until(lambda: page.locator("html").evaluate("(page) => page.scrollWidth") <= 375)
        for scheme in schemes:
            page.emulate_media(color_scheme=scheme)
            found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
            serious = [it for it in found["violations"] if it["impact"] in ("serious", "critical")]
            assert not [(scheme, it["id"], node["html"]) for it in serious for node in it["nodes"]]

    expect(page.get_by_role("link", name="Stock")).to_be_visible()
    audit("light")
    page.get_by_role("link", name="Stock").tap()
    expect(sheet.cell(0, 1)).to_have_text("S")
    sheet.cell(0, 1).tap()
    sheet.cell(0, 1).tap()
    expect(page.get_by_role("option")).to_be_in_viewport(ratio=1)
    audit("dark", "light")
    page.get_by_role("option").tap()
    until(lambda: table.column("Size") == [None])

    sheet.press("ArrowUp", "Enter")
    expect(page.get_by_role("menuitem", name="Edit field")).to_be_focused()
    sheet.press("Enter")
    sheet.control("Type").select_option("formula")
    sheet.control("Formula").fill('IF({Item} = "a", 1, su')
    expect(sheet.dialog.get_by_role("alert")).to_be_attached()
    audit("dark", "light")
    sheet.button("Close").tap()
    expect(sheet.grid).to_be_focused()
