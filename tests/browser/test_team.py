"""Teams, and the modes `plan` and `rewoo`, which share their graph."""

import re

from playwright.sync_api import expect

from tests.browser.portal import was_told
from tests.support import teams
from tests.support.processes import call
from tests.support.teams import DEBATE, DOWN, phase, plans, replies, reviews, verdict, works

FORK = [phase("a", "cfo"), phase("b", "legal"), phase("c", "data", "a")]
PASSING = {"match": teams.REVIEWING, "say": verdict("passed")}
ANSWER = {"match": teams.ANSWERING, "say": "All told."}


def start(portal, plan=FORK, **fields):
    """Opens a team's run once it has ended, or waits for a person."""
    run = portal.prepare("@team Work", options={"plan": plan}, **fields)
    portal.show(run)


def graph_shows(portal, **statuses):
    labels = [name + status for name, status in statuses.items()]
    expect(portal.page.locator(".node-label")).to_have_text(labels)


def unfold(portal, name):
    portal.page.locator(".node", has=portal.page.get_by_text(name, exact=True)).click()
    card = portal.page.locator(".phase", has_text=f"Task {name}")
    expect(card.locator("summary").first).to_be_focused()
    return card


def test_the_plan_is_shown_and_can_be_sent_back_and_edited(portal, model):
    page = portal.page
    revised = plans(*FORK, words="Add the numbers")
    model.rules(PASSING, ANSWER, revised, plans(*FORK[:2]))
    portal.send("@team Work")
    expect(page.locator(".planned")).to_have_count(2)
    note = page.get_by_label("Anything to add or change?")
    note.fill("Add the numbers")
    portal.button("Ask for a new plan").click()
    expect(page.locator(".planned")).to_have_count(3)
    expect(note).to_be_empty()

    a, c = (page.get_by_role("group", name=name, exact=True) for name in "ac")
    # Since c waits for a, a is not offered to wait for c.
    expect(a.locator(".waits label")).to_have_text(["b"])
    c.get_by_label("Task").fill("Task edited")
    c.get_by_label("Expert").select_option(label="Skeptic")
    c.get_by_role("checkbox", name="b").check()
    portal.button("Remove a").click()
    portal.button("Add a phase").click()
    expect(page.get_by_label("Task").last).to_be_focused()
    page.keyboard.type(" ")
    note.fill("Be brief")
    portal.button("Start").click()
    expect(page.get_by_role("alert")).to_contain_text("task")

    page.reload()
    page.get_by_label("Task").last.fill("Task added")
    portal.button("Start").click()
    portal.ended()
    expect(page.locator(".phase-title")).to_have_text(
        [
            "b · Legal CounselTask b",
            "c · Skeptic · after bTask edited",
            "phase-3 · Legal CounselTask added",
        ]
    )
    assert was_told(model, teams.task_of("edited"), "Be brief")


def test_the_graph_is_live_and_shows_a_rejection_and_a_stop(portal, model):
    page = portal.page
    endless = works("a", say="One two three four", quirks=["stall"])
    model.rules(plans(*FORK), PASSING, endless)
    portal.send("@team Never mind")
    portal.button("Reject").click()
    portal.ended("cancelled")
    graph_shows(portal, a="Not run", b="Not run", c="Not run")

    portal.new_chat()
    portal.box.fill("@team Work")
    page.get_by_role("checkbox", name="Confirm the plan").uncheck()
    portal.box.press("Enter")
    graph_shows(portal, a="Working", b="Done", c="Waiting")
    expect(page.locator(".graph > div > svg path")).to_have_count(1)
    expect(page.locator(".stage")).to_have_text("1 of 3 done")
    expect(page.locator(".latest")).to_have_text("One two three")
    portal.survives_a_reload(".work")
    portal.button("Stop").click()
    graph_shows(portal, a="Stopped", b="Done", c="Not run")
    expect(unfold(portal, "a").locator(".markdown")).to_have_text("One two three")


def test_the_owner_pauses_intervenes_and_resumes(portal, model):
    sums = [[call("calculate", expression=f"{n}+1")] for n in range(20)]
    model.rules(plans(*FORK[::2]), works("a", steps=sums, delay=0.5))
    portal.send("@team Work")
    portal.button("Start").click()
    graph_shows(portal, a="Working", c="Waiting")
    portal.button("Pause").click()
    graph_shows(portal, a="Paused", c="Waiting")
    portal.interject("Use euros", "Tell the team")

    model.rules(PASSING, ANSWER)
    portal.page.reload()
    portal.button("Resume").click()
    portal.ended()
    graph_shows(portal, a="Done", c="Done")
    expect(portal.page.locator(".interjection")).to_have_text("Use euros")
    assert was_told(model, teams.task_of("c"), "Use euros")


