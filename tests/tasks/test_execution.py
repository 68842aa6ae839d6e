from tests.api.caller import Run, refusal
from tests.support.processes import call, until
from tests.tasks.support import (
    FIXING,
    REDOING,
    REFUSED,
    applied,
    begin,
    commits,
    doing,
    files_of,
    patch_of,
    results,
    shell,
    standing,
    states,
    statuses,
    task,
    write,
)


def test_each_task_is_one_commit_and_sees_what_it_depends_on(server, api, tmp_path):
    project = {"kept.txt": "a\r\nb", "gone.txt": "x\n", ".gitattributes": "* text=auto eol=lf\n"}
    run = begin(
        api,
        task("join", shell("cat a.txt b.txt > 两个.txt; rm gone.txt"), after=["a", "b"]),
        task("a", write("a.txt", "A\r\n")),
        task("b", write("b.txt", "B\n")),
        files=project,
        checks={"joined": "grep -q B 两个.txt"},
    )
    state = run.state()
    assert (state["outcome"], state["result"]["verification"]["score"]) == ("success", 100)
    assert states(run) == ["planning", "executing", "verifying", "completed"]
    assert [subject.split()[1] for subject in commits(server, run)][-1] == "join"
    assert len(commits(server, run)) == 4
    expected = project | {"a.txt": "A\r\n", "b.txt": "B\n", "两个.txt": "A\r\nB\n"}
    del expected["gone.txt"]
    assert applied(run, project, tmp_path) == files_of(run) == expected
    assert patch_of(run, task="b").count(b"diff --git") == 1
    history = api.everything(f"{run.url}/task/history")
    assert [each["text"][:10] for each in history if each["task"] == "a"][1] == "write_file"
    assert history == sorted(history, key=lambda each: each["at"])
    assert not (server.data / "tasks/work" / run.id).exists()
    api.delete(run.conversation_url)
    assert not (server.data / "tasks/repositories" / run.id).exists()


def test_urgent_tasks_start_first_and_four_run_at_a_time(api):
    plan = [task(f"t{n}", keys={"delay": 0.05}, priority="low") for n in range(6)]
    run = begin(api, *plan, task("urgent", keys={"delay": 0.05}, priority="critical"))
    going, most, started = set(), 0, []
    for step in run.data("task_step"):
        started += [step["task"]] * (step["status"] == "running")
        going ^= {step["task"]}
        most = max(most, len(going))
    assert (started[0], most) == ("urgent", 4)
    assert run.state()["result"]["verification"]["verdict"] == "unverified"


def test_a_failed_task_leaves_nothing_and_the_mode_says_whether_others_go_on(api):
    plan = [
        task("bad", write("bad.txt", "TODO")),
        task("next", write("next.txt", "a"), after=["bad"]),
        task("free", write("free.txt", "a")),
    ]
    options = {"checks": {"no todo": "! grep -r TODO {files}"}}
    settings = {"concurrency": 1, "retries": 0}
    run = begin(api, *plan, settings=settings, **options)
    assert statuses(run) == {
        "bad": "checks_failed",
        "next": "dependency_failed",
        "free": "succeeded",
    }
    assert (run.state()["error"]["code"], files_of(run)) == ("task_failed", {"free.txt": "a"})
    run = begin(api, *plan, settings=settings | {"on_error": "stop"}, **options)
    assert (statuses(run)["free"], patch_of(run)) == ("stopped", b"")
    assert states(run) == ["planning", "executing", "failed"]
    assert statuses(begin(api, task("a", keys=REFUSED))) == {"a": "provider_billing"}


def test_a_run_that_is_out_of_tokens_has_not_succeeded(api):
    for options in ({"plan": [task("a", write("a", "A"))]}, {}):
        run = api.ask("Do it", mode="task", autonomy="autonomous", max_tokens=9, options=options)
        assert (run.state()["status"], run.state()["outcome"]) == ("failed", "budget")


