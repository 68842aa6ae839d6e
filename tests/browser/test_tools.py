"""Step cards, approvals, steering, files and the trace."""

from playwright.sync_api import expect

from tests.browser.portal import said_by
from tests.support.processes import call

NOTE = "line one\n\t<b>two</b> $1"
WRITE = {"steps": [[call("write_file", path="note.txt", content=NOTE)]], "say": "Finished."}
HOSTILE = "<img src=x onerror=alert(1)>"
GIVE_FILE = """(target, [type, name]) => {
    const data = new DataTransfer();
    data.items.add(new File(["from " + type], name));
    const init = {dataTransfer: data, clipboardData: data, bubbles: true, cancelable: true};
    target.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, init));
}"""


def workspace(portal):
    files = portal.api.get(f"/api/conversations/{portal.conversation_id}/files").json()
    return [file["path"] for file in files["results"]]


def test_thinking_and_calls_fold_and_the_answer_shows_once(portal, model):
    steps = [[call("calculate", expression="6*7"), call("no_such_tool")]]
    model.rules({"think": "Let me see.", "steps": steps, "say": "It is 42."})
    portal.ask("Six times seven?")
    expect(portal.answers).to_have_text(["It is 42."])
    calls = portal.page.locator(".step.call")
    expect(calls).to_have_text(["Calculate6*7Done", "no_such_toolFailed"])

    calls.first.click()
    expect(calls.first.locator("pre")).to_have_text(["6*7", "42"])
    expect(portal.page.get_by_text("Let me see.")).to_have_count(0)
    portal.page.get_by_text("Thought process").first.click()
    expect(portal.page.get_by_text("Let me see.")).to_be_visible()

    portal.button("Trace").click()
    expect(portal.dialog.locator("tr[data-kind=model]")).to_have_count(2)
    expect(portal.dialog.locator("tr[data-kind=tool]").first).to_contain_text("calculate")


def test_nothing_runs_before_approve_and_then_it_runs_once(portal, model):
    model.rules(WRITE)
    portal.set_autonomy("Supervised")
    portal.send("Save a note")
    expect(portal.approval).to_contain_text("write_file")
    portal.page.reload()
    expect(portal.rows.get_by_role("img", name="Waiting for you")).to_be_visible()
    expect(portal.approval.locator("dt")).to_have_text(["path", "content"])
    expect(portal.approval.locator("pre")).to_have_count(2)
    assert portal.approval.locator("pre").all_text_contents() == ["note.txt", NOTE]
    assert workspace(portal) == []

    # The second tab is offline, so that it still shows the card after the first has answered.
    second = portal.another_tab()
    expect(second.approval).to_be_visible()
    second.cut_socket(outage=True)
    second.page.route("**/api/conversations/*", lambda route: route.abort())
    portal.button("Approve").dblclick()
    portal.ended()
    with second.page.expect_response("**/approvals/*") as repeat:
        second.button("Approve").click()
    assert repeat.value.ok

    assert workspace(portal) == ["note.txt"]
    run_id = portal.conversation()["messages"][-1]["run_id"]
    steps = portal.api.get(f"/api/runs/{run_id}/trace").json()["steps"]
    assert [step["kind"] for step in steps] == ["model", "tool", "model"]


def test_deny_reaches_the_model_as_a_result(portal, model):
    model.rules(WRITE)
    portal.set_autonomy("Supervised")
    portal.send("Save a note")
    portal.approval.get_by_role("textbox").fill("Not that file")
    portal.button("Deny").click()
    portal.ended()
    expect(portal.page.locator(".step.call")).to_contain_text("Denied")
    assert "Not that file" in said_by(model.requests()[-1], "tool")[0]
    assert workspace(portal) == []


def test_a_run_is_paused_given_words_and_resumed(portal, model):
    steps = [[call("calculate", expression=f"{n}+1")] for n in range(20)]
    model.rules({"steps": steps, "delay": 0.5})
    portal.send("Keep counting")
    portal.button("Pause").click()
    expect(portal.button("Resume")).to_be_visible()
    expect(portal.rows.get_by_role("img", name="Paused")).to_be_visible()
    portal.box.fill("That is enough")
    portal.button("Add to the reply in progress").click()
    expect(portal.page.get_by_role("alert")).to_contain_text("before its next step")
    expect(portal.box).to_have_value("")

    model.rules({"say": "Stopping there."})
    portal.button("Resume").click()
    portal.ended()
    expect(portal.page.locator(".interjection")).to_have_text(["That is enough"])
    assert "That is enough" in said_by(model.requests()[-1], "user")[-1]