def test_reviews_rework_failures_and_what_is_missing_are_said_plainly(portal, model):
    page = portal.page
    verdicts = [verdict("failed", "Add <b>VAT</b>."), verdict("passed", "Fine.", ["Old rates"])]
    model.rules(
        reviews("a", says=verdicts),
        reviews("b", **DOWN),
        ANSWER,
        works("a", steps=[[call("write_file", path="sums.txt", content="42")]]),
        works("c", **DOWN),
    )
    start(portal, [*FORK, phase("d", "cfo", "c")])
    graph_shows(portal, a="Done", b="Not reviewed", c="Failed", d="Not run")
    folded = ["Old rates", "nobody checked this", "out of credit", "depends on failed"]
    expect(page.locator(".phase")).to_contain_text(folded, use_inner_text=True)
    expect(page.locator(".synthesis")).to_be_visible()
    expect(portal.answers).to_contain_text(re.compile("All told.*not reviewed.*Missing", re.S))

    a = unfold(portal, "a")
    expect(a.locator(".review")).to_have_text(
        ["Failed reviewAdd <b>VAT</b>.", "Passed reviewFine."]
    )
    expect(a.locator(".step.call")).to_contain_text(["Write a file"] * 2)
    with page.expect_download() as download:
        a.get_by_role("list", name="Files").get_by_role("link", name="sums.txt").click()
    assert download.value.path().read_text() == "42"

    # When every phase fails, one agent answers.
    model.rules(works("a", **DOWN), {"say": "Alone."})
    start(portal, [phase("a", "cfo")])
    expect(portal.answers).to_contain_text("Alone.")
    expect(portal.replies.locator("> .column:not(.work) > .warning")).to_contain_text("agent")
    expect(page.locator(".synthesis")).to_have_count(0)


def test_debates_and_questions_between_colleagues_are_shown(portal, model):
    page = portal.page
    model.rules(
        *DEBATE,
        replies([teams.OPINION, "You are CFO"], agree=False, reason="Too dear."),
        plans(*FORK, words=teams.REVISING),
        plans(*FORK),
        *teams.contradict(a="Result a", b="Result b"),
        {"match": teams.QUESTION, "say": "In March."},
        PASSING,
        ANSWER,
        works("a"),
        works("b"),
        works("c", steps=[[call("ask_colleague", expert="cfo", question="When?")]]),
    )
    start(portal, None)
    objection, conflict = (page.locator(".debate").nth(index) for index in range(2))
    expect(objection).to_contain_text(re.compile("objection to the plan.*CFO.*Too dear"))
    expect(conflict.locator("blockquote")).to_have_count(2)
    expect(conflict.locator("blockquote")).to_have_count(2)
    assert sorted(conflict.locator("blockquote").all_inner_texts()) == ["Result a", "Result b"]
    expect(conflict.locator(".verdict")).to_contain_text("The verdict.")
    conflict.get_by_text("The arguments").click()
    turns = ["The opening.", "The argument.", "The argument.", "The summary."]
    expect(conflict.locator(".speech .markdown")).to_have_text(turns)
    expect(unfold(portal, "c").locator(".exchange")).to_have_text(
        [
            "CFO told Data Scientist that “a” has ended.",
            "Data Scientist asked CFO:When?",
            "CFO answered:In March.",
        ]
    )


def test_redoing_a_phase_reruns_it_and_its_dependants_alone(portal, model):
    page = portal.page
    rules = [PASSING, ANSWER, works("b"), {"match": "In euros", "say": "Again."}]
    model.rules(*rules)
    start(portal)
    model.reset()
    model.rules(*rules)
    unfold(portal, "a").get_by_role("button", name="Redo this phase").click()
    expect(portal.dialog).to_contain_text("Runs again: a, c.")
    page.keyboard.type("In euros")
    portal.button("Redo").click()
    expect(page.get_by_role("group", name="Versions")).to_have_text("2 / 2")
    graph_shows(portal, a="Done", b="Kept", c="Done")
    expect(unfold(portal, "a").locator(".markdown")).to_have_text("Again.")
    expect(unfold(portal, "b").locator(".markdown")).to_have_text("Result b")
    assert not was_told(model, teams.task_of("b"))
    portal.button("Previous version").click()
    graph_shows(portal, a="Done", b="Done", c="Done")


def test_plan_mode_shows_its_plan_a_violation_and_the_verification(portal, model):
    page = portal.page
    early = {"match": teams.EXPLORING, "steps": [[call("write_file", path="a", content="b")]]}
    checks = {"match": teams.REVIEWING, "says": [verdict("failed", "No sum."), verdict("passed")]}
    model.rules(early, plans(phase("a"), phase("b", None, "a")), checks, ANSWER)
    portal.set_mode("Plan")
    portal.send("Work")
    expect(page.locator(".work")).to_contain_text("write_file is not allowed at this stage")
    portal.button("Start").click()
    portal.ended()
    graph_shows(portal, a="Done", b="Done")
    stages = ["Research", "Verification", "Repair", "Verification"]
    expect(page.locator(".stage-card > summary strong")).to_have_text(stages)
    expect(page.locator(".review")).to_have_text(["Failed reviewNo sum.", "Passed review"])
    expect(portal.answers).to_have_text("All told.")
    portal.survives_a_reload(".work")
    expect(portal.button("Mode: Plan")).to_be_visible()
    page.get_by_text("Research").click()
    expect(page.locator(".step.call")).to_contain_text("Wrong stage")


def test_rewoo_shows_its_calls_and_its_fallback(portal, model):
    page = portal.page
    sums = [call("calculate", expression=text) for text in ("2+3", "4*5", "{{E1}}+{{E2}}")]
    unusable = {"match": [teams.LISTING_CALLS, "Muddle"], "say": "No idea."}
    model.rules(unusable, teams.lists_calls(*sums), {"say": "Done."})
    portal.set_mode("Tool plan")
    portal.ask("Add up")
    expect(page.locator(".node")).to_contain_text([re.compile(r"E\d calculate.*Done")] * 3)
    page.locator(".node").last.click()
    page.locator(".step.call").click()
    expect(page.locator(".result")).to_contain_text("25")

    portal.ask("Muddle")
    expect(portal.replies.last).to_contain_text("The agent works step by step instead.")
    expect(portal.answers).to_have_text(["Done.", "Done."])
    expect(page.locator(".work")).to_have_count(1)
