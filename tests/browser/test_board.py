"""A board meeting, from choosing its experts to printing its minutes."""

import json
import re

from playwright.sync_api import expect

from tests.browser.portal import was_told
from tests.support import board
from tests.support.board import CFO, CHAIRING, DATA, LEGAL, votes
from tests.support.processes import call

TRIO = {"experts": ["cfo", "legal", "data"], "rounds": 1}
MARKUP = "<img src=x onerror=alert(1)>"
QUESTIONS = {"match": board.CLARIFY, "say": json.dumps({"questions": ["Cash?", "Staff?"]})}


def meet(portal, topic="Expand?", **options):
    run = portal.prepare(f"@board {topic}", options={**TRIO, **options})
    portal.show(run)
    return run


def test_a_meeting_shows_speeches_votes_and_its_conclusion_and_comes_back(portal, model):
    page = portal.page
    model.rules(
        {"match": "You are the Sales", "quirks": ["billing"]},
        votes(CFO, "CB"),
        votes(LEGAL, "B", MARKUP),
        votes(DATA, "C", "There is no evidence."),
        *CHAIRING,
        {"match": [CFO, board.OPENING], "steps": [[call("calculate", expression="6*7")]]},
        {"tokens": 150},
    )
    portal.box.fill("@board Expand?")
    seated = ["CFO", "Legal Counsel", "Data Scientist", "Sales Leader"]
    portal.seat(*seated)
    portal.box.press("Enter")
    portal.ended()

    expect(page.locator(".round")).to_have_count(2)
    first, second = page.locator(".round").all()
    speeches = first.locator(".speech")
    expect(page.locator(".speech h4")).to_have_text(seated * 2)
    assert speeches.nth(0).bounding_box()["y"] == speeches.nth(1).bounding_box()["y"]
    expect(speeches.first.get_by_role("list", name="Sources")).to_have_text("6*7")
    expect(first.locator(".position")).to_contain_text(["C Never", MARKUP, "C Never"])
    expect(speeches.last).to_contain_text("Absent")
    expect(first.locator(".tally strong")).to_have_text(["0 votes", "1 vote", "2 votes"])
    expect(page.locator(".summary")).to_contain_text(["First summary.", "Later summary."])
    expect(first.get_by_text("Dissenting seat")).to_have_count(0)
    expect(second.get_by_text("Dissenting seat")).to_have_count(1)
    expect(second.locator(".speech").first).to_contain_text("Changed from C")

    conclusion = page.locator(".conclusion")
    expect(conclusion.locator(".recommendation")).to_have_text("Wait a year")
    expect(conclusion).to_contain_text("Go ahead.")
    expect(conclusion.locator(".tally strong")).to_have_text(["0 votes", "2 votes", "1 vote"])
    expect(conclusion.locator("[data-won] small")).to_have_text("CFO, Legal Counsel")
    expect(conclusion).to_contain_text("Absent, and not counted: Sales Leader")
    expect(conclusion.locator(".changed li")).to_have_text(re.compile("CFO.*Never.*Wait"))
    expect(conclusion.locator(".dissent figcaption")).to_contain_text("Data Scientist")
    expect(conclusion.locator(".dissent blockquote")).to_have_text("There is no evidence.")
    expect(conclusion.locator(".outlook li")).to_have_text(["Cash runs out.", "Hire."])
    expect(portal.answers).to_have_count(0)
    expect(speeches.first).not_to_be_in_viewport()
    expect(page.locator(".group-header")).to_be_in_viewport()
    portal.survives_a_reload(".board")


def test_a_model_that_gives_no_json_leaves_no_recommendation_and_the_page_says_why(portal, model):
    model.rules({"say": "Who knows?"})
    meet(portal, clarify=True)
    expect(portal.replies).to_contain_text("could not put questions to you")
    expect(portal.page.locator(".position")).to_contain_text(["No vote"] * 3)
    expect(portal.page.locator(".recommendation")).to_have_text("No recommendation")
    expect(portal.page.locator(".ballot")).to_contain_text("The moderator named no options")
    expect(portal.page.locator(".conclusion")).to_contain_text("opening positions were voted on")


