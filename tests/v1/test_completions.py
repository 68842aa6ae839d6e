import base64
import io
import json
import socket

import httpx2
import openai
import pytest
from PIL import Image

from tests.api.caller import ENDLESS, SUM, Caller, sent, words
from tests.support.processes import call, script, until

BOTH_WAYS = pytest.mark.parametrize("stream", [False, True])
WRITE = call("write_file", path="a.txt", content="a")
RETRY = {"X-Stainless-Retry-Count": "1"}
URL = "/v1/chat/completions"


def client_of(caller, **options):
    token, http = caller.headers["Authorization"].split()[1], httpx2.Client(verify=False)
    return openai.OpenAI(
        base_url=f"{caller.base_url}/v1", api_key=token, http_client=http, **options
    )


@pytest.fixture
def client(api):
    with client_of(api) as client:
        yield client


def body(content, **fields):
    messages = [{"role": "user", "content": content}] if isinstance(content, str) else content
    return {"model": "agentkit/react", "messages": messages, **fields}


def ask(client, content, stream=False, **fields):
    """A stream is put together by the client's own code."""
    if not stream:
        return client.chat.completions.create(**body(content, **fields))
    asked = body(content, stream_options={"include_usage": True}, **fields)
    with client.chat.completions.stream(**asked) as chunks:
        return chunks.until_done().current_completion_snapshot


def said(completion):
    return completion.choices[0].message.content, completion.choices[0].finish_reason


def run_of(completion):
    return f"/api/runs/{completion.id.removeprefix('chatcmpl-')}"


def picture(color):
    Image.new("RGB", (8, 8), color).save(file := io.BytesIO(), "PNG")
    url = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


@BOTH_WAYS
def test_an_agent_answers_with_its_usage_and_leaves_the_sidebar_alone(api, client, model, stream):
    text = " 四十二,\n\nit is. "
    done = ask(client, script(steps=[[SUM]], say=text), stream, seed=1, extra_body={"new": {}})
    assert said(done) == (text, "stop")
    assert sent(model.requests()[-1], "tool") == ["42"]
    assert done.usage.total_tokens == model.stat("prompt_tokens") + model.stat("completion_tokens")
    assert api.read(run_of(done))["answer"] == text
    assert api.everything("/api/conversations") == []


def test_the_model_is_sent_the_clients_whole_history(client, model):
    theirs = {"id": "c", "type": "function", "function": {"name": "clock", "arguments": "{}"}}
    history = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "One"}, picture("red")]},
        {"role": "assistant", "content": None, "tool_calls": [theirs]},
        {"role": "tool", "tool_call_id": "c", "content": "Noon"},
        {"role": "assistant", "content": [{"type": "text", "text": "Two"}]},
        {"role": "developer", "content": "Rhyme."},
        {"role": "user", "content": "Three"},
        {"role": "user", "content": [picture("red")]},
    ]
    ask(client, history)
    messages = model.requests()[0]["messages"]
    expected = [
        ("system", "Be brief.\\n\\nRhyme.", 0),
        *[("user", "One", 1), ("assistant", "clock", 0), ("user", "Noon", 0)],
        *[("assistant", "Two", 0), ("user", "Three", 1)],
    ]
    for message, (role, text, images) in zip(messages, expected, strict=True):
        whole = json.dumps(message)
        assert (message["role"], text in whole, whole.count("data:image/")) == (role, True, images)


def test_assistants_are_listed_and_answer_and_are_ones_own(api, other, client, model):
    api.post("/api/assistants", json={"name": "Poet", "prompt": "Answer in verse."})
    served = [f"agentkit/{name}" for name in ("react", "chat", "board", "team", "poet")]
    listed = [each.id for each in client.models.list()]
    # Other tests share assistants with everybody on this server.
    assert listed[:4] == served[:4] and served[4] in listed
    with client_of(other) as theirs:
        assert served[4] not in [each.id for each in theirs.models.list()]
    assert client.models.retrieve("agentkit/poet").name == "Poet"
    assert said(ask(client, "Go", True, model="agentkit/poet:scripted")) == (words(20), "stop")
    assert "Answer in verse." in sent(model.requests()[0], "system")[0]
    with client_of(other) as theirs, pytest.raises(openai.NotFoundError):
        ask(theirs, "Go", model="agentkit/poet")


