"""Runs every fenced block of the README and the manual, in the order of its page.

`sh` and `python` blocks are executed. A block that begins with `# PATH` is saved there, and `text`
is a picture. `LANGUAGE output` shows what the block before it printed. A page with any other block
needs a test of its own here, named for it, that gives the block to whatever reads it.
"""

import json
import re
from urllib.parse import urlsplit

import psycopg
import pytest
import yaml

from bitable.limits import INLINE_RECORDS
from experts.tasks.settings import MODES, with_file
from tests.api.caller import Caller, sent
from tests.docs.conftest import RULES
from tests.docs.pages import PAGES, blocks
from tests.docs.reader import same_shape
from tests.extensions.support import STAND_IN
from tests.support import teams
from tests.support.processes import ROOT, Server, call, require, script, until
from tests.support.services import Redis
from tests.tables.support import Grid, field


def runs_of(api):
    conversations = api.everything("/api/conversations")
    listed = (api.everything(f"/api/conversations/{each['id']}/runs") for each in conversations)
    return {run["id"] for runs in listed for run in runs}


@pytest.fixture
def page(request, open_page, api):
    """The page that the test is named for. Its runs must succeed; a task may be left waiting."""
    before = runs_of(api)
    yield open_page(getattr(request, "param", request.node.name.removeprefix("test_")))
    for run_id in runs_of(api) - before:
        run = api.read(f"/api/runs/{run_id}", wait=50)
        assert run["status"] == "succeeded" or run["mode"] == "task", json.dumps(run)


def test_readme(open_page, new_server):
    page = open_page("README", new_server())
    page.run()
    assert re.search(rf"{page.server.url}/claim/\S+", page.log)


def test_setup(open_page, new_server, model):
    open_page("setup", new_server(model)).run()


def test_scaling(open_page, new_server, model, postgres):
    page = open_page("scaling", new_server(model))
    with Redis() as redis:
        page.swaps |= {r"postgresql://\S+": postgres.new_database(), r"redis://\S+": redis.url}
        page.run()
        token = page.shell("agentkit token ada --create", "a token").strip()
        with Caller(page.server, token) as api:
            assert api.ask(script(say="Scaled")).state()["answer"] == "Scaled"
        page.stop()


def test_operations(open_page, new_server, model, postgres, tmp_path_factory):
    page = open_page("operations", new_server(model))
    page.take("nginx")  # tests/operations/test_proxy.py runs nginx with it
    page.swaps |= {r"postgresql://\S+": postgres.new_database()}
    page.swaps |= {r"https://agentkit\.example\.com": "https://127.0.0.1"}
    token = page.server.token()
    page.run(before="agentkit restore")
    page.use(Server(tmp_path_factory.mktemp("another"), model)).run()
    with Caller(page.server, token) as api:
        assert api.get("/api/models").is_success


def test_client(page):
    require("bwrap")
    page.run()
    assert (page.folder / "hello.txt").read_text() == "Hello\n"


def test_tasks(page):
    require("bwrap")
    written = page.take("yaml").encode()
    assert with_file(MODES["assisted"], written, "assisted") != MODES["assisted"]
    page.run()
    assert (page.folder / "hello.txt").read_text() == "Hello\n"


def test_board(page, api):
    roster = page.take("yaml")
    assert api.post("/api/roster/import", files={"file": ("a.yaml", roster)}).is_success
    for expert in yaml.safe_load(roster)["experts"]:
        assert api.read(f"/api/experts/{expert['slug']}")["persona"] == expert["persona"]
    assert "Go ahead." in page.run()


def test_teams(page, api, model):
    page.run()
    model.rules({"match": teams.LISTING_CALLS, "say": (plan := page.take("json"))}, *RULES)
    results = api.ask("Work it out", mode="rewoo", autonomy="autonomous").data("tool_result")
    assert [each["ok"] for each in results] == [True] * len(json.loads(plan)["calls"])


def test_pipelines(page, api):
    """tests/pipelines/test_running.py follows this example from step to step."""
    assert api.post("/api/pipelines", json={"source": page.take("yaml")}).is_success
    page.run()


