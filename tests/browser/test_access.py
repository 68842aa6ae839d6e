"""Phones, dark mode, keyboards and screen readers."""

import os

import pytest
from playwright.sync_api import expect

from tests.browser.portal import PHONE
from tests.support import board, teams
from tests.support.processes import ROOT, call

WIDE = "\n\n".join(
    [
        "https://example.com/" + "segment" * 40,
        "|" + "heading|" * 20 + "\n|" + "-|" * 20 + "\n|" + "cell|" * 20,
        "```python\nprint(" + "1234567890 + " * 30 + "0)\n```",
        "$$x^2$$",
        "The end.",
    ]
)
BRIGHTNESS = """(element, property) => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.fillStyle = getComputedStyle(element)[property];
    pen.fillRect(0, 0, 1, 1);
    return pen.getImageData(0, 0, 1, 1).data[1] / 255;
}"""


def is_finger_sized(button):
    expect(button).to_be_in_viewport(ratio=1)
    box = button.bounding_box()
    return min(box["width"], box["height"]) >= 44


def test_on_a_phone_nothing_widens_the_page(new_portal, model):
    portal = new_portal(**PHONE)
    page = portal.page
    model.rules({"match": "More", "quirks": ["stall"]}, {"say": WIDE})
    portal.ask("x" * 60)
    for box in ("html", ".scroller"):
        assert page.locator(box).evaluate("(box) => box.scrollWidth") <= 375
    for box in (".table-box", ".code-block pre"):
        assert page.locator(box).evaluate("(box) => { box.scrollLeft = 50; return box.scrollLeft }")

    assert is_finger_sized(portal.button("Send"))
    portal.send("More")
    assert is_finger_sized(portal.button("Stop"))

    sidebar = page.get_by_role("navigation")
    expect(sidebar).to_be_hidden()
    portal.button("Show sidebar").tap()
    expect(sidebar).to_be_in_viewport()
    portal.rows.tap()
    expect(sidebar).to_be_hidden()


def is_dark(page):
    return page.locator("body").evaluate(BRIGHTNESS, "backgroundColor") < 0.2


def test_dark_mode_follows_the_system_unless_overridden(portal, model):
    page = portal.page
    model.rules({"say": WIDE})
    portal.ask("Show everything")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert is_dark(page) == (scheme == "dark")
        for part in (".code-block code", ".katex", "td"):
            is_bright = page.locator(part).first.evaluate(BRIGHTNESS, "color") > 0.5
            assert is_bright == (scheme == "dark"), part

    portal.account.click()
    portal.button("Dark theme").click()
    assert is_dark(page)
    # With the app itself kept out, what shows is the first paint.
    page.route("**/app/main.js", lambda route: route.abort())
    page.reload()
    expect(page.locator("#app")).to_be_empty()
    assert is_dark(page)


def tab_to(page, target, key="Tab"):
    target.wait_for()
    for _ in range(40):
        if target.evaluate("(element) => element === document.activeElement"):
            break
        page.keyboard.press(key)
    expect(target).to_be_focused()
    expect(target).to_have_css("outline-style", "solid")
    expect(target).to_have_css("opacity", "1")


def press(portal, name, key="Tab"):
    tab_to(portal.page, portal.button(name).last, key)
    portal.page.keyboard.press("Enter")


def test_everything_works_without_a_mouse(new_portal, model):
    portal = new_portal(permissions=["clipboard-read", "clipboard-write"])
    page, keyboard = portal.page, portal.page.keyboard
    portal.prepare("Other chat")
    steps = [[call("calculate", expression="1+1")]]
    model.rules({"match": "edited", "steps": steps, "say": "Two."}, {"quirks": ["stall"]})

    press(portal, "Autonomy: Assisted")
    tab_to(page, page.get_by_role("button", name="Supervised"))
    keyboard.press("Enter")
    for _ in range(4):
        keyboard.press("Shift+Tab")
    expect(portal.box).to_be_focused()
    keyboard.type("Add up\n")
    expect(portal.answers).to_contain_text("w2")
    press(portal, "Stop")
    portal.ended("cancelled")

    press(portal, "Edit", "Shift+Tab")
    expect(page.get_by_label("Edit your message")).to_be_focused()
    keyboard.type(", edited\n")
    press(portal, "Approve", "Shift+Tab")
    portal.ended()
    press(portal, "Copy message", "Shift+Tab")
    expect(portal.button("Copied")).to_be_focused()
    assert page.evaluate("navigator.clipboard.readText()") == "Two."

    press(portal, "Trace")
    expect(portal.dialog).to_be_visible()
    keyboard.press("Escape")
    expect(portal.button("Trace")).to_be_focused()

    tab_to(page, portal.rows.filter(has_text="Other chat"), "Shift+Tab")
    keyboard.press("Enter")
    expect(portal.questions).to_have_text(["Other chat"])
    expect(portal.box).to_be_focused()
    press(portal, "Options for Other chat", "Shift+Tab")
    press(portal, "Delete")
    expect(portal.button("Cancel")).to_be_focused()
    keyboard.press("Enter")
    expect(portal.button("Options for Other chat")).to_be_focused()


