import math

from chat.llm.presets import PRESETS
from tests.api.caller import Caller, refusal, sent
from tests.documents.support import Shelf, long_text, sample
from tests.support.processes import call, script, until

RULES = (
    "Staff get 18 days of leave.\f差旅报销须在四十五天内提交。\fThe café opens at eight.".encode()
)
COUNT_ROWS = """
from django.apps import apps
print(sum(model.objects.count() for model in apps.get_app_config("documents").get_models()))
"""


def test_a_collection_is_indexed_searched_in_both_languages_and_really_deleted(api, server):
    shelf = Shelf(api)
    ids = [shelf.add("rules.txt", RULES), shelf.add("locked.pdf", sample("locked.pdf"))]
    rules, locked = shelf.settled().values()
    assert (rules["status"], rules["pages"]) == ("ready", 3)
    assert (locked["status"], locked["problem"]) == ("failed", "locked")
    assert "password" in locked["notes"][0]
    for query, page in {
        "How much LEAVE do I get?": 1,
        "怎么报销": 2,
        "旅": 2,
        "cafe opening": 3,
    }.items():
        assert shelf.places(query) == [("rules.txt", page)]
    assert shelf.places('" OR * % \\') == shelf.places("") == []
    again = api.post(f"{shelf.url}/documents", files={"file": ("rules.txt", b"other")})
    assert refusal(again) == (400, "invalid_request")
    assert api.get(f"{shelf.url}/documents/{ids[0]}").content == RULES

    assert api.delete(f"{shelf.url}/documents/{ids[0]}").status_code == 204
    assert shelf.places("leave") == []
    assert api.delete(shelf.url).status_code == 204
    assert not any((server.data / "uploads" / each).exists() for each in ids)


def test_chats_and_experts_draw_on_their_own_collections_alone(api, other, model):
    shelf = Shelf(api).holding("rules.txt", RULES)
    chosen = {"collections": [shelf.id]}
    reading = script(steps=[[call("read_document", document="Handbook/rules.txt", page=3)]])
    run = api.ask(f"How much leave? {reading}", options=chosen)
    assert "18 days" in sent(model.requests()[0], "user")[0]
    run.then("When does it open?", options=chosen)
    # Or else a provider's cache would serve none of the conversation.
    assert len({sent(request, "system")[0] for request in model.requests()}) == 1
    searched, read = run.data("tool_result")
    assert searched["reads"] == ["private", "untrusted"] and "opens at eight" in read["content"]
    (page,) = read["sources"]
    assert (page["title"], page["page"], page["quote"]) == (
        "rules.txt",
        3,
        "The café opens at eight.",
    )
    assert f"[{page['number']}] The café" in read["content"]
    assert api.get(page["url"]).content == RULES
    assert other.get(page["url"]).status_code == 404
    assert other.get(f"{run.url}/sources").status_code == 404
    cites = run.then(script(say=f"At eight [{page['number']}]."))
    assert api.get(f"{cites.conversation_url}/export").text.endswith("rules.txt, page 3\n")
    assert "no readable document" in api.ask(reading).data("tool_result")[0]["content"]

    assert api.patch("/api/experts/legal", json=chosen).json()["collections"] == [shelf.id]
    model.reset()
    api.ask("@board How much leave?", options={"experts": ["legal", "cfo"], "rounds": 1})
    prompts = {str(request["messages"]) for request in model.requests()}
    persona = api.read("/api/experts/legal")["persona"][:40]
    assert {(persona in each, "18 days" in each) for each in prompts} == {
        (True, True),
        (False, False),
    }
    model.reset()
    plan = [{"id": "a", "task": reading, "expert": "legal"}]
    team = api.ask("@team Go", options={"plan": plan, "experts": ["legal"]})
    assert "opens at eight" in team.data("tool_result")[-1]["content"]

    assert refusal(other.submit("Hello", options=chosen)) == (404, "not_found")
    assert refusal(other.patch("/api/experts/legal", json=chosen)) == (404, "not_found")
    assert refusal(api.submit("Hello", options={"collections": 1})) == (400, "invalid_request")
    exported = api.get("/api/roster/export", params={"expert": "legal"}).content
    other.post("/api/roster/import", files={"file": ("a.yaml", exported)}).raise_for_status()
    assert other.read("/api/experts/legal")["collections"] == []


def test_embedding_outlasts_a_kill_and_its_failure_is_visible(new_server, model):
    server = new_server(model, AGENTKIT_EMBEDDING_MODEL="embedder")
    with Caller(server, server.token()) as api:
        server.start()
        shelf = Shelf(api)
        model.rules({"model": "embedder", "match": "zookeeper", "fail": [500] * 9})
        shelf.add("diary.txt", long_text(p40="We hired a zookeeper."))
        done = until(lambda: shelf.documents()[0]["embedded"])
        server.kill()
        model.reset()
        server.start()
        (diary,) = shelf.settled().values()
        if diary["status"] == "words_only":  # the retries ran out before the kill
            api.post(f"{shelf.url}/index")
            (diary,) = shelf.settled().values()
        assert (diary["status"], diary["embedded"]) == ("ready", diary["passages"])
        left = (diary["passages"] - done) / PRESETS["compatible"].embedding_batch
        assert model.stat("embeddings") == math.ceil(left)
        # Only one passage has the word, so the others were found by their vectors.
        assert (
            shelf.places("zookeeper")[0] == ("diary.txt", 40) and len(shelf.places("zookeeper")) > 1
        )

        model.rules({"model": "embedder", "fail": [401] * 9})
        shelf.add("rules.txt", RULES)
        rules = shelf.settled()["rules.txt"]
        assert rules["status"] == "words_only" and "API key" in rules["notes"][0]
        run = api.ask("How much leave?", options={"collections": [shelf.id]})
        assert "by their words alone" in run.data("fallback")[0]["message"]
        assert "18 days" in run.data("tool_result")[0]["content"]

        model.reset()
        assert shelf.search("leave")["notes"][0].endswith("words alone: 1.")
        assert api.post(f"{shelf.url}/index").status_code == 202
        assert (
            shelf.settled()["rules.txt"]["status"] == "ready" and not shelf.search("leave")["notes"]
        )
        assert api.delete(shelf.url).status_code == 204
    assert server.python(COUNT_ROWS) == "0"
