import json
from datetime import timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.compatible import expiry, replying
from chat.compatible.models import Exchange
from chat.compatible.schemas import CompletionRequest
from chat.compatible.telling import Teller
from chat.errors import Refusal
from chat.llm.messages import Call
from chat.models import Run, Upload
from chat.models.conversations import workspace_folder
from chat.protocol import Error, FinalAnswer, RunFinished, Source, Token, ToolCall, ToolResult
from chat.runs.log import Row
from chat.runs.starting import Started


def streamed(*events, **given):
    teller = Teller(**given)
    return "".join(each.get("content", "") for event in events for each in teller.tell(*event))


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.text("ab", min_size=1, max_size=2), min_size=1, max_size=3), min_size=1)
)
def test_a_stream_that_ends_well_is_the_answer_whatever_was_attempted(attempts):
    answer = "".join(attempts[-1])
    tokens = [
        ("model-1", Token(text=text, attempt=number))
        for number, pieces in enumerate(attempts, 1)
        for text in pieces
    ]
    if all(answer.startswith("".join(pieces)) for pieces in attempts):
        assert streamed(*tokens, ("", FinalAnswer(text=answer))) == answer
    else:
        with pytest.raises(Refusal, match="provider_cut"):
            streamed(*tokens, ("", FinalAnswer(text=answer)))


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.text("abc", min_size=1, max_size=3), min_size=1, max_size=6)] * 2)
def test_a_stop_sequence_ends_the_text_however_it_is_split(pieces, stops):
    answer = "".join(pieces)
    starts = (answer[:end] for end in range(len(answer) + 1))
    written = next((each for each in starts if each.endswith(tuple(stops))), None)
    expected = answer if written is None else min(map(written.removesuffix, stops), key=len)
    tokens = [("model-1", Token(text=text, attempt=1)) for text in pieces]
    assert streamed(*tokens, ("", FinalAnswer(text=answer)), stops=stops) == expected


def test_turns_are_set_apart_and_cited_sources_follow():
    sources = [Source(url=f"https://{number}.test", number=number) for number in (1, 2)]
    text = streamed(
        ("model-1", Token(text="I will look.", attempt=1)),
        ("model-1/call-1", ToolResult(call_id="a", ok=True, content="", sources=sources)),
        ("model-1/call-1/model-1", Token(text="Inner", attempt=1)),
        ("model-2", Token(text="Yes [2, 3].", attempt=1)),
        ("", FinalAnswer(text="Yes [2, 3].")),
    )
    assert text == "I will look.\n\nYes [2, 3].\n\nSources:\n- [2] <https://2.test>"


@pytest.mark.parametrize("live", [False, True])
def test_words_that_look_like_a_call_stay_words(live):
    words, call = (
        "Write `<tool_use>` first.",
        Call(id="a", name="f", arguments='{"a": "<tool_use>"}'),
    )
    called = ToolCall(call_id=call.id, name=call.name, arguments=call.parsed)
    text = streamed(
        ("model-1", Token(text=words, attempt=1)),
        ("model-1/tool-1", called),
        ("model-1/tool-2", called),
        ("", FinalAnswer(text=words + call.plain() * 2)),
        live=live,
        theirs={"f"},
        parallel=False,
    )
    assert text == words


@pytest.mark.parametrize(("stream", "sign"), [(True, b": keep-alive\n\n"), (False, b"\n")])
async def test_a_silence_is_broken_and_a_late_failure_is_told(monkeypatch, stream, sign):
    error = Error(code="provider_stalled", message="a")

    async def follow(*given):
        yield []
        yield [Row.of("r", 1, "", RunFinished(status="failed", outcome="error", error=error))]

    monkeypatch.setattr(replying, "HELD_SECONDS", -1)
    monkeypatch.setattr(replying, "admit", lambda *given: Started("r", None, []))
    monkeypatch.setattr(replying, "abandon", lambda run_id: None)
    monkeypatch.setattr(replying.hub, "follow", follow)
    asked = CompletionRequest(model="m", messages=[{"role": "user"}], stream=stream)
    call = SimpleNamespace(asked=asked, transcript=SimpleNamespace(wants_json=False, tools=[]))
    first, last = [piece async for piece in await replying.Reply(call).response()]
    assert first.endswith(sign)
    assert json.loads(last.removeprefix(b"data: "))["error"]["code"] == "provider_stalled"


def test_old_requests_go_with_their_files(admin_user, django_capture_on_commit_callbacks):
    shared, single = (Upload.objects.create(owner=admin_user, size=1) for _ in "ab")
    old, new = (Run.objects.create(owner=admin_user) for _ in "ab")
    for run, age, images in ((old, 31, [shared, single]), (new, 29, [shared])):
        made = run.created_at - timedelta(days=age)
        exchange = Exchange.objects.create(id=run.pk, run=run, owner=admin_user, created_at=made)
        exchange.images.set(images)
        workspace_folder(run.pk).mkdir(parents=True)
    with django_capture_on_commit_callbacks(execute=True):
        assert [expiry.forget_some(), expiry.forget_some()] == [True, False]
    assert (Run.objects.get(), Upload.objects.get()) == (new, shared)
    assert [workspace_folder(run.pk).exists() for run in (old, new)] == [False, True]
