import json
import os
import re
import subprocess
import sys

from agentkit_client import Client, Run
from agentkit_client.errors import AgentKitError
from tests.api.caller import sent
from tests.client.support import contents, make, plans_two_files
from tests.support import board
from tests.support.processes import ROOT, call, free_port, require, script
from tests.tasks.support import task, write

HOSTILE = "a\x1b]52;c;eA==\x07\x9b2J\r\u202eb\u2028c"
DELETES = script(steps=[[call("delete_file", path="a")]], say="Over")


def test_a_question_takes_standard_input_and_can_go_to_the_board(agentkit, model):
    model.rules(*board.CHAIRING, {"say": "Answer"})
    piped = agentkit("ask", "Sum", "up", input="A diff")
    assert (piped.stdout, piped.exit_code) == ("Answer\n", 0)
    assert sent(model.requests()[0], "user") == ["Sum up\n\nA diff"]
    meeting = agentkit("ask", "--board", "--expert", "cfo", "--expert", "legal", "Raise prices?")
    assert "Go ahead." in meeting.stdout and "CFO, round 1" in meeting.stderr


def test_no_text_from_a_model_can_drive_the_terminal(agentkit):
    question = script(steps=[[call("calculate", expression=HOSTILE)]], say=HOSTILE)
    plain, as_json = agentkit("ask", question), agentkit("ask", "--json", question)
    assert not re.search("[\x1b\x07\x9b\r\u202e]", plain.output + as_json.output)
    assert plain.stdout.endswith("b\u2028c\n") and json.loads(as_json.stdout)["answer"] == HOSTILE


def test_a_reply_that_is_cut_and_retried_is_printed_once(agentkit):
    assert agentkit("ask", script(tokens=6, cut=3)).stdout == "w0 w1 w2 w3 w4 w5 \n"


def test_long_input_is_attached_whole(agentkit, api):
    run = json.loads(agentkit("ask", "--json", "Read", input="长" * 30_000).stdout)
    assert (
        api.get(f"/api/conversations/{run['conversation_id']}/files/input.txt").text
        == "长" * 30_000
    )


def test_exit_codes_tell_what_went_wrong(agentkit):
    assert agentkit("ask", script(quirks=["billing"])).exit_code == 1
    assert agentkit("ask").exit_code == agentkit("task", "start", "PDR.md").exit_code == 2
    assert agentkit("task", "status", "unknown").exit_code == 4
    assert agentkit("ask", "--url", f"http://127.0.0.1:{free_port()}", "Hi").exit_code == 4
    assert agentkit("ask", script(quirks=["length-reason"])).exit_code == 5
    denied = agentkit("ask", DELETES)
    assert (denied.stdout, denied.exit_code) == ("Over\n", 0) and "denied" in denied.stderr


def test_a_task_goes_from_a_document_to_the_users_folder_only_by_apply(agentkit, model, tmp_path):
    require("bwrap")
    plans_two_files(model)
    before = contents(folder := make(tmp_path, {"PRD.md": "Two files.", ".env": "KEY=1"}))
    check = "files=test ! -e .env"
    started = agentkit("task", "start", folder / "PRD.md", "-p", folder, "--check", check, "--json")
    key = json.loads(started.stdout)["id"]
    assert started.exit_code == 3 and "Left out as secrets: .env" in started.stderr
    assert "T2 (after T1)" in agentkit("task", "status", key).stdout
    assert agentkit("task", "pause", key).stdout == "paused\n"
    assert agentkit("task", "apply", key, "-p", folder).exit_code == 4

    resumed = agentkit("task", "resume", key, input="perhaps\ny\n")
    assert resumed.exit_code == 3 and "added    two.txt" in resumed.stderr
    assert "\x1b" not in resumed.output
    accepted = agentkit("task", "approve", key)
    assert accepted.exit_code == 0 and "Checks: passed" in accepted.stdout
    assert "one.txt" in agentkit("task", "history", key).stdout
    assert contents(folder) == before
    assert agentkit("task", "apply", key, "-p", folder).stdout == "one.txt\ntwo.txt\n"
    assert contents(folder) == before | {"one.txt": "1\n", "two.txt": "2\n"}


def test_one_task_runs_alone_and_only_force_applies_what_fell_short(
    agentkit, environment, tmp_path
):
    plan = [task("a", write("a", "1")), task("b", write("b", "2"))]
    with Client(*environment.values()) as client:
        run = client.start_task("Do it", plan=plan, checks=[], settings={"approve_result": False})
        run.wait()
        run.save(saved := tmp_path / "task.zip")
        (run := client.load(saved)).resume()
        run.wait()
    alone = agentkit("task", "run", run.id, "b")
    assert alone.exit_code == 5 and f"Task {run.id}: incomplete" in alone.stdout
    assert agentkit("task", "apply", run.id, "-p", tmp_path).exit_code == 4
    assert agentkit("task", "apply", run.id, "-p", tmp_path, "--force").stdout == "b\n"


def test_events_come_once_each_over_lost_connections(environment, monkeypatch):
    whole = Run.stream

    def breaking(run, after):
        yield next(filter(None, whole(run, after)))
        raise AgentKitError("unreachable", "Lost")

    monkeypatch.setattr(Run, "stream", breaking)
    with Client(*environment.values()) as client:
        run = client.ask(script(tokens=4, rate=20))
        assert (events := list(run.events())) == run.past_events()
        monkeypatch.undo()
        assert list(run.events(after=events[-1]["seq"])) == []


def test_remote_use_starts_no_django_and_makes_no_data_folder(environment, tmp_path):
    command = [sys.executable, "-X", "importtime", ROOT / "manage.py", "ask"]
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), **environment}
    done = subprocess.run(command, input=script(say="Hi"), env=env, capture_output=True, text=True)
    assert (done.stdout, done.returncode, contents(tmp_path)) == ("Hi\n", 0, {})
    assert "django" not in done.stderr


LEFT_OVER = """
from agentkit_site.accounts.models import User
from chat.api.schemas import NewRun
from chat.models import Run
from chat.runs.starting import start_run
from django.utils import timezone
from experts.pipelines import editing, models, schemas

user = User.objects.create(username="ada")
editing.create(user, "{name: A, steps: [{id: a, agent: Go}]}", schemas.Schedule(cron="0 0 29 2 *"))
models.Pipeline.objects.update(next_due=timezone.now())
start_run(user, NewRun(content="Queued"))
Run.objects.update(lease_until=timezone.now())
"""


def test_a_server_for_one_question_takes_no_other_work_and_no_projects_database(new_server, model):
    (server := new_server(model)).python(LEFT_OVER)
    make(server.folder, {".env": "DATABASE_URL=sqlite:///theirs.db"})
    command = [*server.command, "ask", script(say="Hi", delay=0.5)]
    done = subprocess.run(
        command, input=b"", env=server.env, cwd=server.folder, capture_output=True
    )
    assert (done.stdout, done.returncode) == (b"Hi\n", 0), done.stderr
    assert not list(server.folder.rglob("theirs.db")) and len(model.requests()) == 1


def test_local_use_finds_the_server_that_is_up(server, environment):
    env = server.env | {"AGENTKIT_TOKEN": environment["AGENTKIT_TOKEN"]}
    command = [*server.command, "task", "start", "--detach", "Do it"]
    key = subprocess.check_output(command, env=env, cwd=server.folder, text=True).strip()
    with Client(*environment.values()) as client:
        assert client.run(key).detail()["mode"] == "task"
