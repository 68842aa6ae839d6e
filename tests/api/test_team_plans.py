"""How a team's plan is made, checked, edited and redone."""

import json

import pytest

from tests.api.caller import Run, refusal
from tests.support import teams
from tests.support.processes import call, until
from tests.support.teams import (
    DOWN,
    OPINION,
    PLANNING,
    REVISING,
    convene,
    errors,
    phase,
    plans,
    prompts,
    replies,
    statuses,
    task_of,
    works,
)

FORK = [phase("a", "cfo"), phase("b", "legal"), phase("c", "product", "a")]
RESULTS = [works(name) for name in "abcd"]
CYCLE = [phase("a", "cfo", "b"), phase("b", "cfo", "a")]
INVALID = [
    (CYCLE, "cycle"),
    ([phase("a", "cfo", "a")], "cycle"),
    ([phase("a", "wizard")], "wizard"),
    ([phase("a", "cfo", "z")], "z, which is not in the plan"),
    ([phase("a"), phase("A")], "Two phases"),
    ([phase("../a")], "id"),
    ([{"id": "a", "task": " "}], "task"),
    ([phase(f"p{number}") for number in range(13)], "12"),
    ([{"id": "a", "task": "a", "dependsOn": []}], "dependsOn"),
    ([], "plan"),
    ("a then b", "plan"),
]
OBJECTS = replies([OPINION, "You are Legal"], agree=False, reason="No contract.")


def planned(run):
    return [[each["id"] for each in graph["phases"]] for graph in run.data("collaboration_graph")]


def edit(run, plan):
    approval_id = run.data("approval_requested")[-1]["approval_id"]
    return run.post("plan", approval_id=approval_id, plan=plan)


def redo(run, name, **body):
    response = run.post("redo", phase=name, **body)
    assert response.status_code == 202, response.text
    again = Run(run.caller, **response.json())
    assert again.settled()["status"] == "succeeded"
    return again


def reused(run):
    return {step["phase"] for step in run.data("expert_step") if step["reused"]}


def test_an_invalid_plan_is_refused_with_its_fault_whether_given_or_edited(api, model):
    waiting = convene(api, FORK, {"confirm_plan": True})
    for plan, fault in INVALID:
        for response in (api.submit("@team Go", options={"plan": plan}), edit(waiting, plan)):
            assert refusal(response) == (400, "invalid_request")
            assert fault in response.json()["error"]["message"]
    assert waiting.state()["status"] == "waiting" and not model.requests()


@pytest.mark.parametrize(
    ("content", "options"),
    [("@team ", {}), ("@team Go", {"experts": ["wizard"]}), ("@team Go", {"reworks": 4})],
)
def test_a_request_that_cannot_work_is_refused(api, content, options):
    assert refusal(api.submit(content, options=options)) == (400, "invalid_request")


def test_a_phase_without_an_expert_goes_to_those_chosen_or_else_to_the_lead(api):
    for experts, staffed in [(["cfo", "legal"], ["cfo", "legal", "cfo"]), ([], [""] * 3)]:
        run = convene(api, [phase(1), phase(2), phase(3, None, 1)], {"experts": experts})
        assert [each["expert"] for each in run.data("collaboration_graph")[0]["phases"]] == staffed
        assert statuses(run) == dict.fromkeys("123", "succeeded")


def test_the_lead_is_told_what_was_wrong_with_its_plan(api, model):
    loose = [
        {"id": "Step 1", "task": "x", "depends_on": None},
        phase("Step 2", "cfo", "Step 1", "Step 2"),
    ]
    model.rules({"match": PLANNING, "says": [json.dumps({"phases": p}) for p in (CYCLE, loose)]})
    run = api.ask("@team Launch it", options={"experts": ["cfo"]})
    assert planned(run) == [["Step-1", "Step-2"]]
    first, second = prompts(model, PLANNING)
    assert "legal" not in first and "cycle" in second


def test_without_a_usable_plan_the_whole_task_is_one_phase(api, model):
    model.rules({"match": PLANNING, "say": "Let me think."})
    run = api.ask("@team Launch it")
    (graph,) = run.data("collaboration_graph")
    assert graph["degraded"] and [each["task"] for each in graph["phases"]] == ["Launch it"]
    state = run.state()
    assert state["result"]["degraded"] and "no usable plan" in state["answer"]


def test_an_objection_is_debated_before_any_work_and_the_plan_revised(api, model):
    revised = plans(*FORK, phase("d", "legal"), words=REVISING)
    model.rules(revised, plans(*FORK), OBJECTS, *teams.DEBATE)
    run = api.ask("@team Launch it")
    (debate,) = run.data("debate_started")
    assert debate["claims"] == [{"expert": "legal", "text": "No contract.", "phase": ""}]
    kinds = [
        each["type"] for each in run.events() if each["type"] in ("debate_turn", "expert_step")
    ]
    assert kinds[:5] == ["debate_turn"] * 4 + ["expert_step"]
    assert "The verdict." in prompts(model, REVISING)[0]
    assert planned(run) == [[*"abc"], [*"abcd"]] and statuses(run).keys() == {*"abcd"}


def test_a_missing_opinion_and_a_failed_revision_are_shown(api, model):
    silent = {"match": [OPINION, "You are CFO"], **DOWN}
    model.rules({"match": REVISING, **DOWN}, plans(*FORK), OBJECTS, silent)
    run = api.ask("@team Launch it")
    codes = [each["code"] for each in run.data("fallback")]
    assert codes == ["plan_not_reviewed", "plan_not_revised"]
    assert statuses(run) == dict.fromkeys("abc", "succeeded")