@pytest.mark.parametrize("mode", ["board", "team"])
def test_a_board_or_a_team_streams_its_answer_alone(api, client, model, mode):
    history = [("system", "In Welsh."), ("user", "A"), ("assistant", "Lovely."), ("user", "Why?")]
    messages = [{"role": role, "content": text} for role, text in history]
    done = ask(client, messages, True, model=f"agentkit/{mode}")
    run = api.read(run_of(done))
    assert (run["mode"], *said(done)) == (mode, run["answer"], "stop")
    asked = [json.dumps(each) for each in model.requests()]
    assert any("In Welsh." in each and "Lovely." in each for each in asked)


@BOTH_WAYS
def test_length_and_format_are_passed_on(client, model, stream):
    cut = ask(client, script(quirks=["keeps-limit"]), stream, max_completion_tokens=3)
    assert said(cut) == (words(3), "length")
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
    form = {"type": "json_schema", "json_schema": {"name": "n", "schema": schema}}
    assert json.loads(said(ask(client, "Count", stream, response_format=form))[0]) == {"n": 1}
    form = {"type": "json_object"}
    assert (
        said(ask(client, script(say="```json\n[1]\n```"), stream, response_format=form))[0] == "[1]"
    )
    with pytest.raises(openai.APIError, match="not JSON"):
        ask(client, script(say="One"), stream, response_format=form)


def test_sampling_reaches_the_model_unless_it_is_refused_and_stop_ends_the_answer(client, model):
    sampling = {"temperature": 0, "top_p": 0.5, "seed": 7}
    done = ask(client, script(reject=["top_p"], say="A\nEND B"), stop="\nEND", **sampling)
    assert said(done) == ("A", "stop")
    assert [model.requests()[-1].get(name) for name in sampling] == [0, None, 7]


@pytest.mark.parametrize(("stream", "mode"), [(False, "chat"), (True, "react")])
def test_the_clients_tools_are_called_and_their_results_come_back(client, model, stream, mode):
    # It has the name of one of the agent's own.
    function = {"name": "read_file", "parameters": {"type": "object"}}
    asked = {"model": f"agentkit/{mode}", "tools": [{"type": "function", "function": function}]}
    own = [[SUM]] if mode == "react" else []
    question = script(steps=[*own, [call("read_file", name=each) for each in "甲乙"]])
    first = ask(client, question, stream, **asked).choices[0]
    calls = first.message.tool_calls
    assert (first.finish_reason, first.message.content or "") == ("tool_calls", "")
    assert [json.loads(each.function.arguments)["name"] for each in calls] == ["甲", "乙"]
    offered = [each["function"] for each in model.requests()[-1]["tools"]]
    assert [each for each in offered if each["name"] == "read_file"] == [function]

    history = [
        {"role": "user", "content": "Read"},
        {"role": "assistant", "tool_calls": [each.model_dump() for each in calls]},
        {"role": "tool", "tool_call_id": calls[0].id, "content": "Found"},
    ]
    assert said(ask(client, history, stream, **asked)) == (words(20), "stop")
    assert sent(model.requests()[-1], "tool")[len(own) :] == ["Found", "[No result.]"]
    forced = ask(client, [*history, history[0]], stream, tool_choice="required", **asked)
    assert forced.choices[0].message.tool_calls[0].function.name == "read_file"
    request = model.requests()[-1]
    assert (len(request["tools"]), sent(request, "tool")[0]) == (1, "Found")


