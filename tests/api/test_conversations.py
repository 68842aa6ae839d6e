from tests.api.caller import ENDLESS, Run, refusal, sent
from tests.support.processes import call, script, until

WRITES = script(steps=[[call("write_file", path="a.txt", content="a")]])


def titles(caller, **parameters):
    return [each["title"] for each in caller.everything("/api/conversations", **parameters)]


def contents(conversation):
    return [message["content"] for message in conversation["messages"]]


def test_a_conversation_is_created_renamed_and_deleted(api):
    url = f"/api/conversations/{api.new_conversation('Plans')}"
    empty = dict.fromkeys(["board", "debate", "collaboration", "active_run_id"])
    assert api.read(url).items() >= {"title": "Plans", "messages": [], **empty}.items()
    assert api.patch(url, json={"title": " 计划 "}).json()["title"] == "计划"
    assert refusal(api.patch(url, json={"title": " "})) == (400, "invalid_request")
    assert api.delete(url).status_code == 204
    assert refusal(api.get(url)) == (404, "not_found")


def test_a_conversation_can_be_created_without_a_body(api):
    assert api.post("/api/conversations").status_code == 201


def test_a_refused_request_changes_nothing(api):
    url = f"/api/conversations/{api.new_conversation('Plans')}"
    assert api.patch(url, json={"title": "New", "branch": "nowhere"}).status_code == 404
    assert api.post("/api/conversations", json={"title": "a" * 201}).status_code == 400
    assert titles(api) == ["Plans"]


def test_the_list_is_paged_with_the_latest_used_first(api):
    ids = [api.new_conversation(title) for title in "abcde"]
    api.ask("Hello", conversation_id=ids[1])
    assert titles(api) == titles(api, limit=2) == titles(api, limit=5) == list("bedca")


def test_a_running_conversation_names_its_run_and_its_settings(api):
    run = api.start(ENDLESS, autonomy="supervised")
    shown = {"active_run_id": run.id, "autonomy": "supervised", "model": "scripted"}
    assert run.conversation().items() >= shown.items()
    assert api.everything("/api/conversations")[0]["active_run_id"] == run.id


def test_messages_and_runs_come_in_pages(api, model):
    model.rules({"says": ["A", "B", "C"]})
    first = api.ask("a")
    runs = [first, first.then("b"), first.then("c")]
    newest = first.conversation(limit=4)
    earlier = api.read(newest["earlier"])
    assert (contents(earlier), contents(newest)) == (["a", "A"], ["b", "B", "c", "C"])
    assert earlier["earlier"] is None
    listed = api.everything(f"{first.conversation_url}/runs", limit=2)
    assert listed == [run.state() for run in runs]


def test_an_edit_is_a_branch_and_the_model_gets_only_the_chosen_path(api, model):
    model.rules({"says": ["A", "B", "C", "D", "E"]})
    run = api.ask("a")
    run.then("b")
    run.then("c")
    original = run.messages()[2]["id"]
    run.then("d", edit=original)
    assert sent(model.requests()[-1], "user", "assistant") == ["a", "A", "d"]
    edited = run.messages()[2]
    assert edited["siblings"] == [original, edited["id"]]

    back = api.patch(run.conversation_url, json={"branch": original}).json()
    assert contents(back) == list("aAbBcC")
    run.then("e")
    assert sent(model.requests()[-1], "user", "assistant") == list("aAbBcCe")


def test_regenerate_adds_an_answer_beside_the_first(api, model):
    model.rules({"says": ["First", "Second"]})
    run = api.ask("a")
    first = run.messages()[1]["id"]
    run.then(regenerate=first)
    assert sent(model.requests()[-1], "user", "assistant") == ["a"]
    question, answer = run.messages()
    assert (question["siblings"], answer["siblings"]) == ([question["id"]], [first, answer["id"]])
    assert answer["content"] == "Second"


