from playwright.sync_api import expect

from tests.browser.portal import was_told
from tests.documents.support import SAMPLES
from tests.support.processes import call, until

SCRIPT = "<script>top.ran = true</script>"
PLOT = f'<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60">{SCRIPT}</svg>'


def test_a_collection_is_made_and_used_and_a_file_alone_is_sent(portal, model):
    page, place = portal.page, portal.page.locator(".place")
    page.get_by_role("link", name="Documents").click()
    place.get_by_label("New collection").fill("Manuals")
    portal.button("Create").click()
    place.locator("[type=file]").set_input_files([SAMPLES / "manual.pdf", SAMPLES / "scan.pdf"])
    expect(place.locator(".documents .badge")).to_have_text(["Ready", "Unreadable"])
    portal.button("Write a note").click()
    place.get_by_label("Title").fill("Who/where")
    place.get_by_label("Note", exact=True).fill("Ask Bo.")
    portal.button("Save").click()
    expect(place.locator(".documents li").last).to_contain_text("Who-where.md")
    place.get_by_label("Search this collection").fill("滤网")
    page.keyboard.press("Enter")
    expect(place.locator("blockquote")).to_contain_text("manual.pdf, page 4")
    page.go_back()

    portal.button("Use collections").click()
    page.get_by_role("checkbox", name="Manuals").check()
    page.keyboard.press("Escape")
    model.rules({"say": "Two years [1], not [77]."})
    portal.ask("How long is the warranty?")
    assert was_told(model, "[1] The warranty lasts two years")
    page.evaluate("localStorage.clear()")  # as in another browser
    page.reload()
    expect(page.locator(".composer .file-chip")).to_have_text("Manuals")
    expect(portal.answers.locator(".citation")).to_have_count(1)
    portal.button("1: manual.pdf, page 1").click()
    expect(portal.dialog.locator("blockquote")).to_contain_text("lasts two years")
    portal.button("Open the document").click()
    expect(portal.dialog.get_by_role("link", name="Download")).to_be_visible()
    portal.button("Close").click()

    page.locator(".composer [type=file]").set_input_files(SAMPLES / "spec.docx")
    portal.send("")
    portal.ended()
    assert was_told(model, "1. Sign in")

    page.get_by_role("link", name="Documents").click()
    held = []
    page.route("**/documents?limit=*", lambda route: held.append(route), times=1)
    place.get_by_role("button", name="Manuals").click()
    portal.button("Delete Manuals").click()
    until(lambda: page.wait_for_timeout(10) or held)
    held[0].continue_()  # a list that comes late leaves the question standing
    expect(place.locator(".documents li")).to_have_count(3)
    portal.button("Delete for good").click()
    expect(place.get_by_label("New collection")).to_be_visible()
    page.go_back()
    expect(portal.box).to_be_visible()
    expect(page.locator(".composer .file-chip")).to_have_count(0)


def test_files_that_the_agent_made_are_shown_and_run_no_script(portal, model):
    page = portal.page
    files = {"plot.svg": PLOT, "page.html": f"<h1>Report</h1>{SCRIPT}", "a.csv": "x,y\n<b>1,2"}
    writes = [call("write_file", path=path, content=text) for path, text in files.items()]
    model.rules({"steps": [writes], "say": "![A plot](plot.svg) [Data](a.csv) [No](other.csv)"})
    portal.ask("Draw it")
    expect(page.locator(".picture img")).to_have_js_property("naturalWidth", 90)
    expect(portal.answers.get_by_role("link")).to_have_count(2)

    page.get_by_role("link", name="page.html").click()
    expect(page.frame_locator("dialog iframe").locator("h1")).to_have_text("Report")
    portal.button("Close").click()
    page.get_by_role("link", name="Data").click()
    expect(portal.dialog.get_by_role("cell")).to_have_text(["<b>1", "2"])
    with page.expect_download() as download:
        portal.dialog.get_by_role("link", name="Download").click()
    assert download.value.path().read_text() == files["a.csv"]

    for name in ("plot.svg", "page.html"):
        tab = page.context.new_page()
        tab.goto(f"/api/conversations/{portal.conversation_id}/files/{name}?view=inline")
        assert tab.evaluate("[window.ran, origin]") == [None, "null"]
    assert page.evaluate("window.ran") is None
