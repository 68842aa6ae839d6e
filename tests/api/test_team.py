"""A team at work: its phases, reviews, debates and answer."""

import pytest

from tests.api.caller import sent
from tests.support import teams
from tests.support.processes import call, until
from tests.support.teams import (
    ANSWERING,
    DOWN,
    REVIEWING,
    convene,
    errors,
    phase,
    prompts,
    reviews,
    statuses,
    task_of,
    verdict,
    works,
)

FORK = [phase("a", "cfo"), phase("b", "legal"), phase("c", "product", "a")]
JOIN = [phase("a", "cfo"), phase("b", "legal"), phase("c", "product", "a", "b")]
RESULTS = [works(name) for name in "abc"]
ANSWER = {"match": ANSWERING, "say": "All done."}
STALL = {"quirks": ["stall"]}


def writes(name, path, content, **script):
    return works(name, steps=[[call("write_file", path=path, content=content)]], **script)


def file(run, path):
    return run.caller.get(f"{run.conversation_url}/files/{path}").text


def results_of_tools(run, name):
    events = [each for each in run.events() if each["type"] == "tool_result"]
    return [each["data"]["content"] for each in events if each["path"].startswith(f"phase/{name}/")]


def test_a_mention_alone_gives_a_planned_reviewed_and_finished_run(api, model):
    model.rules(teams.plans(*JOIN), *RESULTS, ANSWER)
    estimate = api.post("/api/team/estimate", json={"content": "@team Launch it"}).json()
    assert (model.stat("requests"), estimate["cost"]) == (0, None)
    run = api.ask("@team Launch it")
    assert 0.5 < estimate["calls"] / model.stat("requests") < 2
    state = run.state()
    assert (state["mode"], state["outcome"], state["answer"]) == ("team", "success", "All done.")
    (formed,) = run.data("team_formed")
    assert [member["slug"] for member in formed["members"]] == ["cfo", "legal", "product"]
    assert [each["verdict"] for each in run.data("review_result")] == ["passed"] * 3
    assert [each["text"] for each in run.data("team_synthesis")] == ["All done."]
    assert len(run.caller.read(f"{run.url}/trace")["steps"]) == len(model.requests())
    assert not any("@team" in text for request in model.requests() for text in sent(request))

    conversation = run.conversation()
    collaboration = conversation["collaboration"]
    assert [(each["status"], each["step"]["text"]) for each in collaboration["phases"]] == [
        ("succeeded", f"Result {name}") for name in "abc"
    ]
    assert (collaboration["run_id"], conversation["debate"]) == (run.id, None)
    assert api.post(f"{run.conversation_url}/clear").is_success
    assert run.conversation()["collaboration"] is None


def test_a_phase_waits_for_its_own_dependencies_alone_and_stop_ends_the_rest(api, model):
    model.rules(works("b", say=None, **STALL), *RESULTS)
    run = convene(api, [*FORK, phase("d", "cfo", "b")], wait=False)
    until(lambda: statuses(run).get("c") == "succeeded")
    assert statuses(run) == {"a": "succeeded", "b": "running", "c": "succeeded"}
    run.post("cancel")
    until(lambda: model.stat("active") == 0)
    assert not prompts(model, task_of("d"))
    shown = [each["status"] for each in run.conversation()["collaboration"]["phases"]]
    assert shown == ["succeeded", "stopped", "succeeded", "stopped"]


def test_a_phase_sees_only_what_it_depends_on(api, model):
    looks = works("c", steps=[[call("list_files")]])
    model.rules(writes("a", "a.txt", "A", delay=0.1), writes("b", "b.txt", "B"), looks)
    run = convene(api, FORK, attachments=[api.upload("brief.txt")["id"]])
    prompt = prompts(model, task_of("c"))[0]
    assert "Result a" in prompt and "Result b" not in prompt and "Task b" not in prompt
    assert results_of_tools(run, "c") == ["a.txt (1 bytes)\nbrief.txt (4 bytes)"]
    assert run.files() == ["a.txt", "b.txt", "brief.txt"]


def test_a_large_result_is_handed_over_in_a_file(api, model):
    large = f"{'x' * 7000} end"
    reads = works("c", steps=[[call("read_file", path="results/a.md")]])
    model.rules(works("a", say=large), reads)
    run = convene(api, FORK)
    prompt = prompts(model, task_of("c"))[0]
    assert "results/a.md" in prompt and large not in prompt
    assert results_of_tools(run, "c") == [large] == [file(run, "results/a.md")]