def test_extensions(page, api):
    """Its MCP servers are stand-ins, and tests/extensions runs the plugin."""
    servers = json.loads(page.local(page.take("json")))["mcpServers"]
    for entry in servers.values():
        if "command" in entry:
            entry |= {"command": STAND_IN[0], "args": [*STAND_IN[1:], str(page.notes / "calls")]}
    (file := page.server.data / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    for name in (name for name, entry in servers.items() if "command" in entry):
        until(lambda name=name: f"{name}__echo" in api.get("/api/tools").text)
    file.unlink()
    assert page.take("python") == (ROOT / "examples/plugins/letters.py").read_text()
    page.run()


def test_extending(open_page, new_server, model):
    page = open_page("extending", server := new_server(model))
    page.use(server, server.token(admin=True))
    model.rules(
        {"match": "You have bought for a grocery", "say": "Buy a little."},
        {"match": ["You make texts shorter", "A long draft"], "say": "We have tea."},
        {"match": "@polish", "steps": [[call("in_stock", product="tea")]], "say": "A long draft"},
    )
    assert page.run() == "Buy a little.\nWe have tea.\n"
    assert ["12 left"] in [sent(request, "tool") for request in model.requests()]
    with Caller(server, server.token()) as api:
        # So many that another process computes them.
        rows = [(10, 4)] * INLINE_RECORDS + [(0, 1)]
        grid = Grid.create(api, field("Price", "number"), field("Cost", "number"), rows=rows)
        grid.add("Margin", "formula", page.take("formula").strip())
        until(lambda: grid.send("GET", "/records", {"sort": "Margin", "limit": 1}).is_success)
        assert grid.column("Margin") == [0.6] * INLINE_RECORDS + ["#NUM!"]


def test_formulas(page, api):
    samples = {"Due": ("date", "2024-03-05"), "Tags": ("multi_select", ["b", "a"])}
    lines = page.take("formula").splitlines()
    names = set(re.findall(r"{([A-Z][^}]*)}", " ".join(lines)))
    inputs = {name: samples.get(name, ("number", 3)) for name in names}
    grid = Grid.create(
        api,
        *(field(name, kind) for name, (kind, _) in inputs.items()),
        *(field(f"Line {number}", "formula", line) for number, line in enumerate(lines)),
        rows=[[value for _, value in inputs.values()]],
    )
    assert grid.records()[0]["errors"] == {}
    page.run()


def test_skills(page, api, model):
    skill = page.take("markdown")
    name = re.search("name: (.+)", skill)[1]
    page.save(f"~/.agentkit/skills/{name}/SKILL.md", skill)
    until(lambda: api.everything("/api/skills"))
    api.ask(f"/{name} for March")
    assert skill.splitlines()[-1] in " ".join(sent(model.requests()[-1]))
    page.run()


def test_diagnosis(page, postgres, model):
    with psycopg.connect(url := postgres.new_database(), autocommit=True) as database:
        database.execute("CREATE TABLE orders AS SELECT 7 AS id; CREATE TABLE payments ()")
        database.execute(grants := page.take("sql"))
    account = re.search(r"ROLE (\w+)", grants)[1]
    sources = {"shop": url.replace("agentkit@", f"{account}@"), "metrics": page.elsewhere}
    page.server.python(
        "from bitable.ingestion.models import Source\n"
        f"for name, url in {sources}.items(): Source.objects.create(name=name, url=url)"
    )
    query = call("query_sql", source="shop", query="SELECT id * 6 FROM orders")
    claim = {"text": "It is 42.", "query": "Q1.1", "quote": "42"}
    report = call("report", cause="Too many orders.", claims=[claim], next_steps=[])
    model.rules({"match": "You are diagnosing", "steps": [[query], [report]]})
    printed = page.run()
    assert "Too many orders." in printed and "Unsupported" not in printed


def test_web(page, api, elsewhere):
    elsewhere.finds(tea=["/tea"])
    run = api.ask(script(steps=[[call("web_search", query="tea")]], say="See [1]."))
    assert same_shape(json.loads(page.take("json")), api.read(f"{run.url}/sources"))
    page.run()


def test_webhooks(page, api, elsewhere, monkeypatch):
    shown, receiver = json.loads(page.take("json")), page.take("python")
    secret = re.search(r"whsec_[\w+/=]+", page.run() + str(page.env))[0]
    (hook,) = api.everything("/api/webhooks")
    elsewhere.put(path := urlsplit(hook["url"]).path)
    run = api.ask(script(steps=[[call("delete_file", path="a.txt")]]))
    told = until(lambda: elsewhere.requests(path))[0]
    api.delete(f"/api/webhooks/{hook['id']}")
    run.decide(False)
    for name, value in page.env.items():
        if value == secret:
            monkeypatch.setenv(name, value)
    exec(receiver, {"SECRET": secret, "body": told.body, "headers": told.headers})
    assert same_shape(shown, json.loads(told.body))


OWN_TESTS = [name.removeprefix("test_") for name in dir() if name.startswith("test_")]
OTHERS = [name for name in PAGES if name.lower() not in OWN_TESTS and blocks(name)]


@pytest.mark.parametrize("page", OTHERS, indirect=True)
def test_any_other_page(page):
    page.run()
