"""Real processes for tests and benchmarks: the scripted model and AgentKit itself."""

import contextlib
import copy
import itertools
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2
import pytest

from tests.support.forks import Fork

ROOT = Path(__file__).parents[2]
OWN_SETTINGS = (
    *("AGENTKIT_", "OPENAI_", "OTEL_"),
    *("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE"),
)
# No search service is asked, and no name is even looked up unless a test lists it.
OFFLINE = {"AGENTKIT_SEARCH": "off", "AGENTKIT_WEB_REACH": "listed"}
WORKER_READY = "The worker is taking runs."
PORTS_EACH = 400
START_SECONDS = 180
# The tests raise this. Benchmarks, which time their waits, leave it.
LONGEST_PAUSE = 0.02
# Loading certificates would take longer than most tests.
PLAIN_HTTP = {"timeout": 60, "verify": False}


def script(**keys):
    """A message that tells the scripted model how to reply; see model_server.py."""
    return "SCRIPT" + json.dumps(keys, ensure_ascii=False)


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


def require(program):
    """The program's path. Without it the test is skipped, except in CI, where it fails."""
    if path := shutil.which(program):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return None


def until(condition, seconds=30, pause=None):
    """The first truthy value of `condition()`."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"still false after {seconds} s"
        # Asking costs CPU that the thing waited for could use.
        time.sleep(pause or min(0.02 + waited / 10, LONGEST_PAUSE))
    return value


def ports():
    """Below those that the system hands out. Holding the first keeps other test processes off the
    rest, so that nobody takes one between its choice and a server's start."""
    for first in range(10_000, 32_000, PORTS_EACH):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", first)):
            yield from itertools.cycle(range(first + 1, first + PORTS_EACH))


own_ports = ports()


def free_port():
    for port in itertools.islice(own_ports, PORTS_EACH):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is free")


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class ScriptedModel:
    def __init__(self):
        command = [sys.executable, Path(__file__).with_name("model_server.py")]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().strip()
        self.http = httpx2.Client(base_url=self.url.removesuffix("/v1"), **PLAIN_HTTP)

    def rules(self, *rules):
        self.http.put("/rules", json=rules)

    def reset(self):
        self.http.post("/reset")

    def stat(self, name):
        return self.http.get("/stats").json().get(name, 0)

    def requests(self):
        return self.http.get("/requests").json()

    def calls(self):
        return self.http.get("/calls").json()

    def stop(self):
        self.process.kill()
        self.process.communicate()


class Server:
    """`agentkit serve` on a data folder of its own. With REDIS_URL, it needs `start_worker`."""

    # The tests turn this on. Benchmarks, which measure memory and starts, leave it off.
    forked = False

    def __init__(self, folder, model=None, command=(sys.executable, ROOT / "manage.py"), **env):
        self.folder, self.command, self.port = Path(folder), list(command), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.data = self.folder / "data"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(OWN_SETTINGS)}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile everything
        self.env |= {**OFFLINE, "AGENTKIT_DATA_DIR": str(self.data)}
        if model:
            self.env |= {"OPENAI_BASE_URL": model.url, "AGENTKIT_MODEL": "scripted"}
        self.env |= env
        self.own_env = env
        self.processes, self.tokens = [], {}
        (self.folder / "log").touch()

    def launch(self, arguments, output, errors):
        argv = [*self.command, *arguments]
        if self.forked and argv[0] == sys.executable and "PYTHONPATH" not in self.own_env:
            return Fork(argv[1:], self.env, self.folder, output, errors)
        with output.open("a") as stdout, errors.open("a") as stderr:
            return subprocess.Popen(
                argv, env=self.env, cwd=self.folder, stdout=stdout, stderr=stderr
            )

    def spawn(self, *arguments):
        self.processes.append(process := self.launch(arguments, *[self.folder / "log"] * 2))
        return process

    def start(self):
        self.process = self.spawn("serve", "--port", str(self.port), "--no-browser")
        until(lambda: listening(self.port) or self.process.poll() is not None, START_SECONDS)
        assert self.process.poll() is None, self.log
        return self

    def start_worker(self):
        """The process of a new worker, once it is taking runs."""
        before = self.log.count(WORKER_READY)
        worker = self.spawn("worker")
        until(
            lambda: self.log.count(WORKER_READY) > before or worker.poll() is not None,
            START_SECONDS,
        )
        assert worker.poll() is None, self.log
        return worker

    def another(self):
        """One more `serve` on the same data, not yet started. `stop` on either ends both."""
        other = copy.copy(self)
        other.port = free_port()
        other.url = f"http://127.0.0.1:{other.port}"
        return other

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def run(self, *arguments):
        """What a command prints."""
        with tempfile.TemporaryDirectory() as folder:
            output, errors = Path(folder, "output"), Path(folder, "errors")
            assert self.launch(arguments, output, errors).wait() == 0, errors.read_text()
            return output.read_text().strip()

    def python(self, code):
        """What `code` prints when run with this server's settings and database."""
        return self.run("shell", "--no-imports", "-c", code)

    def token(self, name="ada", admin=False):
        if name not in self.tokens:
            self.tokens[name] = self.run("token", name, "--create", *["--admin"] * admin)
        return self.tokens[name]

    def client(self, name="ada", admin=False):
        headers = {"Authorization": f"Bearer {self.token(name, admin)}"}
        return httpx2.Client(base_url=self.url, headers=headers, **PLAIN_HTTP)

    def session_cookie(self, name="ada", admin=False):
        """The cookie of a signed-in browser, in the form that Playwright takes."""
        self.token(name, admin)
        key = self.python(
            "from django.contrib.auth import get_user_model; from django.test import Client\n"
            f"user = get_user_model().objects.get(username={name!r})\n"
            "client = Client(); client.force_login(user)\n"
            "print(client.session.session_key)"
        )
        return {"name": "agentkit_session", "value": key, "url": self.url}
