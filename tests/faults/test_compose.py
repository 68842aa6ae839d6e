"""Runs the commands and health checks of docker-compose.yml, without containers."""

import json
import os
import re
import sys
import tomllib
from pathlib import Path

import psycopg
import pytest
import yaml

from tests.faults.runs import Run, words
from tests.support.processes import ROOT, WORKER_READY, Server, call, listening, script, until
from tests.support.services import Redis, postgres_program

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


class Stack:
    """Changes only what containers would provide: addresses, programs and the data folder."""

    def __init__(self, folder, model, postgres, redis):
        self.server = server = Server(folder, model, command=(), TMPDIR=str(folder))
        self.postgres = postgres
        database = postgres.new_database().partition("@")[2]
        self.changes = {
            r"^\$\{\w+:[-?](.*)\}$": r"\1",
            "postgres:5432/agentkit$": database,
            "redis:6379": f"127.0.0.1:{redis.port}",
            "^5432$": str(postgres.port),
            "^6379$": str(redis.port),
            r"\b8000\b": str(server.port),
            r"^0\.0\.0\.0$": "127.0.0.1",
            "^/data$": str(server.data),
            "^pg_isready$": postgres_program("pg_isready"),
        }
        server.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        server.env |= {k: self.local(v) for k, v in SERVICES["web"]["environment"].items()}

    def local(self, text):
        for pattern, replacement in self.changes.items():
            text = re.sub(pattern, replacement, text)
        return text

    def up(self, name):
        return self.server.spawn(*map(self.local, SERVICES[name]["command"]))

    def admit(self, connections):
        """To this stack's database alone, since others share the server."""
        name = self.server.env["DATABASE_URL"].rpartition("/")[2]
        with psycopg.connect(self.postgres.url(), autocommit=True) as admin:
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS {connections}")
            ours = "FROM pg_stat_activity WHERE datname = %s"
            admin.execute(f"SELECT pg_terminate_backend(pid) {ours}", [name])

    def healthy(self, name):
        kind, *command = SERVICES[name]["healthcheck"]["test"]
        assert kind == "CMD"
        return self.server.spawn(*map(self.local, command)).wait() == 0


@pytest.fixture
def stack(tmp_path, model, postgres):
    with Redis() as redis:
        stack = Stack(tmp_path, model, postgres, redis)
        yield stack
        stack.server.stop()


def check_readiness(stack):
    with stack.server.client() as api:
        stack.admit(False)
        answer = api.get("/readyz")
        assert (answer.status_code, answer.json()["checks"]["database"]) == (503, False)
        assert api.get("/healthz").is_success
        stack.admit(True)
        until(lambda: api.get("/readyz").is_success)


def test_the_services_come_up_healthy_answer_and_stop_cleanly(stack):
    assert stack.healthy("postgres") and stack.healthy("redis")
    assert stack.up("migrate").wait() == 0, stack.server.log
    assert not stack.healthy("web") and not stack.healthy("worker")
    processes = [stack.up("web"), stack.up("worker")]
    until(lambda: WORKER_READY in stack.server.log and listening(stack.server.port), 60)
    until(lambda: stack.healthy("worker") and stack.healthy("web"), 60, pause=1)

    stack.server.command = ["agentkit"]
    with stack.server.client() as api:
        assert api.get(re.search(r"http://\S+/claim/\S+", stack.server.log)[0]).status_code == 200
        assert Run.start(api, "hi").answer() == words(20)
        assert words(20).strip() in Run.start(api, "@board Open a shop?").answer()
        printed = Run.start(api, script(steps=[[call("shell", command="echo $((6 * 7))")]]))
        assert printed.answer() and printed.data("tool_result")[0]["content"] == "42"
    report = {each["subject"]: each for each in json.loads(stack.server.run("doctor", "--json"))}
    for subject in ("Database", "Provider", "Redis", "Workers", "Shared data folder", "Sandbox"):
        assert report[subject]["state"] == "ok", report[subject]
    check_readiness(stack)
    for process in processes:
        process.terminate()
    assert [process.wait(60) for process in processes] == [0, 0]


def test_every_agentkit_service_has_the_same_settings_and_data():
    for name in ("migrate", "worker"):
        for key in ("environment", "volumes"):
            assert SERVICES[name][key] == SERVICES["web"][key]


def test_there_is_no_default_password_and_only_the_web_is_published_on_loopback():
    password = SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"]
    assert password.startswith("${POSTGRES_PASSWORD:?")
    assert "\nPOSTGRES_PASSWORD=\n" in (ROOT / ".env.example").read_text()
    published = [port for service in SERVICES.values() for port in service.get("ports", ())]
    assert published == ["${AGENTKIT_PUBLISH:-127.0.0.1:8000}:8000"]


def test_the_image_is_built_from_all_that_the_wheel_holds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    assert {f"!{name}" for name in folders} <= set((ROOT / ".dockerignore").read_text().split())