def test_clarifying_questions_keep_what_is_typed_and_can_be_skipped(portal, model):
    page = portal.page
    model.rules(QUESTIONS, *CHAIRING)
    portal.box.fill("@board Expand?")
    page.get_by_role("checkbox", name="Ask me first").check()
    portal.box.press("Enter")
    expect(portal.button("Answer")).to_be_disabled()
    expect(page.get_by_role("status")).to_have_text("There is a question for you.")
    page.get_by_label("Cash?").fill("Nine months")
    page.reload()
    page.route("**/approvals/*", lambda route: route.abort(), times=1)
    portal.button("Answer").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    portal.button("Answer").click()
    portal.ended()
    expect(page.locator(".clarification")).to_have_text("Cash? Nine months")
    assert was_told(model, board.OPENING, "Nine months")

    portal.send("@board And abroad?")
    portal.button("Skip").click()
    portal.ended()
    expect(page.locator(".clarification").last).to_contain_text("You skipped")
    expect(page.locator(".conclusion")).to_have_count(2)


def test_the_estimate_follows_the_options_and_the_cap_holds(portal, model):
    page, estimate = portal.page, portal.page.locator(".estimate")
    portal.box.fill("Expand?")
    portal.set_mode("Board")
    expect(portal.box).to_have_value("@board Expand?")
    expect(estimate).to_have_text(re.compile(r"^About [\d,]+ tokens in \d+ calls\.$"))
    for_two_rounds = estimate.inner_text()
    page.get_by_role("combobox", name="Rounds").select_option("5")
    expect(estimate).not_to_have_text(for_two_rounds)

    portal.button("Options").click()
    page.get_by_label("Options to vote on").fill("Only one")
    expect(estimate).to_contain_text("at least 2")
    page.get_by_label("Options to vote on").fill("Paris\nRome\n")
    page.get_by_label("Read-only tools").select_option("no")
    page.get_by_label("Cap, in tokens").fill("9000")
    expect(estimate).to_contain_text("The cap may end it early.")
    assert model.stat("requests") == 0

    page.reload()
    expect(portal.button("Cap: 9,000")).to_be_visible()
    portal.box.press("Enter")
    expect(portal.replies).to_contain_text("The token budget ran out")
    assert 0 < portal.last_run()["usage"]["total_tokens"] <= 9000
    assert was_told(model, board.OPENING, "- Paris\n- Rome")
    assert not any(request.get("tools") for request in model.requests())


def test_the_owner_interjects_and_questions_one_expert_during_a_meeting(portal, model):
    page = portal.page
    # The meeting waits on this call, and so is sure to be in progress.
    sums = {"match": [CFO, board.OPENING], "steps": [[call("calculate", expression="1+1")]]}
    model.rules({"match": board.QUESTION, "say": "Six months."}, *CHAIRING, sums)
    run = portal.prepare("@board Expand?", options={**TRIO, "rounds": 2}, autonomy="supervised")
    portal.show(run)
    expect(portal.approval).to_be_visible()
    portal.interject("We have a loan", "Tell the board")
    portal.box.fill("@")
    expect(page.get_by_role("listbox").locator("strong")).to_have_text(["@cfo", "@legal", "@data"])
    portal.interject("@legal How long?", "Ask Legal Counsel")
    portal.button("Approve").click()
    portal.ended()

    first = page.locator(".round").first
    expect(first.locator(".interjection")).to_have_text(["We have a loan", "@legal How long?"])
    expect(first.locator("> .speech")).to_have_text(re.compile("Legal Counsel.*Six months"))
    assert was_told(model, board.REBUTTAL, "We have a loan")
    portal.survives_a_reload(".board")


