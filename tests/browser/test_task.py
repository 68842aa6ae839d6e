"""The task agent, from attached files to a downloaded patch."""

from playwright.sync_api import expect

from tests.support.processes import require
from tests.tasks.support import ANALYSING, FIXING, PLANNING, doing, replies, write, zipped

PROJECT = {
    "greeting.txt": "Hi\n",
    "agentkit.yaml": "checks:\n  - {name: polite, command: grep Please greeting.txt}\n",
}


def test_a_plan_is_edited_carried_out_fixed_and_accepted(portal, model):
    require("bwrap")
    page = portal.page
    tasks = [{"id": 1, "task": "Greet", "requirements": ["R1"]}]
    model.rules(
        replies(ANALYSING, requirements=["It greets", "It parts"]),
        replies(PLANNING, tasks=tasks),
        {"match": FIXING, **doing(write("greeting.txt", "Hello <b>. Please sit.\n"))},
        {"match": "\nGreet\n", **doing(write("greeting.txt", "Hello <b>.\n"))},
        {"match": "\nPart\n", **doing(write("parting.txt", "Bye\n"))},
    )
    project = {"name": "p.zip", "mimeType": "application/zip", "buffer": zipped(PROJECT)}
    page.locator(".composer input[type=file]").set_input_files(project)
    portal.send("@task Be polite")
    uncovered = page.get_by_text("No task serves R2: It parts")
    expect(uncovered).to_be_visible()
    portal.button("Add a task").click()
    added = page.get_by_role("group", name="task-2")
    added.get_by_label("Task", exact=True).fill("Part")
    added.get_by_label("Priority").select_option("high")
    added.get_by_role("checkbox", name="R2").check()
    expect(uncovered).to_have_count(0)
    portal.button("Start").click()

    expect(page.get_by_role("group", name="Accept this result?")).to_be_visible()
    expect(page.locator(".node .badge")).to_have_text(["Done"] * 3)
    expect(page.locator(".verification h3")).to_contain_text("Score: 100")
    expect(page.locator(".phase", has_text="Part")).to_contain_text("High · R2")
    page.locator(".node").first.click()
    expect(page.locator(".phase .diff")).to_contain_text("+Hello <b>.")
    portal.button("Accept").click()
    portal.ended()
    page.reload()
    expect(page.locator(".assignment .stage")).to_have_text("Completed · iteration 2 of 10")
    with page.expect_download() as download:
        page.get_by_role("link", name="Patch").click()
    assert "+Hello <b>. Please sit." in download.value.path().read_text()
    portal.button("History").click()
    expect(portal.dialog).to_contain_text("Failed: polite")