def test_two_versions_of_a_file_are_both_kept(api, model):
    model.rules(writes("a", "plan.md", "A"), writes("b", "plan.md", "B"))
    run = convene(api, FORK[:2])
    beside, _ = run.files()
    assert {file(run, "plan.md"), file(run, beside)} == {"A", "B"}
    assert beside in run.state()["answer"]


def test_a_failed_review_sends_its_feedback_back_for_rework(api, model):
    said = [verdict("failed", "Add the tax.", ["No source"]), verdict("passed")]
    model.rules(reviews("a", says=said), writes("a", "sum.txt", "Net 100"))
    run = convene(api, FORK[:1])
    found = [(e["verdict"], e["feedback"], e["risk_flags"]) for e in run.data("review_result")]
    assert found == [("failed", "Add the tax.", ["No source"]), ("passed", "", [])]
    assert "Add the tax." in prompts(model, teams.REWORKING)[0]
    assert "Net 100" in prompts(model, REVIEWING)[0]
    assert statuses(run) == {"a": "succeeded"}


@pytest.mark.parametrize("reply", [verdict("failed"), "Looks great to me!", '{"verdict": "ok"}'])
def test_a_phase_that_never_passes_is_rolled_back_and_fails_its_dependants(api, model, reply):
    model.rules(reviews("a", say=reply), writes("a", "a.txt", "A"), writes("b", "b.txt", "B"))
    run = convene(api, FORK)
    of_a = [each for each in run.data("review_result") if each["phase"] == "a"]
    assert [(each["verdict"], each["degraded"]) for each in of_a] == [("failed", False)] * 3
    assert errors(run) == {"a": "review_failed", "c": "dependency_failed"}
    assert run.files() == ["b.txt"] and not prompts(model, task_of("c"))
    state = run.state()
    assert (state["status"], state["result"]["missing"]) == ("succeeded", ["a", "c"])
    assert state["outcome"] == "incomplete"
    assert "Missing: “Task a”" in state["answer"] and "Missing: “Task c”" in state["answer"]
    assert "Result a" not in prompts(model, ANSWERING)[0]


def test_a_reviewer_that_is_down_leaves_the_work_unverified(server, model, new_user):
    model.rules({"model": "checker", **DOWN}, *RESULTS)
    admin = new_user()
    admin.headers["Authorization"] = f"Bearer {server.token('team-admin', admin=True)}"
    run = convene(admin, FORK, {"models": {"reviewer": "checker"}})
    found = {(each["verdict"], each["degraded"]) for each in run.data("review_result")}
    assert found == {("unverified", True)} and not errors(run)
    state = run.state()
    assert state["result"]["unverified"] == ["a", "b", "c"]
    assert state["answer"].count("was not reviewed") == 3


def test_if_every_phase_fails_one_agent_answers_and_says_so(api, model):
    model.rules(works("a", **DOWN), works("b", say=" "), {"say": "By myself."})
    run = convene(api, FORK)
    assert errors(run) == {"a": "provider_billing", "b": "empty_result", "c": "dependency_failed"}
    state = run.state()
    assert state["answer"].startswith("By myself.") and "a single agent" in state["answer"]
    assert state["result"]["fallback"] and state["outcome"] == "incomplete"
    assert [each["code"] for each in run.data("fallback")] == ["single_agent"]


def test_the_results_survive_a_lead_that_is_down(api, model):
    model.rules({"match": ANSWERING, **DOWN}, *RESULTS)
    answer = convene(api, FORK).state()["answer"]
    assert "No combined answer" in answer and all(f"Result {name}" in answer for name in "abc")


@pytest.mark.parametrize("cap", [100, 3000, 5000])
def test_the_cap_holds_and_is_named(api, model, cap):
    model.rules(teams.plans(*JOIN), *RESULTS)
    state = api.ask("@team Launch it", max_tokens=cap).state()
    assert (state["status"], state["outcome"]) == ("succeeded", "budget")
    assert state["usage"]["total_tokens"] <= cap and state["answer"]


def test_a_contradiction_is_debated_before_the_phase_that_needs_both(api, model):
    model.rules(*teams.contradict(a="Result a", b="Result b"), *teams.DEBATE, *RESULTS)
    run = convene(api, JOIN)
    debate = run.conversation()["debate"]
    assert [each["claims"] for each in debate["debates"]] == [
        [
            {"expert": "cfo", "phase": "a", "text": "Result a"},
            {"expert": "legal", "phase": "b", "text": "Result b"},
        ]
    ]
    stages = [turn["stage"] for turn in debate["turns"]]
    assert stages == ["opening", "argument", "argument", "summary", "verdict"]
    assert "The verdict." in prompts(model, task_of("c"))[0]
    assert "The verdict." in prompts(model, ANSWERING)[0]
    assert len(prompts(model, teams.COMPARING)) == 1


