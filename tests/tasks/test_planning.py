import pytest

from experts.tasks.states import TRANSITIONS
from tests.api.caller import refusal
from tests.support.processes import call
from tests.support.teams import prompts
from tests.tasks.support import (
    ANALYSING,
    FOLLOWING_UP,
    PLANNING,
    REFUSED,
    REVISING,
    begin,
    doing,
    files_of,
    replies,
    standing,
    states,
    statuses,
    task,
    write,
)

REQUIREMENTS = replies(
    ANALYSING,
    requirements=[{"text": "Greets", "criteria": ["Says hello"]}, "Parts"],
    features=["Greeting"],
    risks=["Rudeness"],
)
GREET = {
    "id": 1,
    "task": "Greet",
    "type": "Feature",
    "priority": "HIGH",
    "requirements": ["R1", "R9"],
}
PLAN = replies(PLANNING, tasks=[GREET])


def works(name, *calls):
    return {"match": f">\n{name}\n</your_task>", **doing(*calls)}


def test_a_rejected_plan_and_a_rejected_result_are_planned_again_with_the_note(api, model):
    model.rules(
        replies([REVISING, "Be formal"], tasks=[GREET | {"task": "Bow"}]),
        replies(
            [FOLLOWING_UP, "Wave too"], tasks=[{"id": 1, "task": "Wave", "requirements": ["R2"]}]
        ),
        *(REQUIREMENTS, PLAN, works("Bow", write("a", "bow")), works("Wave", write("b", "wave"))),
    )
    document = api.upload("prd.md", b"# Manners\nGreet, and part.")
    run = api.ask("", mode="task", attachments=[document["id"]])
    state = standing(run)
    assert (state["state"], state["uncovered"]) == ("awaiting_approval", ["R2"])
    assert state["tasks"][0].items() >= {"type": "code", "priority": "high"}.items()
    assert (state["tasks"][0]["requirements"], state["risks"]) == (["R1"], ["Rudeness"])
    assert "Greet, and part." in prompts(model, ANALYSING)[0]
    for approve, note in [
        (False, "Be formal"),
        (True, ""),
        (False, "Wave too"),
        (True, ""),
        (True, ""),
    ]:
        run.decide(approve, note=note)
        ended = run.settled()
    reasons = [each["reason"] for each in run.data("approval_requested")]
    assert reasons == ["plan", "plan", "result", "plan", "result"]
    assert (ended["status"], files_of(run)) == ("succeeded", {"a": "bow", "b": "wave"})
    assert (list(statuses(run)), standing(run)["uncovered"]) == (["1", "r2.1"], [])
    assert "Says hello" in prompts(model, "\nBow\n</your_task>")[0]
    moves = run.data("state_changed")
    assert [move["previous"] for move in moves] == ["idle", *states(run)[:-1]]
    assert all(move["state"] in TRANSITIONS[move["previous"]] for move in moves)


def test_an_edited_plan_runs_in_place_of_the_one_shown(api):
    run = begin(api, task("a", write("a", "a")), autonomy="assisted")
    asked = {"approval_id": standing(run)["approvals"][0]["approval_id"]}
    cycle = [task("b", after=["c"]), task("c", after=["b"])]
    assert refusal(run.post("task/plan", plan=cycle, **asked)) == (400, "invalid_request")
    assert run.post("task/plan", plan=[task("b", write("b", "b"))], **asked).status_code == 202
    run.settled()
    run.decide(False)
    assert (run.settled()["status"], files_of(run)) == ("cancelled", {"b": "b"})


def test_supervised_asks_about_every_call_and_fixes_nothing(api):
    run = begin(api, task("a", call("list_files")), checks={"no": "false"}, autonomy="supervised")
    while run.settled()["status"] == "waiting":
        run.decide(True)
    assert [each["reason"] for each in run.data("approval_requested")] == ["plan", "tool"]
    assert (run.state()["error"]["code"], list(statuses(run))) == ("checks_failed", ["a"])


def test_a_plan_is_cached_for_its_owner_but_not_for_a_retry_or_once_rejected(api, other, model):
    model.rules(REQUIREMENTS, PLAN)

    def is_cached(caller, **fields):
        before = len(prompts(model, ANALYSING))
        runs.append(caller.ask(**{"content": "Greet", "mode": "task"} | fields))
        cached = runs[-1].data("task_plan")[0]["cached"]
        assert cached == (len(prompts(model, ANALYSING)) == before)
        return cached

    runs = []
    assert [is_cached(api), is_cached(api), is_cached(other)] == [False, True, False]
    assert standing(runs[1])["tasks"] == standing(runs[0])["tasks"]
    assert not is_cached(api, content="Greet twice")
    runs[1].post("cancel")
    answer = runs[1].messages()[-1]["id"]
    assert not is_cached(api, conversation_id=runs[1].conversation_id, regenerate=answer)
    runs[0].decide(False, note="No")
    runs[0].settled()
    assert not is_cached(api)


def test_an_unusable_plan_becomes_one_task_and_a_dead_provider_ends_the_run(api, model):
    model.rules({"match": PLANNING, "say": "Hmm."})
    run = begin(api)
    assert (run.data("task_plan")[0]["degraded"], statuses(run)) == (True, {"all": "unchanged"})
    assert run.state()["outcome"] == "incomplete" and "0 of 1 tasks" in run.state()["answer"]
    model.rules(REFUSED)
    run = begin(api)
    assert (run.state()["error"]["code"], states(run)) == (
        "provider_billing",
        ["planning", "failed"],
    )


def test_a_projects_settings_count_but_cannot_lower_the_approval_of_tools(api):
    settings = "approve_plan: no\nmodes:\n  assisted: {approve_tools: none, iterations: 2}\n"
    plan = task("a", call("delete_file", path="agentkit.yaml"))
    state = standing(begin(api, plan, files={"agentkit.yaml": settings}, autonomy="assisted"))
    assert (state["iterations"], state["approvals"][0]["reason"]) == (2, "tool")
    assert "approve_tools" in state["notes"][0]
    run = begin(api, plan, files={"agentkit.yaml": "iteration: 3"})
    assert run.state()["error"]["message"].startswith("agentkit.yaml: iteration")


@pytest.mark.parametrize(
    "options",
    [
        {"plan": []},
        {"plan": [task("a", after=["b"])]},
        {"plan": [task("../a")]},
        {"plan": [task("a", priority="soon")]},
        {"checks": [{"name": "a", "command": " "}]},
        {"plan": [task("a")], "only": ["b"]},
        {"settings": {"iteration": 1}},
    ],
)
def test_bad_options_are_refused(api, options):
    assert refusal(api.submit("Go", mode="task", options=options)) == (400, "invalid_request")


def test_anothers_project_or_run_is_not_found(api, other):
    theirs = {"project": other.upload("a.zip")["id"], "continues": begin(other, task("a")).id}
    for name, value in theirs.items():
        assert refusal(api.submit("Go", mode="task", options={name: value})) == (404, "not_found")
