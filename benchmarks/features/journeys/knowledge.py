import time

from tests.support.processes import call, script, until

SHELF = "/api/collections/{shelf}"
DOCUMENT = f"{SHELF}/documents/{{document}}"


def add_document(site, how, pages):
    sent = {"file": (f"{site.author.name()}.txt", site.author.document(pages))}
    how(f"POST {SHELF}/documents", files=sent)


def indexed(site):
    time.sleep(0.1)  # so that asking does not slow it down
    listed = site.send(f"GET {SHELF}/documents?limit=1000")["results"]
    return all(document["status"] == "ready" for document in listed) and listed


def seed_documents(site):
    for _ in range(3 * site.scale):
        site.known["shelf"] = site.send("POST /api/collections", {"name": site.author.name()})["id"]
    for _ in range(3 * site.scale):
        add_document(site, site.send, 30)
    until(lambda: indexed(site), 600)


def documents(site):
    new, change = ({"name": site.author.name()} for _ in range(2))
    site.make_and_drop("/api/collections", "collection", new, change)
    site.read(SHELF, f"{SHELF}/documents")
    for note, chinese in (("English", False), ("Chinese", True)):
        site.do(f"GET {SHELF}/search", note=note, params={"q": site.author.text(8, chinese)})
    search = call("search_documents", query=site.author.text(8))
    options = {"collections": [site.known["shelf"]]}
    site.ask("an agent searches", script(steps=[[search]]), options=options)
    with site.timing("a document of ten pages, until it is indexed", bulk=True):
        add_document(site, site.do, 10)
        site.known["document"] = max(each["id"] for each in until(lambda: indexed(site), 600))
    site.read(DOCUMENT, f"{DOCUMENT}?view=text")
    site.do(f"DELETE {DOCUMENT}")
    site.do(f"POST {SHELF}/index")


def seed_memories(site):
    for _ in range(20 * site.scale):
        site.send("POST /api/memories", {"text": site.author.text(12)})


def new_assistant(site):
    return {"name": site.author.name(), "prompt": site.author.text(200)}


def seed_assistants(site):
    for _ in range(5 * site.scale):
        site.known["helper"] = site.send("POST /api/assistants", new_assistant(site))["slug"]


def assistants(site):
    site.make_and_drop("/api/assistants", "assistant", new_assistant(site), {"shared": True})
    site.ask("an assistant", f"@{site.known['helper']} {site.author.text(20)}")
    new, change = ({"text": site.author.text(12)} for _ in range(2))
    site.make_and_drop("/api/memories", "memory", new, change)
    site.do("PATCH /api/instructions", {"text": site.author.text(50)})
    site.read("/api/instructions")
    site.do("DELETE /api/memories")
    seed_memories(site)
