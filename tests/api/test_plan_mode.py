from tests.api.caller import refusal
from tests.support.processes import call
from tests.support.teams import (
    ANSWERING,
    CHECKING,
    DOWN,
    EXPLORING,
    PLANNING,
    REPAIRING,
    REVIEWING,
    convene,
    errors,
    phase,
    plans,
    prompts,
    statuses,
    task_of,
    verdict,
    works,
)

CHAIN = [phase("a"), phase("b", None, "a")]
ANSWER = {"match": ANSWERING, "say": "All done."}


def write(path):
    return call("write_file", path=path, content="text")


def states(run):
    return [each["state"] for each in run.data("state_changed")]


def test_it_plans_executes_verifies_and_answers(api, model):
    found = {"match": EXPLORING, "say": "Two steps."}
    model.rules(found, plans(*CHAIN), works("a", steps=[[write("a.txt")]]), works("b"), ANSWER)
    run = api.ask("Launch it", mode="plan")
    assert states(run) == ["planning", "executing", "verifying", "answering"]
    assert "Two steps." in prompts(model, PLANNING)[0]
    assert "Result a" in prompts(model, task_of("b"))[0]
    state = run.state()
    assert (state["answer"], state["result"]["verification"]["verdict"]) == ("All done.", "passed")
    assert run.files() == ["a.txt"]


def test_a_tool_in_the_wrong_phase_is_refused_and_the_run_carries_on(api, model):
    early = {"match": EXPLORING, "steps": [[write("early"), call("list_files")]]}
    late = {"match": CHECKING, "steps": [[call("delete_file", path="a.txt")]]}
    model.rules(early, late, plans(*CHAIN), works("a", steps=[[write("a.txt")]]))
    run = api.ask("Launch it", mode="plan")
    violations = run.data("phase_violation")
    found = [(each["phase"], each["name"]) for each in violations]
    assert found == [("planning", "write_file"), ("verifying", "delete_file")]
    assert "list_files" in violations[0]["allowed"]
    assert [each["ok"] for each in run.data("tool_result")] == [False, True, True, False]
    assert "phase_violation" in prompts(model, EXPLORING)[-1]
    assert run.state()["outcome"] == "success" and run.files() == ["a.txt"]


def test_what_fails_verification_is_repaired(api, model):
    model.rules(
        {"match": REVIEWING, "says": [verdict("failed", "No file."), verdict("passed")]},
        {"match": [REPAIRING, "No file."], "steps": [[write("fix.txt")]], "say": "Added it."},
        ANSWER,
    )
    run = convene(api, CHAIN, mode="plan")
    assert states(run)[1:] == [*["executing", "verifying"] * 2, "answering"]
    assert "Added it." in prompts(model, ANSWERING)[0]
    assert run.state()["answer"] == "All done." and run.files() == ["fix.txt"]


def test_the_answer_says_so_if_repairs_run_out_or_the_verifier_is_down(api, model):
    model.rules({"match": REVIEWING, "say": verdict("failed", "Still wrong.")})
    run = convene(api, CHAIN, {"reworks": 1}, mode="plan")
    assert len(run.data("review_result")) == 2
    assert "did not pass verification. Still wrong." in run.state()["answer"]
    assert run.state()["outcome"] == "incomplete"

    model.rules({"match": CHECKING, **DOWN})
    run = convene(api, CHAIN, mode="plan")
    assert [(e["verdict"], e["degraded"]) for e in run.data("review_result")] == [
        ("unverified", True)
    ]
    assert "was not verified" in run.state()["answer"]


def test_a_failed_step_is_named_and_a_run_with_no_other_fails(api, model):
    model.rules(works("a", **DOWN))
    run = convene(api, [*CHAIN, phase("c")], mode="plan")
    assert errors(run) == {"a": "provider_billing", "b": "dependency_failed"}
    assert "Missing: “Task a”" in run.state()["answer"]
    assert convene(api, CHAIN, mode="plan").state()["error"]["code"] == "provider_billing"


def test_the_plan_is_checked_and_can_be_edited(api):
    staffed = api.submit("Go", mode="plan", options={"plan": [phase("a", "cfo")]})
    assert refusal(staffed) == (400, "invalid_request")
    run = api.ask("Go", mode="plan", options={"confirm_plan": True})
    (request,) = run.data("approval_requested")
    run.post("plan", approval_id=request["approval_id"], plan=CHAIN)
    assert run.settled()["outcome"] == "success"
    assert statuses(run) == dict.fromkeys("ab", "succeeded")


def test_the_cap_ends_it(api):
    assert api.ask("Go", mode="plan", max_tokens=100).state()["outcome"] == "budget"
