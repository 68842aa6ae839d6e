import asyncio

import pytest

from chat.durable import Parked, Scope
from chat.engine.react import execute
from chat.engine.routing import route, without_mention
from chat.llm.messages import Message
from chat.tools.policy import needs_approval
from chat.tools.tool import Tool, tool
from tests.core.memory import Crash
from tests.support.processes import call, script


@pytest.fixture
def run(make_agent, journal):
    async def go(steps, **fields):
        message = Message("user", script(steps=steps, say="Done."))
        return await execute(make_agent(**fields), Scope(journal), [message])

    return go


@pytest.fixture
def sent():
    return []


@pytest.fixture
def send(sent):
    @tool("write")
    async def send(to: str) -> str:
        sent.append(to)
        if to == "crash" and len(sent) == 1:
            raise Crash
        return "Sent."

    return send


async def test_a_read_is_not_repeated_after_the_write_that_followed_it(run, journal, monkeypatch):
    text = ["old"]

    @tool("read")
    async def look() -> str:
        return text[-1]

    @tool("idempotent", confined=True)
    async def change() -> str:
        text.append("new")
        if len(text) == 2:
            raise Crash
        return "Changed."

    monkeypatch.setattr("chat.engine.calls.QUICK_SECONDS", 60)
    steps, tools = [[call("look"), call("change")]], (look, change)
    with monkeypatch.context() as crash, pytest.raises(Crash):
        crash.setattr(journal, "jot", lambda *uncommitted: None)
        await run(steps, tools=tools)
    await run(steps, tools=tools)
    assert [each.content for each in journal.of_type("tool_result")] == ["old", "Changed."]


async def test_reads_run_together_and_writes_in_order(run):
    happened, together = [], asyncio.Barrier(2)

    @tool("read")
    async def look(at: str) -> str:
        async with asyncio.timeout(10):
            await together.wait()
        happened.append(at)
        return at

    @tool("idempotent", confined=True)
    async def put(at: str) -> str:
        await asyncio.sleep(0.02 if at == "slow" else 0)
        happened.append(at)
        return at

    looks = [call("look", at="look")] * 2
    await run([[*looks, call("put", at="slow"), call("put", at="fast"), *looks]], tools=(look, put))
    assert happened == ["look", "look", "slow", "fast", "look", "look"]


async def test_a_short_cycle_is_stopped(run, journal):
    cycle = [[call("calculate", expression=number)] for number in "12"]
    assert (await run(cycle * 9)).outcome == "timeout"
    assert len(journal.of_type("tool_call")) == 6


async def test_a_repeated_call_that_makes_progress_goes_on(run):
    numbers = iter(range(99))

    @tool("read")
    def poll() -> str:
        return str(next(numbers))

    assert (await run([[call("poll")]] * 8, tools=(poll,))).outcome == "success"


async def test_a_tool_that_hangs_is_given_up(run, journal):
    async def hang() -> str:
        await asyncio.Event().wait()

    await run([[call("hang")]], tools=(Tool(hang, "read", seconds=0.01),))
    assert "did not finish" in journal.of_type("tool_result")[0].content


@pytest.mark.parametrize(
    ("effect", "confined", "assisted"),
    [
        ("read", False, False),
        ("idempotent", True, False),
        ("write", True, False),
        ("idempotent", False, True),
        ("write", False, True),
        ("delete", True, True),
        ("schema-change", True, True),
        ("deploy", True, True),
    ],
)
def test_what_needs_approval(effect, confined, assisted):
    each = Tool(print, effect, confined)
    modes = ("supervised", "assisted", "autonomous")
    assert [needs_approval(each, mode) for mode in modes] == [True, assisted, False]


@pytest.mark.parametrize("approved", [True, False])
async def test_nothing_runs_before_the_decision(approved, run, send, sent, journal, model):
    steps = [[call("send", to="ada")]]
    for _ in range(2):
        with pytest.raises(Parked):
            await run(steps, tools=(send,))
    (request,) = journal.of_type("approval_requested")
    assert (request.name, request.arguments, sent) == ("send", {"to": "ada"}, [])

    journal.decide(approved, "Not today.")
    await run(steps, tools=(send,))
    assert sent == ["ada"] * approved
    told = model.requests()[-1]["messages"][-1]["content"]
    assert told == "Sent." if approved else "denied" in told and "Not today." in told
    assert model.stat("requests") == 2


async def test_an_approval_is_bound_to_its_arguments(journal):
    with pytest.raises(Parked):
        await Scope(journal, "call").wait("approval", "tool", "send", {"to": "ada"})
    journal.decide(True)
    with pytest.raises(Parked):
        await Scope(journal, "call").wait("approval", "tool", "send", {"to": "eve"})


async def test_with_nobody_to_ask_the_call_is_denied(run, send, sent, journal):
    await run([[call("send", to="ada")]], tools=(send,), unattended=True)
    assert sent == []
    assert "denied" in journal.of_type("tool_result")[0].content


@pytest.mark.parametrize("again", [True, False])
async def test_a_crash_after_an_effect_asks_even_when_autonomous(again, run, send, sent, journal):
    steps, fields = [[call("send", to="crash")]], {"tools": (send,), "autonomy": "autonomous"}
    with pytest.raises(Crash):
        await run(steps, **fields)
    with pytest.raises(Parked):
        await run(steps, **fields)
    assert journal.of_type("approval_requested")[0].reason == "outcome_unknown"
    journal.decide(again)
    assert (await run(steps, **fields)).text == "Done."
    assert len(sent) == 1 + again


async def test_an_intervention_reaches_the_model_after_the_results(run, journal, model):
    journal.notes = ["In euros, please."]
    await run([[call("calculate", expression="1")]], inbox=Scope.listen)
    assert [(m["role"], m["content"]) for m in model.requests()[-1]["messages"][-2:]] == [
        ("tool", "1"),
        ("user", "In euros, please."),
    ]


async def test_the_start_of_each_request_is_the_same(run, model):
    await run([[call("calculate", expression=str(n))] for n in range(3)])
    *earlier, last = model.requests()
    for request in earlier:
        assert request["tools"] == last["tools"]
        assert request["messages"] == last["messages"][: len(request["messages"])]


def test_the_rules_for_tools_come_in_order(make_agent):
    rules = ["must use a tool", "one tool call at a time", "wait for", "directly only", "Summarise"]
    preamble = make_agent().preamble([])
    in_words, native = preamble.system_with_tools.content, preamble.system.content
    assert sorted(rules, key=in_words.index) == rules
    assert rules.pop(1) not in native
    assert sorted(rules, key=native.index) == rules


@pytest.mark.parametrize(
    ("content", "mode"),
    [
        ("Hello!", "chat"),
        (" thanks a lot ", "chat"),
        ("你好呀！", "chat"),
        ("Hello, what is 17 * 23?", "react"),
        ("history", "react"),
        ("@board raise prices?", "board"),
        ("  @Board: raise prices?", "board"),
        ("＠board要不要涨价", "board"),
        ("@boardroom", "react"),
        ("@board.example is our handle", "react"),
        ("ask the @board", "react"),
    ],
)
def test_routing_is_by_rule(content, mode):
    assert route(content, ["board"], has_files=False) == mode
    assert ("board" in without_mention(content, "board").lower()) == (
        mode != "board" and "board" in content
    )


def test_a_greeting_with_a_file_gets_tools():
    assert route("hi", [], has_files=True) == "react"
