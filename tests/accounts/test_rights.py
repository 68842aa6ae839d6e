import json
import math
import re

import pytest
from django.contrib.auth.models import Group

from chat.durable import Scope
from chat.engine.calls import run_call
from chat.engine.react import execute
from chat.extensions.catalog import tools_of, within_reach
from chat.extensions.models import McpServer
from chat.llm.errors import ModelError
from chat.llm.messages import Call, Message
from chat.models import ChatModel, Provider, Run
from chat.rights import policy
from chat.rights.models import Rule
from tests.api.caller import SUM, refusal
from tests.client.test_transfer import export, send
from tests.extensions.support import calling, configure, names_in, stand_in
from tests.pipelines import support as pipelines
from tests.pipelines.test_schedules import tick
from tests.support.processes import call, script, until
from tests.tables.agents import cities
from tests.tasks import support as tasks

RULES = "/admin/rights/rule/"
REFUSED = (403, "not_permitted")
DELETES = call("delete_file", path="a.txt")
TRUSTED = [1]


@pytest.fixture
def member(callers):
    return callers[1]


@pytest.fixture
def outsider(callers):
    return callers[2]


@pytest.fixture
def restrict(console):
    def add(subject, **fields):
        response = console.post(
            f"{RULES}add/", data={"subject": subject, "groups": TRUSTED, **fields}
        )
        assert response.url.path == RULES

    yield add
    chosen = re.findall(rf"{RULES}(\d+)/change/", console.get(RULES).text)
    console.post(RULES, data={"action": "delete_selected", "_selected_action": chosen, "post": "1"})


def offered(caller, url="/api/models", key="id"):
    return {each[key] for each in caller.everything(url)}


def asked_of(model):
    return {request["model"] for request in model.requests()}


def test_a_model_is_open_until_a_rule_keeps_it_for_a_group(restrict, callers, member, outsider):
    earlier = outsider.ask("Hello")
    assert earlier.state()["model"] == "costly"
    restrict("model:costly")
    titling = outsider.post(f"{earlier.conversation_url}/title").json()["run_id"]
    assert outsider.read(f"/api/runs/{titling}", wait=30)["model"] == "cheap"
    assert offered(outsider) == {"cheap", "scripted"}
    used = [each.ask("Hello").state()["model"] for each in callers[:3]]
    assert used == ["costly", "costly", "cheap"]
    restrict("model:*")
    assert refusal(outsider.submit("Hello")) == REFUSED
    restrict("model:scripted", for_everyone="on")
    assert (offered(outsider), len(offered(member))) == ({"scripted"}, 3)


def test_no_way_of_naming_a_model_reaches_one_that_is_kept(restrict, member, outsider, model):
    costly = {"model": "costly"}
    shared = {"name": "Oracle", "prompt": "a", "shared": True, **costly}
    assistant = member.post("/api/assistants", json=shared).json()["id"]
    expert = {"slug": "mine", "name": "a", "persona": "a", **costly}
    assert outsider.post("/api/experts", json=expert).status_code == 201
    waiting = outsider.ask(script(steps=[[DELETES]]), **costly)
    pipeline = pipelines.create(outsider, pipelines.source({"id": "a", "agent": "a"}, **costly))
    table = cities(outsider).url
    restrict("model:costly")
    model.reset()

    fill = {"fields": ["Country"], "instruction": "a", **costly}
    hello = {"messages": [{"role": "user", "content": "Hello"}]}
    answers = [
        outsider.submit("Hello", **costly),
        outsider.submit("Hello", mode="plan", options={"models": {"reviewer": "costly"}}),
        outsider.submit("@oracle Hello"),
        outsider.post("/v1/chat/completions", json={"model": "agentkit/chat:costly", **hello}),
        outsider.post("/v1/chat/completions", json={"model": "agentkit/oracle", **hello}),
        outsider.post("/api/assistants", json=shared | {"name": "Copy"}),
        outsider.post("/api/experts", json=expert | {"slug": "copy"}),
        outsider.post(f"{pipeline}/runs", json={}),
        outsider.post(f"{table}/fill", json=fill),
        outsider.post(f"{table}/formula-draft", json={"sentence": "a", **costly}),
        send(outsider, export(waiting)),
    ]
    assert [refusal(each) for each in answers] == [REFUSED] * len(answers)
    assert assistant not in offered(outsider, "/api/assistants")

    waiting.decide(False)
    for run in (waiting, outsider.ask("@mine Hello")):
        assert run.settled()["error"]["code"] == "not_permitted"
    model.rules({"model": "cheap", "match": "", "quirks": ["billing"]})
    assert outsider.ask("Hello", model="cheap").state()["error"]["code"] == "provider_billing"
    assert asked_of(model) == {"cheap"}
    assert member.ask("Hello", model="cheap").state()["status"] == "succeeded"