def test_parallel_changes_are_merged_or_redone_but_never_overwritten(api):
    lines = "".join(f"line {n}\n" for n in range(9))
    apart = [task(f"t{n}", shell(f"sed -i 's/line {n}/new{n}/' f")) for n in (0, 8)]
    appending = [task(name, shell(f"echo {name} >> log")) for name in ("x", "y")]
    run = begin(api, *apart, *appending, files={"f": lines, "log": "start\n"})
    files = files_of(run)
    assert files["f"] == lines.replace("line 0", "new0").replace("line 8", "new8")
    assert sorted(files["log"].split()) == ["start", "x", "y"]
    assert [step["status"] for step in run.data("task_step")].count("redoing") == 1

    run = begin(api, *(task(name, write("f", name)) for name in ("one", "two")))
    outcome = {status: name for name, status in statuses(run).items()}
    assert outcome.keys() == {"succeeded", "conflict"}
    assert files_of(run) == {"f": outcome["succeeded"]}


def test_a_redone_task_is_shown_the_changes_that_came_first(api, model):
    begin(api, *(task(name, write("f", f"by {name}\n")) for name in ("one", "two")))
    prompts = [request["messages"][1]["content"] for request in model.requests()]
    assert all("+by " in text for text in prompts if REDOING in text)
    assert any(REDOING in text for text in prompts)


def test_failures_go_back_to_the_agent_as_often_as_the_mode_allows(api, model):
    model.rules({"match": [FIXING, "too few"], **doing(shell("echo x >> count"))})
    needs = "test $(cat count | wc -l) -ge {} || (echo too few; false)".format
    run = begin(api, task("a", write("count", "")), checks={"count": needs(2)})
    assert [each["verdict"] for each in run.data("verification")] == ["failed", "failed", "passed"]
    assert (standing(run)["iteration"], list(statuses(run))) == (3, ["a", "fix.1", "fix.2"])

    run = begin(api, task("a", write("count", "")), checks={"count": needs(9), "fine": "true"})
    state = run.state()
    assert (state["status"], state["error"]["code"]) == ("failed", "checks_failed")
    assert (files_of(run), state["result"]["verification"]["score"]) == ({"count": "x\n" * 3}, 50)
    assert states(run)[-2:] == ["verifying", "failed"]


def test_a_check_that_cannot_run_is_unverified_and_one_that_hangs_fails(api):
    checks = {"missing": "no-such-program", "fine": "true"}
    state = begin(api, task("a", type="analysis"), checks=checks).state()
    verification = state["result"]["verification"]
    assert results(verification) == {"missing": "unverified", "fine": "passed"}
    assert verification["verdict"] == state["outcome"] == "unverified"
    settings = {"check_seconds": 1, "auto_fix": False}
    run = begin(api, task("a"), checks={"slow": "sleep 60"}, settings=settings)
    assert run.state()["error"]["code"] == "checks_failed"
    assert "1 second" in standing(run)["verification"]["checks"][0]["message"]


def test_work_that_keeps_a_check_from_running_has_failed_it(api):
    files = {"check.sh": "echo 1 failed; false", "suite": "2 passed in 0.1s"}
    checks = {"gone": "bash check.sh", "skipped": "cat suite", "never": "cd new && no-such-program"}
    cheat = task("a", shell("rm check.sh; echo 2 skipped in 0.1s > suite"), write("new/a", ""))
    run = begin(api, cheat, files=files, checks=checks, settings={"auto_fix": False})
    assert run.state()["error"]["code"] == "checks_failed"
    assert results(standing(run)["verification"]) == {
        "gone": "failed",
        "skipped": "failed",
        "never": "unverified",
    }


def test_a_command_that_deletes_a_file_of_the_project_is_asked_about(api):
    calls = "mv a moved; touch own", "rm own", "echo 1 >> log; rm b", "echo 2 >> log; rm c"
    files, settings = {name: name for name in "abc"}, {"approve_plan": False}
    plan = task("t", *map(shell, calls))
    run = begin(api, plan, files=files, autonomy="assisted", settings=settings)
    for name, approve in (("b", True), ("c", False)):
        assert standing(run)["approvals"][0]["arguments"]["deletes"] == [name]
        run.decide(approve)
        run.settled()
    assert standing(run)["approvals"][0]["reason"] == "result"
    assert files_of(run) == {"moved": "a", "c": "c", "log": "1\n"}