def test_a_branch_must_start_at_a_fitting_message_of_the_same_conversation(api):
    run, elsewhere = api.ask("a"), api.ask("b")
    question, answer = (message["id"] for message in run.messages())
    foreign = elsewhere.messages()[0]["id"]
    for fields in ({"edit": answer}, {"regenerate": question}, {"edit": foreign}):
        response = api.submit("c", conversation_id=run.conversation_id, **fields)
        assert refusal(response) == (404, "not_found")
    assert refusal(api.patch(run.conversation_url, json={"branch": foreign})) == (404, "not_found")


def test_the_branch_cannot_change_under_a_run(api):
    run = api.start(ENDLESS)
    response = api.patch(run.conversation_url, json={"branch": run.messages()[0]["id"]})
    assert refusal(response) == (409, "conversation_busy")


def test_clear_stops_the_run_and_forgets_the_messages_but_keeps_the_files(api, model):
    run = api.ask(WRITES)
    api.start(ENDLESS, conversation_id=run.conversation_id).stalled()
    assert api.post(f"{run.conversation_url}/clear").status_code == 204
    until(lambda: model.stat("aborted"))
    assert (run.messages(), run.files()) == ([], ["a.txt"])
    run.then("Afresh")
    assert sent(model.requests()[-1], "user", "assistant", "tool") == ["Afresh"]


def test_delete_stops_the_run_and_removes_the_workspace(api, model, server):
    run = api.ask(WRITES)
    workspace = server.data / "workspaces" / run.conversation_id
    assert workspace.exists()
    running = api.start(ENDLESS, conversation_id=run.conversation_id).stalled()
    api.delete(run.conversation_url)
    until(lambda: model.stat("aborted"))
    assert not workspace.exists()
    assert refusal(api.get(running.url)) == (404, "not_found")


def test_a_title_is_the_first_words_until_a_written_one_is_asked_for(api, model):
    model.rules({"match": "Write a title", "say": '"Pricing plans."\nMore'})
    run = api.ask("What should\nwe charge?")
    assert (titles(api), model.stat("requests")) == (["What should we charge?"], 1)
    assert run.conversation()["active_status"] is None
    Run(api, **api.post(f"{run.conversation_url}/title").json()).settled()
    assert titles(api) == titles(api, q="pricing") == ["Pricing plans"]
    assert len(run.messages()) == 2


def test_an_empty_conversation_gets_no_written_title(api):
    response = api.post(f"/api/conversations/{api.new_conversation()}/title")
    assert refusal(response) == (400, "invalid_request")


def test_regenerate_keeps_the_autonomy(api):
    run = api.ask(script(steps=[[call("list_files")]]), autonomy="supervised")
    run.decide(True)
    run.settled()
    assert run.then(regenerate=run.messages()[1]["id"]).state()["status"] == "waiting"
    listed = api.everything("/api/conversations")[0]
    assert listed["active_status"] == run.conversation()["active_status"] == "waiting"


def test_an_answer_longer_than_the_context_is_still_followed_up(new_server, new_user, model):
    settings = {
        "OPENAI_BASE_URL": model.url,
        "AGENTKIT_MODEL": "m",
        "AGENTKIT_CONTEXT_SIZE": "4000",
    }
    first = new_user(new_server(**settings).start()).ask(script(tokens=4000))
    assert first.then(script(say="Short.")).data("compress")
    assert model.requests()[-1]["messages"][2]["content"].startswith("w0 w1 w2")


def test_pinned_conversations_come_first_and_archived_ones_are_set_aside(api):
    ids = {title: api.new_conversation(title) for title in "abcde"}

    def mark(title, **change):
        return api.patch(f"/api/conversations/{ids[title]}", json=change)

    for title in "abd":
        assert mark(title, pinned=True).json()["pinned"]
    assert mark("d", archived=True).json().items() >= {"pinned": False, "archived": True}.items()
    assert refusal(mark("c", pinned=True, archived=True)) == (400, "invalid_request")
    assert [titles(api, limit=limit) for limit in (1, 2, 3, 9)] == [list("baec")] * 4
    assert titles(api, archived=True) == titles(api, q="d") == ["d"]
    mark("a", pinned=False)
    api.ask("Hello again", conversation_id=ids["d"])
    assert (titles(api), titles(api, archived=True)) == (list("bdeca"), [])