@BOTH_WAYS
def test_the_agents_own_work_is_kept_between_the_clients_calls(client, model, stream):
    asked = {"tools": [{"type": "function", "function": {"name": "clock"}}]}
    steps = [[WRITE], [call("clock"), SUM], [call("read_file", path="a.txt")], [call("clock")]]
    quirks = ["echo-signature", "echo-reasoning"]
    history = [{"role": "user", "content": script(steps=steps, think="Hm.", quirks=quirks)}]
    for hour in ("One", "Two"):
        (made,) = ask(client, history, stream, **asked).choices[0].message.tool_calls
        history.append({"role": "assistant", "tool_calls": [made.model_dump()]})
        history.append({"role": "tool", "tool_call_id": made.id, "content": hour})
    assert said(ask(client, history, stream, **asked)) == (words(20), "stop")
    _written, one, passed_over, *rest = sent(model.requests()[-1], "tool")
    assert (one, "not run" in passed_over, rest) == ("One", True, ["a", "Two"])
    assert model.stat("requests") == 5


def test_a_clients_call_leads_to_no_other_users_work(client, other, model):
    asked = {"tools": [{"type": "function", "function": {"name": "clock"}}]}
    first = ask(client, script(steps=[[SUM], [call("clock")]]), **asked)
    (made,) = first.choices[0].message.tool_calls
    history = [
        {"role": "user", "content": "When?"},
        {"role": "assistant", "tool_calls": [made.model_dump()]},
        {"role": "tool", "tool_call_id": made.id, "content": "Noon"},
    ]
    assert other.post(URL, json=body(history, **asked)).status_code == 200
    assert sent(model.requests()[-1], "tool") == ["Noon"]


def test_what_is_refused_of_a_clients_request_changes_no_other(client, model):
    form = {"type": "json_schema", "json_schema": {"name": "a", "schema": {"type": "object"}}}
    ask(client, script(say="{}", quirks=["no-json-schema"]), response_format=form)
    ask(client, "Again", response_format=form)
    assert model.requests()[-1]["response_format"]["type"] == "json_schema"


def test_a_call_that_needs_approval_is_denied(client, model):
    ask(client, script(steps=[[call("delete_file", path="a")]]))
    assert "denied" in sent(model.requests()[-1], "tool")[0]


def test_earlier_answers_count_as_foreign_text(client, model):
    remember = {"role": "user", "content": script(steps=[[call("remember", fact="A")]])}
    ask(client, [{"role": "user", "content": "A"}, {"role": "assistant", "content": "B"}, remember])
    assert "denied" in sent(model.requests()[-1], "tool")[0]
    ask(client, [remember])
    assert "denied" not in sent(model.requests()[-1], "tool")[0]


def test_a_retried_attempt_continues_the_stream_or_ends_it(client):
    assert said(ask(client, script(cut=5, rate=200), True)) == (words(20), "stop")
    with pytest.raises(openai.APIError) as raised:
        ask(client, script(cut=5, rate=200, stamp=True), True)
    assert raised.value.code == "provider_cut"


@BOTH_WAYS
def test_a_failure_has_its_status_and_is_not_retried(client, model, stream):
    with pytest.raises(openai.InternalServerError) as raised:
        ask(client, script(fail=[401] * 9), stream)
    assert (raised.value.code, raised.value.type) == ("provider_auth", "server_error")
    assert "SECRET" not in raised.value.message
    assert model.stat("requests") == 1


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"model": "gpt"}, 404),
        ({"model": "agentkit/task"}, 404),
        ({"model": "agentkit/react:unlisted"}, 400),
        ({"n": 2}, 400),
        ({"logprobs": True}, 400),
        ({"model": "agentkit/board", "tools": [{"function": {"name": "clock"}}]}, 400),
        ({"tool_choice": "required"}, 400),
        ({"messages": [{"role": "system", "content": "a"}]}, 400),
        ({"messages": [{"role": "user", "content": "a\0"}]}, 400),
        (
            {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": "a"}]}]},
            400,
        ),
        ({"messages": [{"role": "user", "content": "ab" * 2**20 + "c"}]}, 413),
    ],
)
def test_what_cannot_be_done_is_refused_in_openais_shape(api, model, fields, status):
    response = api.post(URL, json=body("Hello", **fields))
    assert response.status_code == status
    assert response.json()["error"].keys() == {"message", "type", "param", "code"}
    assert model.stat("requests") == 0


