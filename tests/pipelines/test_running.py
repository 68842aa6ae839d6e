import json

import yaml

from tests.api.caller import ENDLESS, refusal
from tests.pipelines.support import EXAMPLE, create, file_of, source, start, tool
from tests.support import board, teams
from tests.support.processes import call, require, script, until
from tests.tables.agents import answering
from tests.tables.support import Grid


def test_the_example_hands_results_on_from_an_expert_to_a_board_to_a_tool(api, model):
    facts = {"match": "<your_task>\nList what is known about tea", "say": "Tea sells."}
    model.rules(facts, *board.CHAIRING)
    run = start(api, url := create(api, EXAMPLE), market="tea")
    ended = run.settled()
    assert (ended["status"], list(ended["result"]["steps"])) == (
        "succeeded",
        ["facts", "advice", "report"],
    )
    assert "Go ahead." in ended["answer"] and file_of(run, "brief.md") == ended["answer"]
    assert "Data Scientist" in teams.prompts(model, facts["match"])[0]
    assert all("Tea sells." in each for each in teams.prompts(model, board.OPENING))
    assert len(api.read(f"{run.url}/trace")["steps"]) == len(model.requests()) + 1
    assert run.conversation()["board"] is None
    assert [(it["run_id"], it["due"]) for it in api.everything(f"{url}/runs")] == [(run.id, None)]


def test_a_team_in_a_step_asks_for_approval_and_its_files_reach_the_next_step(api, model):
    calls = [[call("delete_file", path="old.txt")], [call("write_file", path="a.txt", content="A")]]
    model.rules(teams.plans(teams.phase("one", "cfo")), teams.works("one", steps=calls))
    steps = [
        tool("old", "write_file", path="old.txt", content="x"),
        {"id": "work", "team": "Launch it", "experts": ["cfo"], "depends_on": ["old"]},
        tool("read", "read_file", "work", path="a.txt"),
    ]
    run = start(api, create(api, source(*steps)))
    assert run.settled()["status"] == "waiting"
    run.decide(True)
    assert (run.settled()["answer"], run.files()) == ("A", ["a.txt"])
    assert teams.statuses(run) == dict.fromkeys(["old", "work", "read"], "succeeded")
    assert len(teams.prompts(model, teams.PLANNING)) == 1


def test_a_failed_step_leaves_no_file_and_stops_only_those_that_need_it(api):
    wrote_then_mute = script(steps=[[call("write_file", path="half", content="x")]], say=" ")
    steps = [
        {"id": "mute", "agent": wrote_then_mute},
        tool("after", "write_file", path="after", content="{{ steps.mute }}"),
        tool("typo", "wrte_file"),
        tool("apart", "write_file", path="apart", content="x"),
    ]
    run = start(api, create(api, source(*steps)))
    error = run.settled()["error"]
    assert error["code"] == "step_failed" and "wrte_file" in error["message"]
    labels = [each["task"] for each in run.data("collaboration_graph")[0]["phases"]]
    assert labels[2:] == ["wrte_file", "write_file (path: apart, content: x)"]
    assert teams.errors(run) == {
        "mute": "empty_result",
        "after": "dependency_failed",
        "typo": "tool_failed",
    }
    assert run.files() == ["apart"]


def test_a_value_stays_text_in_a_command_and_is_passed_on_whole(api):
    require("bwrap")
    text = "'\"; $(touch ran) `touch ran` {{ inputs.text }}\n" + "长" * 17_000
    steps = [
        tool("keep", "write_file", path="kept", content="{{ inputs.text }}"),
        tool("read", "read_file", "keep", path="kept"),
        tool("sh", "shell", command="# it's bare\nprintf %s {{ steps.read }} > 'sh'"),
        tool("quoted", "shell", command="printf %s \"'{{ inputs.text }}'\" > quoted"),
        tool("here", "shell", command="cat <<END > here\n'{{ inputs.text }}'\nEND"),
        tool("py", "python", code="open('py', 'w').write({{ inputs.text }})"),
    ]
    pipeline = source(*steps, inputs={"text": ""}, autonomy="autonomous")
    run = start(api, create(api, pipeline), text=text)
    assert run.settled()["status"] == "succeeded", run.state()["error"]
    assert file_of(run, "sh") == file_of(run, "py") == text
    assert file_of(run, "quoted") + "\n" == file_of(run, "here") == f"'{text}'\n"
    assert "ran" not in run.files()


