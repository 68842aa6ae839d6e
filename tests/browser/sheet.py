"""The pages of tables as a person uses them."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support.processes import until

DROP = """(element, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    element.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""
WIDE = {
    "viewport": {"width": 2400, "height": 800},
    "permissions": ["clipboard-read", "clipboard-write"],
}


class Sheet:
    def __init__(self, page):
        self.page, self.keys = page, page.keyboard
        self.grid = page.get_by_role("grid")
        self.active = page.locator("[data-active]")
        self.dialog = page.get_by_role("dialog")
        self.unsaved = page.get_by_role("region", name="Edits that are not saved")
        self.strips = page.locator(".strip")

    def open(self, table=None):
        self.page.goto(f"/tables/{table.id}" if table else "/tables")
        expect(self.cell(0, 0) if table else self.button("Import a file")).to_be_visible()
        expect(self.page.locator('[aria-busy="true"]')).to_have_count(0)
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def control(self, label):
        return self.page.get_by_label(label, exact=True)

    def cell(self, line, column):
        """Line -1 is the header."""
        return self.page.locator(f'[data-line="{line}"] > [data-column="{column}"]')

    def total(self, column):
        return self.page.locator(f'.foot > [data-column="{column}"]')

    def shows(self, column, texts):
        cells = self.page.locator(f'.lines .line:not(.blank) > [data-column="{column}"]')
        expect(cells).to_have_text(texts)

    def press(self, *keys):
        for key in keys:
            self.keys.press(key)

    def type(self, text):
        """Playwright would insert a tab, rather than press it."""
        for part in re.split("(\t)", text):
            self.keys.press("Tab") if part == "\t" else self.keys.type(part)

    def choose(self, cell, item):
        cell.click()
        self.page.get_by_role("menu").get_by_text(item, exact=True).click()

    def submit(self, verb):
        self.dialog.get_by_role("button", name=re.compile(f"^{verb}")).click()
        expect(self.dialog).to_be_hidden()

    def drop(self, name, text):
        self.page.get_by_role("main").evaluate(DROP, [name, text])

    def paste(self, text):
        self.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
        self.press("Control+v")

    def copy(self):
        self.page.evaluate("navigator.clipboard.writeText('')")
        self.press("Control+c")
        return until(lambda: self.page.evaluate("navigator.clipboard.readText()"))

    @contextmanager
    def answer_held_back(self, edit):
        """The server has saved the edit, and its answer comes only at the end."""
        held = []
        self.page.route("**/batch", lambda route: held.append(route), times=1)
        edit()
        until(lambda: self.page.evaluate("true") and held)
        answer = held[0].fetch()
        yield
        held[0].fulfill(response=answer)

    @contextmanager
    def pages_held_back(self):
        """No page of records comes until the end."""
        held, going = [], []
        self.page.route(
            "**/records?*", lambda route: route.continue_() if going else held.append(route)
        )
        yield
        going.append(True)
        for route in held:
            route.continue_()

    def saved(self):
        expect(self.page.locator('[data-state="saving"]')).to_have_count(0)

    @property
    def table_id(self):
        return self.page.url.rpartition("/")[2]