def test_a_debate_without_a_verdict_is_named_in_the_answer(api, model):
    silent = {"match": teams.DEBATING["verdict"], **DOWN}
    model.rules(silent, *teams.contradict(a="Result a", b="Result b"), *RESULTS)
    run = convene(api, FORK[:2])
    assert run.data("debate_turn")[-1]["absent"]
    assert "not settled: “Result a” against “Result b”" in run.state()["answer"]


def test_a_quote_that_nobody_wrote_starts_no_debate(api, model):
    invented = [{"phase": name, "new_says": "Yes", "other_says": "No"} for name in "ab"]
    model.rules(teams.replies(teams.COMPARING, contradictions=invented), *RESULTS)
    run = convene(api, FORK[:2])
    assert not run.data("debate_turn")
    assert [each["code"] for each in run.data("fallback")] == ["not_compared"]


def test_colleagues_are_notified_and_answer_a_bounded_number_of_questions(api, model):
    asks = [("nobody", "Who?"), ("cfo", "Cost?"), ("legal", "Lawful?"), ("cfo", "Sure?")]
    steps = [[call("ask_colleague", expert=expert, question=text)] for expert, text in asks]
    model.rules({"match": teams.QUESTION, "say": "Yes."}, works("c", steps=steps), *RESULTS)
    run = convene(api, FORK)
    messages = [(e["kind"], e["sender"], e["recipient"]) for e in run.data("expert_message")]
    assert messages == [
        ("notice", "cfo", "product"),
        *[("question", "product", "cfo"), ("answer", "cfo", "product")],
        *[("question", "product", "legal"), ("answer", "legal", "product")],
    ]
    unknown, *answers, refused = results_of_tools(run, "c")
    assert "no such colleague" in unknown and "no questions left" in refused
    assert answers == ["Yes.", "Yes."]
    to_cfo, to_legal = prompts(model, teams.QUESTION)
    assert "Result a" in to_cfo and "Result b" not in to_legal


def test_words_sent_during_a_pause_reach_every_member_and_the_lead(api, model):
    deleting = [[call("delete_file", path="old.txt")]]
    model.rules(works("a", steps=deleting), works("b", steps=deleting), *RESULTS)
    run = convene(api, JOIN, attachments=[api.upload("old.txt")["id"]])
    run.post("pause")
    assert run.settled()["status"] == "paused"
    run.post("interventions", content="Use euros.")
    for request in run.data("approval_requested"):
        run.post(f"approvals/{request['approval_id']}", approve=True)
    run.post("resume")
    assert run.settled()["outcome"] == "success"
    assert run.data("intervention") == [{"text": "Use euros.", "late": False}]
    for words in [*map(task_of, "abc"), ANSWERING]:
        assert prompts(model, words)[-1].count("Use euros.") == 1
    assert run.files() == []


def test_an_approval_is_acted_on_while_another_phase_is_still_running(api, model):
    deletes = works("a", steps=[[call("delete_file", path="old.txt")]])
    model.rules(deletes, works("b", say=None, **STALL))
    run = convene(api, FORK[:2], wait=False, attachments=[api.upload("old.txt")["id"]])
    until(lambda: run.data("approval_requested"))
    run.decide(True)
    until(lambda: statuses(run) == {"a": "succeeded", "b": "running"})


def test_no_draft_outlives_its_run_or_its_conversation(api, model, server):
    def left(run):
        return [each.name for each in server.data.glob(f"workspaces/{run.conversation_id}*")]

    model.rules(works("b", say=None, **STALL))
    assert left(convene(api, FORK[:1])) == []
    stopped = convene(api, FORK[1:2], wait=False).stalled()
    assert left(stopped)
    api.delete(stopped.conversation_url)
    assert left(stopped) == []


def test_only_a_phase_that_needs_both_sides_waits_for_the_judge(api, model):
    model.rules({"match": teams.COMPARING, **STALL})
    plan = [*FORK, phase("d", "sales", "b"), phase("e", "cfo", "a", "b")]
    run = convene(api, plan, wait=False)
    until(lambda: statuses(run) == dict.fromkeys("abcd", "succeeded"))


def test_a_member_or_a_reviewer_who_never_answers_meets_the_deadline(api, model):
    model.rules(works("b", **STALL), reviews("a", **STALL))
    run = convene(api, FORK[:2], {"phase_seconds": 2})
    assert errors(run) == {"b": "deadline"} and run.state()["result"]["unverified"] == ["a"]