def test_the_owner_has_the_plan_rewritten_and_then_edits_it(api, model):
    model.rules(plans(*FORK[:2], words=REVISING), plans(*FORK))
    run = api.ask("@team Launch it", options={"confirm_plan": True})
    assert run.data("approval_requested")[0]["arguments"]["plan"] == FORK
    run.decide(False, note="Drop the product.")
    assert run.settled()["status"] == "waiting" and not statuses(run)
    assert "Drop the product." in prompts(model, REVISING)[0]

    own = [phase("d", "sales")]
    assert edit(run, own).status_code == edit(run, own).status_code == 202
    assert refusal(edit(run, FORK)) == refusal(run.decide(True)) == (409, "already_decided")
    assert run.settled()["outcome"] == "success"
    assert planned(run) == [[*"abc"], [*"ab"], ["d"]] and statuses(run) == {"d": "succeeded"}
    assert [each["slug"] for each in run.conversation()["collaboration"]["members"]] == ["sales"]


def test_a_supervised_plan_is_accepted_with_a_note_or_rejected(api, model):
    accepted, rejected = (convene(api, FORK[:1], autonomy="supervised") for _ in range(2))
    accepted.decide(True, note="Use euros.")
    rejected.decide(False)
    assert (accepted.settled()["status"], rejected.settled()["status"]) == (
        "succeeded",
        "cancelled",
    )
    (prompt,) = prompts(model, task_of("a"))
    assert "Use euros." in prompt
    assert refusal(rejected.post("redo", phase="a")) == (400, "invalid_request")
    redo(redo(accepted, "a"), "a")
    assert prompts(model, task_of("a"))[-1].count("Use euros.") == 1


def test_a_tool_approval_cannot_be_answered_with_a_plan(api, model):
    model.rules(works("a", steps=[[call("delete_file", path="x")]]))
    assert refusal(edit(convene(api, FORK[:1]), FORK)) == (400, "invalid_request")


def test_redo_runs_only_that_phase_and_its_dependants(api, model):
    model.rules(works("a", **DOWN), *RESULTS)
    first = convene(api, FORK)
    assert errors(first).keys() == {"a", "c"}

    model.reset()
    model.rules(*RESULTS)
    second = redo(first, "a", note="Try harder.")
    assert [len(prompts(model, task_of(name))) for name in "abc"] == [1, 0, 1]
    assert "Try harder." in prompts(model, task_of("a"))[0]
    assert "Result b" in prompts(model, teams.ANSWERING)[0]
    assert reused(second) == {"b"} and statuses(second) == dict.fromkeys("abc", "succeeded")
    assert sorted(each["phase"] for each in second.data("review_result")) == [*"abc"]
    _, answer = second.messages()
    assert (answer["run_id"], len(answer["siblings"])) == (second.id, 2)

    third = redo(second, "c")
    assert reused(third) == {"a", "b"}
    assert [len(prompts(model, task_of(name))) for name in "abc"] == [1, 0, 2]


def test_redo_keeps_the_files_and_the_debate_of_the_phases_that_it_keeps(api, model):
    model.rules(
        *teams.contradict(a="Result a", b="Result b"),
        *teams.DEBATE,
        works("a", steps=[[call("write_file", path="a.txt", content="A")]]),
        works("c", steps=[[call("read_file", path="a.txt")]]),
        *RESULTS,
    )
    first = convene(api, [*FORK[:2], phase("c", "product", "a", "b")])
    second = redo(first, "c")
    assert second.data("debate_turn") == first.data("debate_turn") != []
    assert len(prompts(model, teams.DEBATING["verdict"])) == 1
    assert "The verdict." in prompts(model, task_of("c"))[-1]
    assert [each["content"] for each in second.data("tool_result")] == ["A"]
    redo(second, "a")
    assert len(prompts(model, teams.DEBATING["verdict"])) == 2


def test_redo_needs_an_ended_run_of_ones_own_and_finishes_what_was_stopped(api, other, model):
    model.rules(works("b", say=None, quirks=["stall"]))
    run = convene(api, FORK, wait=False)
    until(lambda: statuses(run).get("c") == "succeeded")
    assert refusal(run.post("redo", phase="a")) == (409, "conversation_busy")
    run.post("cancel")
    assert refusal(run.post("redo", phase="z")) == (400, "invalid_request")
    assert refusal(api.ask("hi").post("redo", phase="a")) == (400, "invalid_request")
    theirs = other.submit("@team Go", options={"redo": {"run": run.id, "phase": "a"}})
    assert refusal(theirs) == (404, "not_found")
    model.rules()
    again = redo(run, "c")
    assert reused(again) == {"a"} and statuses(again) == dict.fromkeys("abc", "succeeded")


def test_a_redone_phase_neither_sees_nor_overwrites_the_files_of_others(api, model):
    def writes(name, *paths):
        calls = [call("write_file", path=path, content=name) for path in paths]
        return works(name, steps=[[call("list_files"), *calls]])

    model.rules(writes("a", "a.txt"), writes("b", "b.txt"), writes("c", "c.txt"))
    first = convene(api, FORK, attachments=[api.upload("brief.txt")["id"]])
    model.rules(writes("a", "a.txt", "b.txt"), works("c", **DOWN))
    second = redo(first, "a")
    for run in (second, redo(second, "a")):
        assert run.data("tool_result")[0]["content"] == "brief.txt (4 bytes)"
        assert run.files() == ["a.txt", "b.txt", "brief.txt", "c.txt", "conflicts/a/b.txt"]
        assert api.get(f"{run.conversation_url}/files/b.txt").text == "b"
        answer = run.state()["answer"]
        assert "conflicts/a/b.txt" in answer and "out of date: `c.txt`." in answer
