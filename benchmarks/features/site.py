"""A server with a team's data, and the stopwatch on whatever is asked of it."""

import json
import re
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from multiprocessing.connection import Client
from typing import NamedTuple

import httpx2

from benchmarks.features.texts import Author
from tests.api.caller import STREAM
from tests.support.processes import ROOT

SLOT = re.compile(r"\{(\w+)\}")


class Sample(NamedTuple):
    wall: float
    cpu: float
    queries: float


class Action(NamedTuple):
    """`bulk`: it reads or writes a whole file or column, checks a password, or starts Python."""

    feature: str
    name: str
    bulk: bool


class Site:
    """`scale` is how many times the usual size it is. `known` fills the `{slots}` of routes."""

    def __init__(self, server, model, scale):
        self.server, self.model, self.scale = server, model, scale
        self.author, self.samples, self.routes = Author(2), defaultdict(list), set()
        self.feature = self.counters = None
        server.run("migrate", "--skip-checks")
        fill = f"from benchmarks.features.history import fill; fill({scale})"
        self.known = json.loads(server.python(fill))
        self.bearer = {"Authorization": f"Bearer {self.known['token']}"}
        self.api = self.client(headers=self.bearer)
        self.browser = self.client(cookies={"agentkit_session": self.known["session"]})
        self.console = self.client(cookies={"agentkit_session": self.known["admin_session"]})
        server.start()

    def client(self, **options):
        return httpx2.Client(base_url=self.server.url, timeout=600, verify=False, **options)

    def restart(self):
        """So that first calls are cold. From here on, actions are timed."""
        self.server.stop()
        self.server.command = [sys.executable, "-m", "benchmarks.features.counted"]
        address = str(self.server.folder / "counters")
        self.server.env |= {"COUNTERS": address, "PYTHONPATH": str(ROOT)}
        self.server.start()
        self.counters = Client(address)
        del self.server.env["COUNTERS"]
        self.routes.clear()

    def read_counters(self):
        self.counters.send(True)
        return *self.counters.recv(), self.model.stat("requests")

    @contextmanager
    def timing(self, name, bulk=False):
        """If the model is called more than once meanwhile, the figures are for one call."""
        if not self.counters:
            yield
            return
        before, began = self.read_counters(), time.perf_counter()
        yield
        wall = time.perf_counter() - began
        queries, cpu, calls = (b - a for a, b in zip(before, self.read_counters(), strict=True))
        name, share = (f"{name}, per model call", calls) if calls > 1 and not bulk else (name, 1)
        sample = Sample(wall * 1000 / share, cpu * 1000 / share, queries / share)
        self.samples[Action(self.feature, name, bulk)].append(sample)

    def send(self, route, body=None, by=None, **options):
        """Not timed. `route` is a method and a path. Gives the answer's JSON, or else its text."""
        method, path = SLOT.sub(lambda slot: str(self.known[slot[1]]), route).split(" ", 1)
        self.routes.add(route.partition("?")[0])
        response = (by or self.api).request(method, path, json=body, **options)
        assert not response.is_error, (route, response.status_code, response.text[:500])
        self.response = response
        is_json = response.headers.get("Content-Type", "").startswith("application/json")
        return response.json() if is_json else response.text

    def do(self, route, body=None, note="", keep="", bulk=False, **options):
        """One timed request. `keep` names the id that it answers with, for later routes."""
        with self.timing(f"{route} ({note})" if note else route, bulk):
            answer = self.send(route, body, **options)
        if keep:
            self.known[keep] = answer["id"]
        return answer

    def read(self, *paths, **options):
        for path in paths:
            self.do(f"GET {path}", **options)

    def stream(self, route, body=None, note=""):
        return self.do(route, body, f"{note}, streamed".lstrip(", "), headers=STREAM)

    def run(self, route, body=None, note="", until="succeeded", bulk=False, **options):
        """Times a request and the run that it sets going, which becomes `{run}`."""
        with self.timing(f"{route} and its run" + f" ({note})" * bool(note), bulk):
            answer = self.send(route, body, **options)
            self.known["run"] = answer.get("run_id") or self.known["run"]
            return self.settle(until)

    def ask(self, note, content="", until="succeeded", **fields):
        return self.run("POST /api/runs", {"content": content, **fields}, note, until)

    def settle(self, until="succeeded"):
        state = self.send("GET /api/runs/{run}?wait=600")
        assert state["status"] == until, state
        self.known["conversation"] = state["conversation_id"]
        return state

    def find_approval(self):
        events = self.send("GET /api/runs/{run}/events")["results"]
        asked = [each["data"] for each in events if each["type"] == "approval_requested"]
        self.known["approval"] = asked[-1]["approval_id"]
        return asked[-1]["approval_id"]

    def make_and_drop(self, path, name, new, change, then=lambda: None):
        """The five routes of one kind of object. `then` runs while it exists."""
        self.do(f"POST {path}", new, keep=name)
        self.read(path, one := f"{path}/{{{name}}}")
        self.do(f"PATCH {one}", change)
        then()
        self.do(f"DELETE {one}")