def test_after_a_meeting_come_another_round_and_a_question_to_one_expert(portal, model):
    page = portal.page
    model.rules({"match": [CFO, "Why so?"], "say": "For the cash."}, *CHAIRING)
    meet(portal)
    portal.box.fill("Rents have risen")
    portal.button("Another round").click()
    expect(portal.box).to_have_value("@board Rents have risen")
    page.reload()
    expect(page.locator(".options-bar")).to_contain_text(re.compile("One more round.*About"))
    portal.box.press("Enter")
    expect(page.locator(".conclusion")).to_have_count(2)
    portal.ended()
    expect(page.locator(".round > h3")).to_contain_text(["Round 1", "Round 2"])
    assert was_told(model, board.REBUTTAL, "Rents have risen")

    portal.button("Hand it to a team").last.click()
    expect(portal.box).to_have_value("@team Prepare the board's next actions:\n- Hire.")
    expect(page.locator(".estimate")).to_contain_text(re.compile(r"About [\d,]+ tokens"))
    portal.button("Ask an expert").last.click()
    portal.button("CFO").click()
    page.keyboard.type("Why so?\n")
    expect(portal.answers).to_have_text("For the cash.")
    expect(page.locator(".byline strong")).to_have_text("CFO")
    portal.button("Take it to the board").click()
    page.keyboard.type("Something new")
    expect(portal.box).to_have_value("@board Something new")
    expect(portal.button("Experts: auto")).to_be_visible()


def test_one_model_s_answer_stands_beside_the_board_s_with_the_cost_of_each(portal, model):
    page = portal.page
    model.rules({"match": board.SINGLE, "say": "Just do it."}, *CHAIRING)
    portal.box.fill("@board Expand?")
    portal.button("Options").click()
    page.get_by_role("checkbox", name="Compare with one model").check()
    expect(page.locator(".estimate")).to_contain_text("One model: about")
    portal.box.press("Enter")
    portal.ended()

    cost = portal.api.get(f"/api/runs/{portal.last_run()['id']}/board").json()["cost"]
    spent = [f"{cost[side]['total_tokens']:,} tokens" for side in ("board", "single")]
    expect(page.locator(".costs dd")).to_have_text(spent)
    single, conclusion = page.locator(".single"), page.locator(".conclusion")
    expect(single).to_contain_text("Just do it.")
    assert single.bounding_box()["y"] == conclusion.bounding_box()["y"]


def test_minutes_download_as_markdown_and_print_alone_in_black_on_white(portal, model):
    page = portal.page
    model.rules(*CHAIRING, {"tokens": 200})
    run = meet(portal)
    portal.button("Minutes").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download Markdown").click()
    assert (
        download.value.path().read_text() == portal.api.get(f"/api/runs/{run['id']}/minutes").text
    )
    page.evaluate("() => { window.print = () => (window.printed = true) }")
    portal.button("Print").click()
    assert page.evaluate("printed")

    page.emulate_media(media="print", color_scheme="dark")
    expect(page.locator("#app")).to_be_hidden()
    expect(page.locator(".print-sheet h2")).to_have_text(["Experts", "Round 1", "Conclusion"])
    expect(page.locator(".print-sheet")).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")

    # Without the dialog it is the conversation that prints, and all of it.
    page.emulate_media(media="screen")
    portal.button("Close").click()
    page.emulate_media(media="print")
    expect(page.locator(".print-sheet")).to_have_count(0)
    expect(portal.box).to_be_hidden()
    assert page.evaluate(
        "document.body.offsetHeight > document.querySelector('.board').offsetHeight"
    )


def test_a_plain_chat_loads_no_board_and_a_failed_load_says_so(portal, model):
    page = portal.page
    portal.ask("Hello")
    fetched = page.evaluate("performance.getEntriesByType('resource').map((it) => it.name)")
    parts = {url.partition("/app/")[2] for url in fetched}
    assert "main.js" in parts
    assert not parts & {"board/board.js", "team/work.js", "roster/roster.js"}

    page.route("**/board/board.js", lambda route: route.abort(), times=1)
    meet(portal)
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    portal.button("Reload").click()
    expect(page.locator(".conclusion")).to_be_visible()