def test_completion_is_announced_once(portal, model):
    model.rules({"tokens": 30, "rate": 40})
    portal.page.evaluate("""() => {
        window.announced = [];
        const live = "[aria-live], [role=status], [role=alert], [role=log]";
        const regionOf = ({target}) => (target.closest ? target : target.parentNode)?.closest(live);
        new MutationObserver((changes) => {
            const texts = [...new Set(changes.map(regionOf))].map((region) => region?.textContent);
            announced.push(...texts.filter(Boolean));
        }).observe(document.body, {childList: true, characterData: true, subtree: true});
    }""")
    portal.ask("Talk")
    assert portal.page.evaluate("announced") == ["The reply is complete."]


@pytest.fixture
def axe():
    path = ROOT / "node_modules/axe-core/axe.min.js"
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core needs `npm install`")
    return path.read_text()


def audit(page):
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        serious = [it for it in found["violations"] if it["impact"] in ("serious", "critical")]
        assert not [(scheme, it["id"], node["html"]) for it in serious for node in it["nodes"]]


def test_axe_finds_nothing_serious_in_either_theme(portal, model, axe):
    page = portal.page
    page.evaluate(axe)
    page.set_viewport_size({"width": 1280, "height": 2400})
    portal.box.fill("@")
    audit(page)

    model.rules({"think": "Hm.", "steps": [[call("calculate", expression="1+1")]], "say": WIDE})
    portal.set_autonomy("Supervised")
    portal.send("Work it out")
    expect(portal.approval).to_be_visible()
    audit(page)

    portal.button("Approve").click()
    portal.ended()
    page.locator(".step.call").click()
    portal.account.click()
    audit(page)
    portal.button("Trace").last.click()
    expect(portal.dialog.get_by_role("table")).to_be_visible()
    audit(page)


def test_a_board_and_a_team_suit_a_phone_a_keyboard_and_axe(portal, model, axe):
    page, word = portal.page, "long" * 30
    page.evaluate(axe)
    page.set_viewport_size({"width": 375, "height": 4000})
    plan = [teams.phase(name, "cfo") for name in ("a", "b", "c", word[:40])]
    model.rules(
        teams.replies(board.CLARIFY, questions=[word]),
        teams.replies(board.OPTIONS, options=[word, "Wait"]),
        board.votes(board.CFO, "B", word),
        teams.plans(*plan),
        *teams.contradict(a="Result a", b=word),
        teams.reviews("c", **teams.DOWN),
        {"match": teams.REVIEWING, "say": teams.verdict("passed", word, [word])},
        teams.works("a"),
        teams.works("b", say=word),
    )

    def check():
        for box in ("html", ".scroller", ".composer"):
            assert page.locator(box).evaluate("(box) => box.scrollWidth") <= 375
        audit(page)

    portal.box.fill("@board Should we?")
    portal.seat("CFO", "Legal", "Data")
    page.get_by_role("combobox", name="Rounds").select_option("1")
    page.get_by_role("checkbox", name="Ask me first").check()
    portal.box.press("Enter")
    tab_to(page, page.get_by_label(word), "Shift+Tab")
    page.keyboard.type(word)
    check()
    press(portal, "Answer")
    portal.ended()
    expect(portal.box).to_be_focused()

    page.keyboard.type("@team Work\n")
    expect(portal.button("Start")).to_be_visible()
    check()
    press(portal, "Start", "Shift+Tab")
    portal.ended()
    tab_to(page, page.locator(".node").nth(1), "Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".review")).to_be_visible()
    expect(page.locator(".debate")).to_be_visible()
    check()

    portal.button("Show sidebar").click()
    page.get_by_role("link", name="Experts and panels").click()
    portal.button("New expert").click()
    expect(page.get_by_label("Name", exact=True)).to_be_focused()
    audit(page)