def test_words_that_a_run_never_took_in_are_not_lost(portal, model):
    model.rules({"quirks": ["stall"]})
    portal.send("Talk")
    expect(portal.answers).to_contain_text("w2")
    portal.box.fill("Too late")
    portal.button("Add to the reply in progress").click()
    expect(portal.box).to_have_value("")
    expect(portal.page.get_by_role("alert")).to_contain_text("before its next step")
    portal.button("Stop").click()
    portal.ended("cancelled")
    portal.page.reload()
    expect(portal.replies).to_contain_text("ended before it could read this")
    portal.button("Use as next message").click()
    expect(portal.box).to_have_value("Too late")


def test_files_are_attached_by_button_drop_and_paste(portal, model):
    page = portal.page
    with page.expect_file_chooser() as chooser:
        portal.button("Attach files").click()
    chooser.value.set_files(
        [{"name": name, "mimeType": "text/plain", "buffer": b"hi"} for name in ("a.txt", "b.txt")]
    )
    portal.box.evaluate(GIVE_FILE, ["drop", "报告 #1.txt"])
    portal.box.evaluate(GIVE_FILE, ["paste", "pasted.txt"])
    expect(page.locator(".file-chip[aria-busy=false]")).to_have_count(4)
    portal.button("Remove b.txt").click()
    page.reload()

    model.rules({"steps": [[call("read_file", path="pasted.txt")]]})
    portal.ask("Read these")
    expect(page.locator(".message .file-chip")).to_have_count(3)
    expect(page.locator(".composer .file-chip")).to_have_count(0)
    assert "from paste" in said_by(model.requests()[-1], "tool")[0]

    portal.button("Files").click()
    with page.expect_download() as download:
        portal.dialog.get_by_role("link", name="Download 报告 #1.txt").click()
    assert download.value.path().read_text() == "from drop"


def test_a_file_over_the_limit_is_refused_by_name(portal, tmp_path):
    with (tmp_path / "huge.bin").open("wb") as file:
        file.truncate(51 * 2**20)
    portal.page.locator("input[type=file]").set_input_files(tmp_path / "huge.bin")
    expect(portal.page.get_by_role("alert")).to_have_text("huge.bin is larger than 50 MB.")
    expect(portal.page.locator(".file-chip")).to_have_count(0)


def test_file_names_and_model_output_stay_text(portal, model):
    page = portal.page
    steps = [[call("calculate", expression=HOSTILE)]]
    model.rules({"steps": steps, "think": HOSTILE, "say": HOSTILE})
    portal.box.evaluate(GIVE_FILE, ["drop", HOSTILE])
    portal.ask(HOSTILE)
    for card in page.locator("summary").all():
        card.click()
    portal.button("Files").click()

    for part in (
        ".file-chip",
        ".bubble",
        ".conversation",
        "h1",
        ".call pre",
        ".thinking .markdown",
    ):
        expect(page.locator(part).first).to_contain_text(HOSTILE)
    expect(portal.answers).to_have_text([HOSTILE])
    expect(portal.dialog).to_contain_text("onerror=alert(1)")
    expect(page.locator("img:not(.logo), [onerror]")).to_have_count(0)


def test_a_call_with_an_unknown_outcome_asks_whether_to_run_again(portal, server, model):
    model.rules({"steps": [[call("calculate", expression="1+1")]]})
    run = portal.prepare("Work", autonomy="supervised")
    server.python(f"""
from chat.models import Event
event = Event.objects.get(run={run["id"]!r}, type="approval_requested")
event.data = event.data.replace('"tool"', '"outcome_unknown"')
event.save()""")
    portal.open(f"/c/{run['conversation_id']}")
    expect(portal.approval).to_contain_text("may or may not have taken effect")
    portal.button("Run again").click()
    portal.ended()
    expect(portal.page.locator(".step.call")).to_contain_text("Done")
