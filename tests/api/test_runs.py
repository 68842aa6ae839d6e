from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.api.caller import ENDLESS, STREAM, SUM, Run, frames, refusal, sent, texts, words
from tests.support.processes import call, script


def test_a_run_is_accepted_and_can_be_waited_for(api):
    run = api.start(script(say="Forty-two."))
    expected = {
        "id": run.id,
        "conversation_id": run.conversation_id,
        "mode": "react",
        "status": "succeeded",
        "outcome": "success",
        "answer": "Forty-two.",
        "result": None,
        "error": None,
    }
    assert run.settled().items() >= expected.items()


def test_wait_gives_the_state_so_far_when_its_time_is_up(api):
    run = api.start(ENDLESS).stalled()
    state = api.read(run.url, wait=0.1)
    assert (state["status"], state["outcome"], state["answer"]) == ("running", None, None)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.get, run.url, params={"wait": 50})
        api.delete(run.conversation_url)
        assert refusal(waiting.result()) == (404, "not_found")


def test_a_run_can_answer_with_its_events(api):
    body = {"content": script(think="Hm.", steps=[[SUM]], say="It is 42.")}
    with api.stream("POST", "/api/runs", json=body, headers=STREAM) as response:
        assert response.headers["Content-Type"] == "text/event-stream"
        received = list(frames(response))
    events = [frame["data"] for frame in received]
    assert [(f["id"], f["event"]) for f in received] == [(str(e["seq"]), e["type"]) for e in events]
    assert list(dict.fromkeys(event["type"] for event in events)) == [
        *("run_started", "thinking", "tool_call", "tool_result"),
        *("token", "final_answer", "run_finished"),
    ]
    assert events[-1]["data"] == {"status": "succeeded", "outcome": "success"}
    assert events == api.everything(f"/api/runs/{events[0]['run_id']}/events")


def test_leaving_the_stream_does_not_cancel(api):
    body = {"content": script(tokens=10, rate=30)}
    with api.stream("POST", "/api/runs", json=body, headers=STREAM) as response:
        first = next(frames(response))["data"]
    assert Run(api, first["run_id"], first["conversation_id"]).settled()["answer"] == words(10)


def test_a_greeting_goes_to_chat_without_tools(api, model):
    assert api.ask("你好！").state()["mode"] == "chat"
    (request,) = model.requests()
    assert "tools" not in request


def test_a_conversation_takes_one_run_at_a_time(api):
    run = api.start(ENDLESS)
    assert refusal(api.submit("More", conversation_id=run.conversation_id)) == (
        409,
        "conversation_busy",
    )
    assert len(run.messages()) == 2


def keyed(caller, content, key="k", **headers):
    headers["Idempotency-Key"] = key
    return caller.post("/api/runs", json={"content": content}, headers=headers)


def test_requests_with_one_key_start_one_run_even_at_once(api, model):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: keyed(api, "Once").json(), range(4)))
    assert answers == [answers[0]] * 4
    Run(api, **answers[0]).settled()
    assert keyed(api, "Once").json() == answers[0]
    assert model.stat("requests") == len(api.everything("/api/conversations")) == 1


def test_a_repeated_request_for_a_stream_replays_it(api):
    first, second = (keyed(api, "Once", **STREAM) for _ in range(2))
    assert "run_finished" in first.text
    assert list(frames(first)) == list(frames(second))


def test_a_key_is_bound_to_its_request_and_its_user(api, other):
    mine = keyed(api, "One").json()
    assert refusal(keyed(api, "Another")) == (409, "idempotency_conflict")
    assert keyed(other, "One").json()["run_id"] != mine["run_id"]


def test_steps_that_run_out_still_give_an_answer(api):
    steps = [[call("calculate", expression=f"{number}+1")] for number in range(9)]
    run = api.ask(script(steps=steps, say="So far, so good."), max_steps=2)
    state = run.state()
    assert (state["outcome"], state["answer"]) == ("timeout", "So far, so good.")
    assert len(run.data("tool_result")) == 2


@pytest.mark.parametrize("cap", [1, 1500])
def test_max_tokens_caps_a_run(api, cap):
    state = api.ask(script(tokens=5000), max_tokens=cap).state()
    assert (state["status"], state["outcome"]) == ("succeeded", "budget")
    assert state["answer"].strip()
    assert state["usage"]["total_tokens"] <= cap


def test_a_reply_cut_at_its_length_says_so(api):
    assert api.ask(script(quirks=["length-reason"])).state()["outcome"] == "truncated"


def test_a_later_attempt_replaces_the_text_of_a_cut_one(api):
    run = api.ask(script(tokens=8, cut=3))
    second = [event for event in run.events() if event["data"].get("attempt") == 2]
    assert texts(second) == {"model-1": words(8)}
    assert run.state()["answer"] == words(8)


def test_the_trace_shows_every_request_to_the_model(api, model):
    run = api.ask(script(steps=[[SUM]], fail=[500], tokens=7))
    trace = api.read(f"{run.url}/trace")
    assert [(step["name"], step["attempt"], step["status"]) for step in trace["steps"]] == [
        ("scripted", 1, "provider_unavailable"),
        ("scripted", 2, "ok"),
        ("calculate", 1, "ok"),
        ("scripted", 1, "provider_unavailable"),
        ("scripted", 2, "ok"),
    ]
    assert model.stat("requests") == 4
    usage = run.state()["usage"]
    assert usage == trace["usage"]
    assert usage["total_tokens"] == usage["prompt_tokens"] + 8
    assert (usage["cost"], usage["estimated"]) == (None, False)


def test_usage_that_the_provider_leaves_out_is_estimated(api):
    usage = api.ask(script(quirks=["no-usage"])).state()["usage"]
    assert usage["estimated"] and usage["prompt_tokens"] and usage["completion_tokens"]


def test_a_later_turn_is_sent_the_earlier_tool_results(api, model):
    api.ask(script(steps=[[SUM]])).then(script(say="Yes."))
    assert sent(model.requests()[-1], "tool") == ["42"]


def test_the_latest_feedback_stands(api):
    run = api.ask("Rate me")
    assert run.post("feedback", rating=1).json() == {"rating": 1, "comment": ""}
    assert run.post("feedback", rating=-1, comment="Wrong").status_code == 200
    assert run.messages()[-1]["run"]["rating"] == -1


@pytest.mark.parametrize("rating", [0, 5, "1", True, None])
def test_a_rating_is_one_or_minus_one(api, rating):
    assert refusal(api.ask("Rate me").post("feedback", rating=rating)) == (400, "invalid_request")
