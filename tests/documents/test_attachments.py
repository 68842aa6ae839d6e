from tests.api.caller import refusal, sent
from tests.documents.support import long_text, sample
from tests.support.processes import call, script


def results(run):
    return [each["content"] for each in run.data("tool_result")]


def test_short_documents_are_in_the_prompt_and_what_is_unreadable_is_told(api, model):
    files = [api.upload(name, sample(name))["id"] for name in ("manual.pdf", "scan.pdf")]
    run = api.ask(attachments=files)
    (question,) = sent(model.requests()[-1], "user")
    assert "[Page 1]\nThe warranty lasts two years." in question
    assert "scan.pdf is a scan" in question
    partly, wholly = (each["message"] for each in run.data("fallback"))
    assert partly.endswith("could not be read: 2.") and "OCR" in wholly
    found = run.then(script(steps=[[call("search_documents", query="更换")]]))
    assert results(found)[0].startswith('<passage document="manual.pdf" page="4">')


def test_a_long_document_is_searched_and_read_by_page(api, model):
    file = api.upload("diary.txt", long_text(p31="We hired a zookeeper."))
    calls = [
        call("search_documents", query="Who was hiring zookeepers?"),
        call("read_document", document="diary.txt", page=31),
        call("read_document", document="diary.txt", page=41),
        call("read_document", document="other.txt"),
    ]
    run = api.ask(script(steps=[[each] for each in calls]), attachments=[file["id"]])
    first = model.requests()[0]
    assert len(sent(first, "user")[0]) < 2000
    assert "search_documents" in [tool["function"]["name"] for tool in first["tools"]]
    found, pages, beyond, unknown = results(run)
    assert found.startswith('<passage document="diary.txt" page="31">')
    assert 'page="31">\n[1] Day 31.' in pages and "zookeeper" in pages and "For more" in pages
    assert "has 40 pages" in beyond and "include: diary.txt" in unknown
    assert run.data("tool_result")[0]["reads"] == ["private", "untrusted"]


def test_a_search_follows_a_file_that_changes_and_deleting_leaves_nothing(api, server):
    file, shared = api.upload("a.txt", b"apples"), api.upload("b.png")
    look = call("search_documents", query="apples pears")
    rewrite, delete = (
        call("write_file", path="a.txt", content="pears"),
        call("delete_file", path="a.txt"),
    )
    run = api.ask(
        script(steps=[[rewrite], [look], [delete], [look]]),
        attachments=[file["id"], shared["id"]],
        autonomy="autonomous",
    )
    _, changed, _, gone = results(run)
    assert "pears" in changed and "apples" not in changed and "Nothing matches" in gone

    api.ask("Look", attachments=[shared["id"]])
    assert refusal(api.delete(f"/api/files/{file['id']}")) == (400, "invalid_request")
    assert api.delete(run.conversation_url).status_code == 204
    loose = api.upload("c.txt")
    assert api.delete(f"/api/files/{loose['id']}").status_code == 204
    kept = [(server.data / "uploads" / each["id"]).exists() for each in (file, shared, loose)]
    assert kept == [False, True, False]


def test_no_preview_can_run_script_on_this_origin(api):
    kinds = {"a.svg": "image/svg+xml", "a.HTML": "text/html", "a.xml": "application/octet-stream"}
    for name, kind in (kinds | {"a.pdf": "application/pdf"}).items():
        headers = api.get(f"/api/files/{api.upload(name, b'<p>')['id']}?view=inline").headers
        assert headers["Content-Type"].startswith(kind)
        assert headers["X-Content-Type-Options"] == "nosniff"
        policy = "sandbox; default-src 'none'" if name in kinds else "script-src 'none'"
        assert headers["Content-Security-Policy"].startswith(policy)


def test_a_preview_gives_the_beginning_of_a_file_as_text(api):
    def shown(name, content):
        return api.get(f"/api/files/{api.upload(name, content)['id']}?view=text")

    rows = shown("a.csv", '城市;备注\r\n上海;"一;\n二"\r\n'.encode("utf-16")).json()
    assert rows == {
        "pages": [],
        "rows": [["城市", "备注"], ["上海", "一;\n二"]],
        "truncated": False,
    }
    cut = shown("a.txt", "长文".encode() * 20_000).json()
    assert cut["truncated"] and cut["pages"][0].startswith("长文" * 16_000)
    assert shown("a.pptx", sample("deck.pptx")).json()["pages"][1].startswith("# Plan")
    assert refusal(shown("a.zip", sample("deck.pptx"))) == (400, "invalid_request")