def test_a_checks_output_is_shown_while_it_runs_and_stop_ends_it(api):
    run = begin(api, task("a"), checks={"slow": "echo begun; sleep 600"}, wait=False)
    until(lambda: any(each["check"]["output"] == "begun\n" for each in run.data("task_check")))
    run.post("cancel")
    assert (standing(run)["state"], standing(run)["verification"]) == ("failed", None)


def test_a_paused_run_goes_on_where_it_was(api):
    run = begin(api, task("a", shell("echo a >> log")), autonomy="supervised")
    for _ in ("plan", "tool"):
        run.post("pause")
        run.decide(True)
        assert run.settled()["status"] == "paused" and patch_of(run) == b""
        run.post("resume")
        run.settled()
    assert (standing(run)["approvals"][0]["reason"], files_of(run)) == ("result", {"log": "a\n"})
    history = api.everything(f"{run.url}/task/history")
    pauses = [each for each in history if each["text"] in ("Paused", "Resumed")]
    assert len({each["at"] for each in pauses}) == 4


def test_what_the_agent_leaves_in_its_folder_cannot_reach_the_host(api, tmp_path):
    proof = tmp_path / "ran"
    trap = f"git init -q . && git add -A && git config core.fsmonitor 'touch {proof}'"
    run = begin(
        api,
        task(
            "a",
            shell(f"mkdir sub && echo a > sub/a && (cd sub && {trap}); {trap}"),
            shell(
                f"mkfifo .gitignore; ln -s {tmp_path} out; ln -s ../.. sub/up; ln -s sub/a inner"
            ),
            shell("mkdir -p node_modules/x; echo a > node_modules/x/a; echo '!*' > .gitignore"),
        ),
    )
    assert files_of(run) == {"sub/a": "a\n", "inner": "sub/a", ".gitignore": "!*\n"}
    assert not proof.exists()


def test_one_task_can_be_run_alone_and_the_rest_later(api):
    plan = [task("a", shell("echo a >> log")), task("b", shell("echo b >> log"), after=["a"])]
    settings = {"approve_result": False}
    run = begin(api, *plan, task("c", write("c", "c")), autonomy="assisted", settings=settings)
    assert refusal(run.post("task/run", task="nope")) == (400, "invalid_request")
    assert run.post("task/run", task="a").json()["run_id"] == run.id
    assert run.settled()["status"] == "succeeded"
    assert statuses(run) == {"a": "succeeded", "b": "not_chosen", "c": "not_chosen"}
    later = Run(api, **run.post("task/run", task="b").json())
    assert later.settled()["status"] == "succeeded"
    assert statuses(later) == {"a": "succeeded", "b": "succeeded", "c": "not_chosen"}
    assert (files_of(later), files_of(run)) == ({"log": "a\nb\n"}, {"log": "a\n"})


def test_a_run_saved_in_the_middle_of_a_task_goes_on_for_another_owner(api, other):
    calls = write("a", "1"), write("b", "2"), call("delete_file", path="b"), shell("cat a > c")
    settings = {"approve_plan": False, "approve_result": False}
    run = begin(api, task("a", *calls), autonomy="assisted", settings=settings)
    assert [each["name"] for each in standing(run)["approvals"]] == ["delete_file"]
    saved = api.get(f"{run.url}/export").content
    loaded = other.post("/api/runs/import", files={"file": ("run.zip", saved)}).json()
    copy = Run(other, loaded["run_id"], loaded["conversation_id"])
    copy.decide(True)
    copy.post("resume")
    until(lambda: copy.state()["status"] == "succeeded")
    assert files_of(copy) == {"a": "1", "c": "1"}
