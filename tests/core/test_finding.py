import json

import pytest

from chat.durable import Scope
from chat.engine.react import execute
from chat.llm.messages import Message
from chat.tools.calculate import calculate
from chat.tools.finding import Offer, best_matches, tool_search
from chat.tools.tool import DescribedTool, Principal
from tests.support.processes import call, script


async def echo(arguments: dict) -> str:
    return json.dumps(arguments)


def named(name, summary):
    return DescribedTool(echo, "read", title=name, summary=summary, schema={"type": "object"})


MANY = [named(f"crm__record_{n}", f"Get record number {n} of a customer.") for n in range(200)]
OTHERS = [
    named("git__createIssue", "Open a ticket in a repository."),
    named("sky__forecast", "查询城市的天气预报"),
    named("mail__send", "Send a message to a customer."),
]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("create issues", "git__createIssue"),
        ("repositories", "git__createIssue"),
        ("上海天气", "sky__forecast"),
        ("send to customer", "mail__send"),
        ("crm__record_77", "crm__record_77"),
    ],
)
def test_a_search_puts_the_fitting_tool_first(query, first):
    assert best_matches([*MANY, *OTHERS], query)[0].name == first


async def test_a_tool_is_described_once_it_is_found_or_called(make_agent, journal, model):
    agent = make_agent(tools=(calculate, tool_search, *MANY, *OTHERS), principal=Principal("r", 1))
    steps = [[call("tool_search", query="ticket")], [call("mail__send", to="ada")]]
    await execute(agent, Scope(journal), [Message("user", script(steps=steps, say="Done."))])
    offered = [[tool["function"]["name"] for tool in each["tools"]] for each in model.requests()]
    assert offered == [
        ["calculate", "tool_search"],
        ["calculate", "git__createIssue", "tool_search"],
        ["calculate", "git__createIssue", "mail__send", "tool_search"],
    ]
    assert "crm__*, git__*, sky__*" in model.requests()[0]["tools"][-1]["function"]["description"]
    assert journal.of_type("tool_result")[1].content == '{"to": "ada"}'


def test_an_agent_that_cannot_search_is_told_of_all_its_tools():
    assert Offer(OTHERS).described([]) == tuple(tool.encoded for tool in OTHERS)
