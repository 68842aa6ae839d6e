"""A job for each mode: how it is started, what the model says, and what it must leave behind."""

import json
import re

from bitable.limits import INLINE_RECORDS
from tests.data.support import chatgpt
from tests.documents.support import Shelf
from tests.faults.runs import words
from tests.ingestion.support import send
from tests.pipelines import support as pipelines
from tests.support import teams
from tests.support.processes import call
from tests.tables.support import Grid, ok
from tests.tasks import support as tasks

WORDS = 30
# A frozen server says nothing, and another one may be well.
PATIENCE = 3
PROVIDER_FAULTS = [{}] * 7 + [{"fail": [429]}, {"fail": [500]}, {"cut": 5}]
LOGS = "shop-logs"


class Scenario:
    """One user's job. Each of `expected` must be among `effects()` in the end, and nothing else."""

    mode = ""
    # About how long it takes by itself on an idle machine.
    seconds = 3
    # Whether its request may be sent again blindly, since it has an Idempotency-Key.
    keyed = True

    def __init__(self, name, dice, site, api):
        self.name, self.dice, self.site, self.api = name, dice, site, api
        self.hiccup, self.expected, self.log = dice.choice(PROVIDER_FAULTS), [], None

    def prepare(self):
        """Makes what the job needs, and gives the model's rules for it."""
        return [self.says()]

    def request(self):
        return {"mode": self.mode}

    def start(self):
        return self.post("/api/runs", content=f"Do {self.name}.", **self.request())

    def post(self, url, timeout=PATIENCE, **body):
        key = {"Idempotency-Key": self.name}
        return self.api.post(url, json=body, headers=key, timeout=timeout)

    def says(self, *match, seconds=0.3, **keys):
        """A rule for those of this job's requests that hold all these texts."""
        reply = {"tokens": WORDS, "rate": WORDS / seconds, "sign": True, **self.hiccup, **keys}
        return {"match": [self.name, *match], "track": self.name, **reply}

    def sends(self, label):
        """A call that is not safe to repeat."""
        self.expected.append(effect := f"{self.name}-{label}")
        return call("send", name=effect, before=self.dice.random() / 5, after=0.1)

    def inserts(self, label):
        self.log = self.log or Grid.create(self.api, "Entry", name="Log")
        self.expected.append(f"row {label}")
        return call("insert_records", table=self.log.id, records=[{"Entry": label}])

    def writes(self, label):
        self.expected.append(f"file {label}")
        return call("write_file", path=label, content=label)

    def acts(self, label):
        """Three turns, with an effect of each kind."""
        return [[act(label)] for act in (self.writes, self.sends, self.inserts)]

    def effects(self, run):
        sent = [each for each in self.site.ledger.elements() if each.startswith(self.name)]
        rows = [f"row {each}" for each in self.log.column("Entry")] if self.log else []
        return sent + rows + [f"file {each}" for each in self.files(run)]

    def files(self, run):
        return run.files() if run.conversation_id else []

    def is_answer(self, state, replies):
        return any(reply.strip() in state["answer"] for reply in replies)


class Chat(Scenario):
    mode = "chat"

    def prepare(self):
        return [self.says(seconds=self.seconds, stamp=True, sign=False)]


class React(Scenario):
    mode = "react"

    def prepare(self):
        steps = [*self.acts("a"), *([self.sends(label)] for label in "bcd")]
        return [self.says(seconds=1, steps=steps, stamp=True, sign=False)]


class Assistant(React):
    mode = "assistant"

    def prepare(self):
        self.saved = ok(self.api.post("/api/assistants", json={"name": "Clerk", "prompt": "Act."}))
        return super().prepare()

    def request(self):
        return {"mode": self.mode, "options": {"assistant": self.saved["id"]}}


class Expert(Chat):
    mode = "expert"

    def start(self):
        return self.post("/api/runs", content=f"@cfo Do {self.name}.")


class Board(Scenario):
    mode = "board"

    def prepare(self):
        options = json.dumps({"options": ["Now", "Never"]})
        return [self.says("options for the board to vote", say=options), self.says()]

    def request(self):
        return {"mode": self.mode, "options": {"experts": ["cfo", "legal", "skeptic"], "rounds": 2}}


class Team(Scenario):
    mode, seconds = "team", 4
    phases = (("a", "cfo"), ("b", "legal"), ("c", "cfo", "a", "b"))

    def prepare(self):
        plan = [teams.phase(*each) | {"task": self.task(each[0])} for each in self.phases]
        planning = self.says(teams.PLANNING, say=json.dumps({"phases": plan}), seconds=0.1)
        return [planning, *(self.works(each[0]) for each in self.phases), self.says(seconds=0.2)]

    def task(self, label):
        return f"Task {label} of {self.name}"

    def works(self, label):
        result = f"{self.task(label)}: {words(WORDS)}"
        return self.says(f"<your_task>\n{self.task(label)}", steps=self.acts(label), say=result)


