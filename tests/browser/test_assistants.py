import re

from playwright.sync_api import expect

from tests.browser.portal import Portal, was_told
from tests.support.processes import call, script


def test_a_user_makes_an_assistant_and_looks_after_their_memory(new_page, server, model):
    with server.client("mira") as api:
        portal = Portal(page := new_page(server, "mira"), api).open()
        page.get_by_role("link", name="Assistants").click()
        portal.button("New assistant").click()
        page.get_by_label("Name", exact=True).fill("Note Taker")
        page.get_by_label("Prompt", exact=True).fill("Take <b>notes</b>.")
        page.get_by_role("combobox", name="Tools").select_option("some")
        page.get_by_label("Find a tool").fill("lasting fact")
        page.get_by_role("checkbox", name=re.compile("^remember")).check()
        portal.button("Save").click()
        portal.button("New chat with Note Taker").click()
        expect(portal.button("Mode: Note Taker")).to_be_visible()

        portal.ask(script(steps=[[call("remember", fact="我住在<b>上海</b>")]]))
        portal.ask("And then?")
        expect(page.locator(".byline strong")).to_have_text(["Note Taker"] * 2)
        assert was_told(model, "Take <b>notes</b>.", "And then?")
        portal.set_mode("Agent")
        portal.box.press_sequentially("@note")
        portal.box.press("Enter")
        expect(portal.box).to_have_value("@note-taker ")

        portal.account.click()
        portal.button("Memory and instructions").click()
        page.get_by_label("Custom instructions").fill("Answer in verse.")
        portal.button("Save instructions").click()
        expect(portal.dialog.get_by_role("status")).to_have_text("Saved")
        portal.button("Edit: 我住在<b>上海</b>").click()
        page.get_by_label("Memory", exact=True).fill("我住在北京")
        page.keyboard.press("Enter")
        portal.button("Delete: 我住在北京").click()
        expect(portal.dialog.get_by_role("listitem")).to_have_count(0)
        assert api.get("/api/memories").json()["results"] == []
        assert api.get("/api/instructions").json() == {"text": "Answer in verse."}