def test_leaving_a_stream_cancels(api, client, model):
    with client.chat.completions.create(**body(ENDLESS, stream=True)) as chunks:
        first = next(chunks)
    until(lambda: api.read(run_of(first))["status"] == "cancelled")


def leave(caller, asked, model, requests):
    """Sends a request, and hangs up once the model has had that many."""
    content, address = json.dumps(asked).encode(), caller.base_url
    head = f"POST {URL} HTTP/1.1\r\nHost: {address.host}\r\nContent-Length: {len(content)}\r\n"
    with socket.create_connection((address.host, address.port)) as connection:
        connection.sendall(
            f"{head}Authorization: {caller.headers['Authorization']}\r\n\r\n".encode()
        )
        connection.sendall(content)
        until(lambda: model.stat("requests") == requests)
    until(lambda: model.stat("active") == 0)


def test_a_clients_retry_repeats_no_side_effect(api, model):
    model.rules({"steps": [[WRITE]], "rate": 1, "tokens": 100})
    leave(api, body("Write"), model, requests=2)
    again = api.post(URL, json=body("Write"), headers=RETRY)
    assert (again.status_code, again.headers["X-Should-Retry"]) == (409, "false")
    assert again.json()["error"]["code"] == "not_repeated"
    assert model.stat("requests") == 2


def test_a_clients_retry_starts_afresh_if_nothing_was_changed(api, model):
    model.rules({"steps": [[SUM]], "rate": 1, "tokens": 100})
    leave(api, body("Add"), model, requests=2)
    model.rules({"say": "Done"})
    again = api.post(URL, json=body("Add"), headers=RETRY).json()
    assert again["choices"][0]["message"]["content"] == "Done"


def test_only_a_retry_or_a_key_gets_an_earlier_answer(api, other):
    def run_id(caller, headers):
        return caller.post(URL, json=body("Same"), headers=headers).json()["id"]

    first, second, key = run_id(api, {}), run_id(api, {}), {"Idempotency-Key": "k"}
    assert first != second == run_id(api, RETRY) != run_id(other, RETRY)
    assert second != run_id(api, key) == run_id(api, key)


RESTRICT = """
from chat.budgets.models import Limit
from chat.rights.models import Rule
Limit.objects.create(who="everyone", period="run", tokens=1500)
Rule.objects.create(subject="tool:write_file")
"""


def test_limits_rights_and_crashes(new_server, model):
    server = new_server(model, AGENTKIT_MAX_RUNS_PER_USER="1")
    server.python(RESTRICT)
    with Caller(server.start(), server.token()) as api, client_of(api) as client:
        with pytest.raises(openai.RateLimitError) as raised:
            ask(client, "Long " * 3000)
        assert (raised.value.code, raised.value.type) == ("budget", "insufficient_quota")
        capped = ask(
            client, script(tokens=5000, quirks=["keeps-limit"]), True, model="agentkit/chat"
        )
        assert said(capped)[0].startswith(words(100)) and said(capped)[1] == "length"
        before, offered = ask(client, "Same"), json.dumps(model.requests())
        assert "read_file" in offered and '"write_file"' not in offered

        with client.chat.completions.create(**body(ENDLESS, stream=True)) as chunks:
            holding = run_of(next(chunks))
            assert api.post(URL, json=body("Same")).status_code == 429
        until(lambda: api.read(holding)["status"] == "cancelled")
        assert api.post(URL, json=body("Same"), headers=RETRY).json()["id"] != before.id

        server.python("from chat.budgets.models import Limit; Limit.objects.all().delete()")
        model.rules({"quirks": ["stall"]})
        asked = body("Crash", stream=True, model="agentkit/chat")
        with client.chat.completions.create(**asked) as chunks:
            first = next(chunks)
            model.rules({"say": "Recovered"})
            server.kill()
        server.start()
        again = list(client.chat.completions.create(**asked, extra_headers=RETRY))
        assert {each.id for each in again} == {first.id}
        assert "".join(each.choices[0].delta.content or "" for each in again) == "Recovered"
