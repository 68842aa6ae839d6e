"""Drafted formulas, and parts of an answer that are kept as tables."""

from tests.api.caller import Run, refusal, sent
from tests.support.board import CFO, CHAIRING, votes
from tests.tables.agents import sales
from tests.tables.support import Grid, ok

MARKDOWN = """Here you are:

| Item | **Price** | Code | Due | Seen | Note |
|:--|--:|---|---|---|---|
| **Pen** \\| ink | $1,200.50 | 007 | 03/04/2024 | #N/A | [shop](https://example.com/a)<br>`x*y` |
| Pad | $3 | 010 | 05/06/2024 | 4 |

| Another |
|---|
"""


def draft(grid, sentence):
    return Run(
        grid.caller, grid.post("/formula-draft", sentence=sentence)["run_id"], None
    ).settled()


def keep(caller, what, **body):
    return caller.request("POST", f"/api/tables/from-{what}", json=body)


def test_a_drafted_formula_is_asked_for_again_until_it_is_valid(api, model):
    model.rules(
        {"says": ["=ROUND({Amount} * 2", "Use this:\n```excel\n=ROUND({amount} * 2, 0)\n```"]}
    )
    assert draft(sales(api), "Twice the amount")["result"] == {"formula": "ROUND({Amount} * 2, 0)"}
    first, second = model.requests()
    assert "- Amount (number)" in sent(first, "user")[0] and "tools" not in first
    assert "At character 20" in sent(second, "user")[-1]


def test_a_formula_that_stays_invalid_fails_with_the_reason(api, model):
    model.rules({"say": "{Price} * 2"})
    error = draft(sales(api), "Twice the price")["error"]
    assert error["code"] == "no_formula" and "Price" in error["message"]
    assert len(model.requests()) == 3


def test_a_markdown_table_becomes_a_typed_table_that_loses_nothing(user):
    run_id = user.ended_run()
    grid = Grid(user, ok(keep(user, "markdown", markdown=MARKDOWN, run_id=run_id))["id"])
    assert [list(record["fields"].values()) for record in grid.records()] == [
        ["Pen | ink", 1200.5, "007", "03/04/2024", "#N/A", "shop (https://example.com/a)\nx*y"],
        ["Pad", 3, "010", "05/06/2024", "4", None],
    ]
    assert grid.field("Price")["type"] == "currency"
    assert grid.records()[0]["written"]["Item"] == run_id


def test_rows_can_stand_in_for_the_markdown(user):
    made = ok(keep(user, "markdown", name="Mine", rows=[["A", "a", ""], ["1"], ["2", "x", "y"]]))
    assert (made["name"], made["record_count"], len(made["fields"])) == ("Mine", 2, 3)
    assert ok(keep(user, "markdown", rows=[["Only names"]]))["record_count"] == 0


def test_what_cannot_be_kept_is_refused(user, colleague):
    assert refusal(keep(user, "markdown", markdown="a | b")) == (400, "invalid_request")
    assert refusal(keep(user, "markdown", rows=[["a"]] * 20_002)) == (400, "table_limit")
    assert refusal(keep(user, "board", run_id=user.ended_run())) == (400, "invalid_request")
    for what in ("markdown", "board"):
        theirs = keep(user, what, markdown=MARKDOWN, run_id=colleague.ended_run())
        assert refusal(theirs) == (404, "not_found")
    assert ok(user.request("GET", "/api/tables"))["results"] == []


def test_a_boards_next_actions_become_a_table(api, model):
    model.rules(*CHAIRING, votes(CFO, "B"))
    run = api.ask("@board Expand?", options={"experts": ["cfo"], "rounds": 1})
    made = ok(keep(api, "board", run_id=run.id))
    assert [each["name"] for each in made["fields"]] == ["Next action", "Assignee", "Due", "Done"]
    assert Grid(api, made["id"]).column("Next action") == ["Hire."]
    assert made["name"] == "Next actions: Wait a year"
    assert ok(keep(api, "board", run_id=run.id))["id"] == made["id"]