class Plan(Team):
    """Also waits for its owner."""

    mode, phases = "plan", (("a",), ("b", None, "a"))

    def request(self):
        return {"mode": self.mode, "options": {"confirm_plan": True}}


class Rewoo(Scenario):
    mode, seconds = "rewoo", 1.5

    def prepare(self):
        calls = [self.sends("a"), self.writes("a"), self.inserts("a"), self.sends("b")]
        return [self.says(teams.LISTING_CALLS, say=teams.lists_calls(*calls)["say"]), self.says()]


class Task(Scenario):
    """Each task adds a line to a file by a command, and ends as one commit."""

    mode = "task"

    def prepare(self):
        self.project = self.api.upload("project.zip", tasks.zipped({"lines": ""}))["id"]
        self.plan = [self.task("a"), self.task("b", "a")]
        return [self.says()]

    def task(self, label, *after):
        self.expected += [f"line {label}", "commit"]
        calls = [tasks.shell(f"echo {label} >> lines"), self.sends(label), self.inserts(label)]
        keys = {"track": self.name, "sign": True, "delay": 0.1}
        return tasks.task(label, *calls, after=after, keys=keys)

    def request(self):
        checks = [{"name": "lines", "command": "test -s lines"}]
        options = {"project": self.project, "plan": self.plan, "checks": checks}
        return {"mode": self.mode, "autonomy": "autonomous", "options": options}

    def files(self, run):
        return []

    def effects(self, run):
        lines = [f"line {each}" for each in tasks.files_of(run)["lines"].split()]
        _project, *commits = tasks.commits(self.site.server, run)
        return [*super().effects(run), *lines, *["commit"] * len(commits)]

    def is_answer(self, state, replies):
        return state["result"]["verification"]["verdict"] == "passed"


class Fill(Scenario):
    """A record that is written once has the version 2."""

    mode, keyed, records = "fill", False, 12

    def prepare(self):
        towns = [f"Town {number}" for number in range(self.records)]
        self.grid = Grid.create(self.api, "Town", "Land", rows=[[town] for town in towns])
        self.expected += [f"{town} is There" for town in towns]
        self.order = {"fields": ["Land"], "instruction": f"Fill for {self.name}."}
        steps = [[call("set_cells", fields={"Land": "There"})]]
        return [self.says(self.order["instruction"], steps=steps, delay=self.seconds / 4)]

    def start(self):
        return self.grid.send("POST", "/fill", **self.order)

    def effects(self, run):
        writes = (r["fields"] for r in self.grid.records() for _ in range(1, r["version"]))
        return [*super().effects(run), *(f"{w['Town']} is {w['Land']}" for w in writes)]

    def is_answer(self, state, replies):
        return state["result"]["filled"] == self.records


class Pipeline(Fill):
    """An agent, a tool, a board, and a fill, which is a run of its own."""

    mode, keyed, records = "pipeline", True, 4

    def prepare(self):
        rules, tool = super().prepare(), self.sends("tool")
        source = pipelines.source(
            {"id": "agent", "agent": f"Act for {self.name}."},
            {"id": "tool", "tool": "send", "arguments": tool["arguments"], "depends_on": ["agent"]},
            {"id": "fill", "fill": self.grid.id, **self.order},
            {"id": "board", "board": f"{self.name}?", "experts": ["cfo", "legal"], "rounds": 1},
            output="{{ steps.agent }}",
        )
        self.url = pipelines.create(self.api, source)
        return [*rules, self.says("<your_task>\nAct for", steps=self.acts("a")), self.says()]

    def start(self):
        return self.post(f"{self.url}/runs")

    is_answer = Scenario.is_answer


class Ops(Scenario):
    mode, seconds = "ops", 2

    def prepare(self):
        claim = {"text": "The pool ran out.", "query": "Q1.1", "quote": "pool exhausted"}
        steps = [[call("search_logs", source=LOGS, pattern=each)] for each in ("error", "info")]
        self.expected += ["query Q1.1", "query Q2.1", "diagnosis"]
        report = call("report", cause="The pool.", claims=[claim])
        return [self.says(steps=[*steps, [report]], delay=0.4)]

    def effects(self, run):
        told = run.data("diagnosis")
        return [
            *["diagnosis"] * len(told),
            *(f"query {q['id']}" for d in told for q in d["queries"]),
        ]

    def is_answer(self, state, replies):
        return [claim["support"] for claim in state["result"]["claims"]] == ["found"]


class Completion(Scenario):
    """`/v1`, where leaving cancels. Nobody can be asked about a `send`, so there is none."""

    mode, seconds = "react", 2

    def prepare(self):
        self.streams, self.received = self.dice.random() < 0.5, None
        steps = [[self.inserts(label)] for label in "ab"]
        # A stream cannot take words back, so each attempt must say the same.
        return [self.says(seconds=self.seconds, steps=steps, sign=not self.streams)]

    def start(self):
        messages = [{"role": "user", "content": f"Do {self.name}."}]
        body = {"model": "agentkit/react", "messages": messages, "stream": self.streams}
        response = self.post("/v1/chat/completions", timeout=None, **body)
        if response.is_success and self.streams:
            chunks = map(json.loads, re.findall(r"^data: (\{.*)", response.text, re.MULTILINE))
            deltas = [each["delta"] for chunk in chunks for each in chunk.get("choices", [])]
            self.received = "".join(delta.get("content", "") for delta in deltas)
        elif response.is_success:
            self.received = response.json()["choices"][0]["message"]["content"]
        return response

    def is_answer(self, state, replies):
        return self.received.strip() == state["answer"].strip() and words(WORDS) in self.received