def test_a_fill_writes_ones_own_table_and_is_stopped_with_its_pipeline(api, other, model):
    grid = Grid.create(api, "City", "Country", rows=[["Oslo"]])
    step = {"id": "f", "fill": grid.id, "fields": ["Country"], "instruction": "{{ inputs.how }}"}
    url = create(api, text := source(step, inputs={"how": ""}))
    model.rules({"quirks": ["stall"]})
    stopped = start(api, url, how="Slowly")
    until(lambda: model.stat("active"))
    stopped.post("pause")
    assert stopped.settled()["status"] == "paused"
    stopped.post("cancel")
    until(lambda: grid.get("/fills")["results"][0]["status"] == "cancelled")

    model.rules(answering("toolcall", {"Country": "Norway"}))
    assert start(api, url, how="Name it").settled()["answer"].startswith("Filled 1 of 1")
    assert grid.get("/records")["results"][0]["fields"]["Country"] == "Norway"
    assert start(other, create(other, text), how="a").settled()["status"] == "failed"


def test_no_more_steps_run_at_once_than_it_says(api, model):
    steps = [{"id": key, "agent": ENDLESS} for key in "abc"]
    run = start(api, create(api, source(*steps, concurrency=2)))
    until(lambda: model.stat("active") == 2)
    assert until(lambda: len(started := teams.statuses(run)) > 1 and set(started)) == {"a", "b"}


def test_inputs_are_checked_and_a_key_starts_one_run(api):
    url = create(api, source(tool("a", "calculate", expression="{{inputs.n}}*2"), inputs={"n": ""}))
    for inputs in ({}, {"n": "1", "m": "2"}):
        assert refusal(api.post(f"{url}/runs", json={"inputs": inputs})) == (400, "invalid_request")
    request = {"json": {"inputs": {"n": 21}}, "headers": {"Idempotency-Key": "k"}}
    first, second = (api.post(f"{url}/runs", **request).json() for _ in range(2))
    assert first == second
    assert api.read(f"/api/runs/{first['run_id']}", wait=30)["answer"] == "42"
    later = start(api, url, n="1").id
    assert [it["run_id"] for it in api.everything(f"{url}/runs", limit=1)] == [
        later,
        first["run_id"],
    ]


def test_a_teams_plan_is_saved_as_a_pipeline_that_runs_on_another_request(api, model):
    plan = [teams.phase("no", "cfo"), teams.phase("007", "legal", "no")]
    plan[1]["task"] = "Task: {{ steps.x }}\n  #second line"
    saved = teams.convene(api, plan).post("pipeline").json()
    assert saved["inputs"] == [{"name": "request", "description": "", "default": "Launch it"}]
    model.reset()
    run = start(api, f"/api/pipelines/{saved['id']}", request="Recall it")
    assert run.settled()["status"] == "succeeded"
    phases = run.data("collaboration_graph")[0]["phases"]
    assert [(it["id"], it["expert"], it["depends_on"]) for it in phases] == [
        ("no", "cfo", []),
        ("007", "legal", ["no"]),
    ]
    assert len(teams.prompts(model, "Recall it")) == 2
    assert "Launch it" not in json.dumps(model.requests())
    assert refusal(api.ask("Hello").post("pipeline")) == (400, "invalid_request")


def test_a_tasks_plan_is_saved_before_it_is_approved(api):
    plan = [{"id": "a", "task": "First"}, {"id": "b", "task": "Second", "depends_on": ["a"]}]
    saved = api.ask("Build it", mode="task", options={"plan": plan}).post("pipeline").json()
    assert yaml.safe_load(saved["source"])["steps"] == [
        {"id": "a", "agent": "First"},
        {"id": "b", "agent": "Second", "depends_on": ["a"]},
    ]
