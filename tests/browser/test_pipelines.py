import re

from playwright.sync_api import expect

from tests.support import board, teams


def test_a_plan_becomes_a_pipeline_that_is_edited_scheduled_run_saved_and_loaded(portal, model):
    page, dialog = portal.page, portal.dialog
    model.rules(teams.works("one"), *board.CHAIRING)
    portal.show(portal.prepare("Launch it", mode="plan", options={"plan": [teams.phase("one")]}))
    portal.button("Save as pipeline").click()
    yaml = page.get_by_role("textbox", name="The pipeline's YAML")
    saved = yaml.input_value()
    step = "- id: two\n  board: Shall we? {{ steps.one }}\n  rounds: 1\n  experts: [%s]\n"
    yaml.fill(saved + step % "cof")
    portal.button("Save").click()
    dialog.get_by_role("button", name="There is no such expert").click()
    selected = "(box) => box.value.slice(box.selectionStart, box.selectionEnd)"
    assert yaml.evaluate(selected) == "  experts: [cof]"
    yaml.fill(saved + step % "cfo")
    portal.button("Save").click()
    expect(portal.button("Run now")).to_be_visible()

    portal.button("Schedule").click()
    dialog.get_by_label("As cron").fill("0 0 29 2 *")
    portal.button("Save schedule").click()
    expect(dialog).to_contain_text("Next run: Feb 29")
    dialog.get_by_label("request").fill("Recall it")
    portal.button("Run now").click()
    expect(page.locator(".group-header")).to_contain_text("Pipeline2 of 2 done")
    page.locator(".node", has_text="two").click()
    expect(page.locator(".phase").last).to_contain_text("Round 1 · CFO")
    expect(portal.questions).to_contain_text("request: Recall it")

    original = page.url
    portal.button("Conversation options").click()
    portal.button("Save run to a file").click()
    with page.expect_download() as download:
        portal.button("Save").click()
    portal.account.click()
    portal.button("Load a saved run").click()
    dialog.get_by_label("Saved run", exact=True).set_input_files(download.value.path())
    portal.button("Load").click()
    expect(page).not_to_have_url(original)
    expect(page.locator(".group-header")).to_contain_text("2 of 2 done")
    page.get_by_role("link", name="Pipelines").click()
    page.locator(".place").get_by_role("button", name="Launch it").first.click()
    expect(page.locator(".past-runs li")).to_have_text(re.compile("Done"))
