"""Creating, editing and exchanging experts and panels."""

import pytest
import yaml
from playwright.sync_api import expect

from tests.browser.portal import was_told
from tests.support import board

TAX = {"slug": "tax", "name": "Tax Adviser", "persona": "You mind the tax."}


@pytest.fixture(autouse=True)
def emptied_roster(portal):
    yield
    for panel in portal.api.get("/api/panels").json()["results"]:
        portal.api.delete(f"/api/panels/{panel['id']}")
    for expert in portal.api.get("/api/experts").json()["results"]:
        if expert["origin"] == "own":
            portal.api.delete(f"/api/experts/{expert['slug']}")


def open_roster(portal):
    portal.page.get_by_role("link", name="Experts and panels").click()


def entry(portal, name):
    return portal.page.locator(".roster").get_by_role("listitem").get_by_role("button", name=name)


def test_a_new_expert_keeps_what_is_typed_and_can_be_asked_by_name(portal, model):
    page, form = portal.page, portal.page.locator(".roster-form")
    open_roster(portal)
    portal.button("New expert").click()
    page.keyboard.type("CFO")
    form.get_by_label("Persona").fill("You mind the tax.")
    form.get_by_label("Model").select_option("scripted")
    portal.button("Save").click()
    expect(form.get_by_role("alert")).to_be_in_viewport()

    page.reload()
    portal.button("New expert").click()
    form.get_by_label("Name").fill("Émigré <b>Tax</b>")
    expect(form.get_by_label("Handle")).to_have_value("emigre-b-tax-b")
    form.get_by_label("Handle").fill("tax")
    portal.button("Save").click()
    expect(entry(portal, "Émigré <b>Tax</b>")).to_contain_text("Yours")
    expect(portal.button("New expert")).to_be_focused()
    assert portal.api.get("/api/experts/tax").json()["model"] == "scripted"

    portal.new_chat()
    portal.box.press_sequentially("@émi")
    portal.box.press("Tab")
    page.keyboard.type("What is due?\n")
    portal.ended()
    expect(page.locator(".byline strong")).to_have_text("Émigré <b>Tax</b>")
    assert was_told(model, "You mind the tax.", "What is due?")


def test_a_built_in_expert_is_edited_as_a_copy_and_restored(portal):
    open_roster(portal)
    entry(portal, "CFO").click()
    portal.page.get_by_label("Name").fill("Treasurer")
    portal.button("Save").click()
    expect(entry(portal, "Treasurer")).to_be_focused()
    expect(entry(portal, "Treasurer")).to_contain_text("Edited")
    portal.page.keyboard.press("Enter")
    portal.button("Restore the original").click()
    assert portal.api.get("/api/experts/cfo").json()["name"] == "Treasurer"
    portal.button("Confirm: this cannot be undone").click()
    expect(entry(portal, "CFO")).not_to_contain_text("Edited")


def test_chosen_experts_are_saved_as_a_panel_which_then_seats_the_board(portal, model):
    page = portal.page
    model.rules(*board.CHAIRING)
    portal.box.fill("@board Expand?")
    portal.seat("Skeptic", "CFO")
    portal.button("2 experts").click()
    portal.button("Save as a panel…").click()
    portal.page.get_by_label("Name").fill("Doubters")
    portal.dialog.get_by_label("Rounds").fill("1")
    portal.button("Save").click()
    portal.button("Doubters").click()
    portal.button("Edit experts and panels…").click()
    portal.button("New expert").click()
    page.get_by_role("link", name="Experts and panels").click()
    entry(portal, "Doubters").click()
    portal.page.get_by_role("checkbox", name="Investor").check()
    portal.button("Save").click()
    expect(entry(portal, "Doubters")).to_contain_text("Skeptic, CFO, Investor · 1 round")

    page.go_back()
    portal.button("2 experts").click()
    page.get_by_role("button", name="Doubters").click()
    expect(portal.button("Doubters")).to_be_visible()
    portal.box.press("Enter")
    portal.ended()
    expect(page.locator(".speech h4")).to_have_text(["Skeptic", "CFO", "Investor"])


def test_yaml_is_exported_and_imported_and_a_bad_file_is_explained(portal):
    page = portal.page
    portal.api.post("/api/experts", json=TAX)
    portal.api.post("/api/panels", json={"name": "Money", "experts": ["tax"]})
    open_roster(portal)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export yours").click()
    exported = download.value.path().read_bytes()
    assert yaml.safe_load(exported)["experts"][0]["persona"] == TAX["persona"]

    entry(portal, "@tax").click()
    portal.button("Delete").click()
    portal.button("Confirm: this cannot be undone").click()
    expect(portal.button("New expert")).to_be_focused()
    expect(entry(portal, "Tax Adviser")).to_have_count(0)

    def choose(content):
        with page.expect_file_chooser() as chooser:
            portal.button("Import YAML").click()
        chooser.value.set_files({"name": "a.yaml", "mimeType": "text/yaml", "buffer": content})

    choose(b"experts: [{slug: half}]")
    expect(portal.page.get_by_role("alert")).to_contain_text("name")
    choose(exported)
    expect(portal.page.get_by_role("status")).to_have_text("Imported: Tax Adviser, Money")
    expect(portal.page.get_by_role("alert")).to_have_count(0)
    expect(entry(portal, "Tax Adviser")).to_have_count(2)