class Title(Scenario):
    mode, keyed, seconds = "title", False, 1.5

    def prepare(self):
        self.site.model.rules({"track": self.name, "sign": True})
        self.chat = self.api.ask(f"Name {self.name}.", mode="chat")
        return [self.says(seconds=self.seconds, tokens=5, rate=4)]

    def start(self):
        return self.api.post(f"{self.chat.conversation_url}/title")

    def is_answer(self, state, replies):
        return (
            super().is_answer(state, replies)
            and self.chat.conversation()["title"] == state["answer"]
        )


class Formula(Scenario):
    mode, keyed, seconds = "formula", False, 1.5

    def prepare(self):
        self.grid = Grid.create(self.api, "A")
        return [self.says(say="The formula for that is `LEN({A})`", rate=5)]

    def start(self):
        return self.grid.send("POST", "/formula-draft", sentence=f"The length, for {self.name}.")

    def is_answer(self, state, replies):
        return state["result"] == {"formula": "LEN({A})"}


class Plain(Scenario):
    """Needs no model, and shows by its effects alone that it was done."""

    keyed, seconds = False, 1

    def is_answer(self, state, replies):
        return True


class Import(Plain):
    mode = "import"

    def prepare(self):
        self.expected = [f"Item {number}" for number in range(1000)]
        self.options = {}
        return []

    def start(self):
        return send(self.api, "\n".join(["Name", *self.expected]), **self.options)

    def effects(self, run):
        grids = [Grid(self.api, table["id"]) for table in self.api.everything("/api/tables")]
        return [name for grid in grids for name in grid.column("Name")]


class Append(Import):
    def prepare(self):
        rules = super().prepare()
        self.options["table_id"] = Grid.create(self.api, "Name").id
        return rules


class Recalculate(Plain):
    mode, numbers = "recalculate", range(INLINE_RECORDS + 1)

    def prepare(self):
        self.grid = Grid.create(self.api, "A", rows=[[str(n)] for n in self.numbers])
        self.expected = [self.value(number) for number in self.numbers]
        return []

    def value(self, number):
        return sum(range(number, number + 20))

    def start(self):
        formula = "SUM(SEQUENCE(20, 1, {A} + 0))"
        return self.grid.send("POST", "/fields", name="B", type="formula", formula=formula)

    def effects(self, run):
        return self.grid.column("B")


class Convert(Recalculate):
    mode, value = "convert", int

    def start(self):
        return self.grid.send("PATCH", self.field, type="number")

    def prepare(self):
        rules, self.field = super().prepare(), self.grid.path("A")
        return rules

    def effects(self, run):
        return self.grid.column("A")


class Index(Plain):
    """Each short page is one passage, with one vector."""

    mode, pages = "index", range(1, 301)

    def prepare(self):
        self.shelf = Shelf(self.api)
        self.expected = [(page, 1) for page in self.pages]
        return []

    def start(self):
        file = ("notes.txt", "\f".join(f"Notes of day {page}." for page in self.pages).encode())
        return self.api.post(f"{self.shelf.url}/documents", files={"file": file})

    def effects(self, run):
        return self.site.query(
            "SELECT page, (SELECT COUNT(*) FROM documents_vector v"
            " WHERE v.document_id = d.id AND v.position = p.position)"
            " FROM documents_passage p JOIN documents_document d ON d.id = p.document_id"
            f" WHERE d.collection_id = '{self.shelf.id}'"
        )


class ImportChats(Plain):
    mode, titles = "import_chats", [f"Chat {number}" for number in range(150)]

    def prepare(self):
        self.expected = [(title, 4) for title in self.titles]
        return []

    def start(self):
        export = json.dumps([chatgpt(title) | {"title": title} for title in self.titles])
        return self.api.post("/api/data/import", files={"file": ("export", export.encode())})

    def effects(self, run):
        return self.site.query(
            "SELECT title, (SELECT COUNT(*) FROM chat_message WHERE conversation_id = c.id)"
            " FROM chat_conversation c JOIN chat_run r ON r.owner_id = c.owner_id"
            f" WHERE r.id = '{run.id}'"
        )


SCENARIOS = {
    kind.mode: kind
    for kind in (
        *(Chat, React, Assistant, Expert, Board, Team, Plan, Rewoo, Task, Pipeline, Ops, Fill),
        *(Title, Formula, Import, Recalculate, Convert, Index, ImportChats),
    )
} | {"append": Append, "/v1": Completion}