def test_a_kept_tool_is_neither_offered_nor_run(restrict, member, outsider, model):
    collection = outsider.post("/api/collections", json={"name": "a"}).json()["id"]
    for name in ("calculate", "read_document"):
        restrict(f"tool:{name}")
    assert not {"calculate", "read_document"} & offered(outsider, "/api/tools", "name")
    run = outsider.ask(script(steps=[[SUM]]), options={"collections": [collection]})
    assert "no tool named 'calculate'" in run.data("tool_result")[-1]["content"]
    assert not {"calculate", "read_document"} & set(names_in(model.requests()[0]))
    assert member.ask(script(steps=[[SUM]])).data("tool_result")[0]["content"] == "42"

    step = pipelines.tool("a", "calculate", expression="1")
    pipeline = pipelines.create(outsider, pipelines.source(step))
    assert refusal(outsider.post(f"{pipeline}/runs", json={})) == REFUSED
    fill = {"fields": ["Country"], "instruction": "a", "tools": ["calculate"]}
    assert refusal(outsider.post(f"{cities(outsider).url}/fill", json=fill)) == REFUSED


async def test_a_run_under_way_loses_what_is_withdrawn(make_agent, journal, monkeypatch):
    monkeypatch.setattr(policy.keeper, "policy", now := policy.Policy(expires=math.inf))
    agent = await policy.equip(Run(owner_id=1), scope := Scope(journal), make_agent())
    adding = Call(id="a", name="calculate", arguments='{"expression": "6*7"}')
    assert (await run_call(agent, scope / "before", adding)).content == "42"
    now.switched_off.add("calculate")
    assert "withdrawn" in (await run_call(agent, scope / "after", adding)).content
    now.rules["model:*"], now.groups[1] = set(), set()
    with pytest.raises(ModelError, match="not_permitted"):
        await execute(agent, scope / "later", [Message("user", "Hello")])


@pytest.mark.parametrize(
    ("subject", "reason"),
    [
        ("model:*", "any model"),
        ("tool:calculate", "may not use the tool"),
        ("off:calculate", "off"),
    ],
)
def test_a_schedule_has_its_owners_rights_of_the_day(hourly, subject, reason):
    Rule.objects.create(subject=subject)
    runs, why = tick(hourly, hourly.next_due)
    assert runs == 0 and reason in why


def test_autonomy_comes_by_no_request_file_or_import(restrict, site, member, outsider):
    restrict("mode:autonomous")
    assert refusal(outsider.submit("Hello", autonomy="autonomous")) == REFUSED
    assert member.ask("Hello", autonomy="autonomous").state()["status"] == "succeeded"
    source = pipelines.source({"id": "a", "agent": "a"}, autonomy="autonomous")
    assert refusal(outsider.post(f"{pipelines.create(outsider, source)}/runs", json={})) == REFUSED
    options = {"settings": {"approve_tools": "none"}}
    assert refusal(outsider.submit("Go", mode="task", options=options)) == REFUSED

    (file := site.data / "agentkit.yaml").write_text("approve_tools: none\napprove_plan: false")
    run = tasks.begin(outsider, tasks.task("a", DELETES), autonomy="assisted")
    file.unlink()
    assert run.data("approval_requested")[0]["name"] == "delete_file"


def test_a_rule_opens_a_server_or_source_to_a_group_alone(restrict, site, callers, tmp_path):
    admin, member, outsider, *_ = callers
    (journal := tmp_path / "journal").touch()
    configure(site, crm=stand_in(journal))
    until(lambda: "crm__echo" in offered(admin, "/api/tools", "name"))

    def reach(caller):
        echo = caller.ask(calling("crm__echo", text="a"), autonomy="autonomous")
        is_listed = "crm__echo" in offered(caller, "/api/tools", "name")
        return echo.data("tool_result")[0]["ok"], is_listed, offered(caller, "/api/sources", "name")

    assert reach(member) == (False, False, {"common"})
    for subject in ("mcp:crm", "source:closed", "source:common"):
        restrict(subject)
    assert reach(member) == (True, True, {"closed", "common"})
    assert reach(outsider) == (False, False, set())
    asked = outsider.submit("Why?", mode="ops", options={"sources": ["common"]})
    assert refusal(asked) == (404, "not_found")
    (site.data / "mcp.json").unlink()


def test_a_rule_outlives_a_renaming_and_its_last_group(ada):
    row = ChatModel.objects.create(provider=Provider.objects.create(name="p"), name="old")
    ada.groups.add(group := Group.objects.create(name="Trusted"))
    Rule.objects.create(subject="model:old").groups.add(group)
    row.name = "new"
    row.save()
    assert policy.rights_of(ada.pk).allows_model("new")
    group.delete()
    assert not policy.rights_of(ada.pk).allows_model("new")


def test_the_rules_and_switches_of_a_servers_tools_follow_its_name(ada):
    tools = [{"name": name, "description": "", "parameters": {}} for name in ("drop", "x" * 58)]
    listing = {"tools": [tool | {"read_only": False} for tool in tools]}
    server = McpServer.objects.create(name="crm", is_open=True, tools=json.dumps(listing))
    for subject in ("tool:crm__drop", f"off:crm__{'x' * 58}", "off:crm__unlisted"):
        Rule.objects.create(subject=subject)
    server.name = "customers"
    server.save()
    assert sum(tool.origin == "customers" for tool in within_reach(ada)) == 2
    assert not any(tool.origin for tool in tools_of(ada))
    assert "customers__unlisted" in policy.rights_of(ada.pk).switched_off


def test_all_users_share_one_reading_of_the_rules(db, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(policy, "KEPT_SECONDS", 3600)
    policy.keeper.forget()
    with django_assert_num_queries(1):
        assert all(policy.rights_of(user_id).autonomous for user_id in range(1, 50))
