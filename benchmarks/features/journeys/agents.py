import json

from tests.support.board import CHAIRING
from tests.support.teams import phase, plans
from tests.tasks.support import task, write, zipped

ONE, RUN = "/api/conversations/{conversation}", "/api/runs/{run}"
PLAN = [phase("a", "cfo"), phase("b", "legal"), phase("c", "data", "a", "b")]
STEPS = [
    {"id": "facts", "agent": "List what is known about {{ inputs.market }}."},
    {"id": "advice", "agent": "Should we enter it?", "expert": "cfo", "depends_on": ["facts"]},
    {"id": "sum", "tool": "calculate", "arguments": {"expression": "6 * 7"}},
]


def meet(site, note="a meeting", **fields):
    site.model.rules(*CHAIRING, {"tokens": 150})
    options = {"experts": ["cfo", "legal", "data"], "rounds": 2}
    site.ask(note, site.author.text(20), mode="board", options=options, **fields)


def seed_meetings(site):
    site.known["meetings"] = site.send("POST /api/conversations", {})["id"]
    for _ in range(2 * site.scale):
        meet(site, conversation_id=site.known["meetings"])


def board(site):
    site.do("POST /api/board/estimate", {"content": site.author.text(20), "mode": "board"})
    site.do("POST /api/team/estimate", {"content": site.author.text(20), "mode": "team"})
    meet(site)
    site.read(
        ONE, "/api/conversations/{meetings}", f"{RUN}/board", f"{RUN}/minutes", f"{RUN}/trace"
    )
    site.do("POST /api/tables/from-board", {"run_id": site.known["run"]})
    site.ask("one expert", f"@cfo {site.author.text(20)}")


def new_expert(site):
    slug = f"expert-{site.author.randrange(10**9)}"
    return {"slug": slug, "name": site.author.name(), "persona": site.author.text(150)}


def seed_roster(site):
    for _ in range(3 * site.scale):
        experts = ["cfo", site.send("POST /api/experts", new_expert(site))["slug"]]
        site.send("POST /api/panels", {"name": site.author.name(), "experts": experts})


def roster(site):
    site.known["expert"] = site.do("POST /api/experts", new_expert(site))["slug"]
    site.read("/api/experts", "/api/experts/{expert}", "/api/roster/export")
    site.send("GET /api/roster/export?expert={expert}")
    exported = {"file": ("roster.yaml", site.response.content)}
    site.do("PATCH /api/experts/{expert}", {"name": site.author.name()})
    site.do("DELETE /api/experts/{expert}")
    site.do("POST /api/roster/import", files=exported)
    panel = {"name": site.author.name(), "experts": ["cfo", "legal"]}
    site.make_and_drop("/api/panels", "panel", panel, {"rounds": 2})


def convene(site, mode="team", **fields):
    site.model.rules(plans(*PLAN), {"tokens": 150})
    site.ask(mode, site.author.text(30), mode=mode, **fields)


def seed_teams(site):
    site.known["teamwork"] = site.send("POST /api/conversations", {})["id"]
    for _ in range(2 * site.scale):
        convene(site, conversation_id=site.known["teamwork"])


def teams(site):
    convene(site, "plan")
    convene(site, "rewoo")
    convene(site)
    site.read(ONE, "/api/conversations/{teamwork}")
    site.do(f"POST {RUN}/pipeline")
    site.run(f"POST {RUN}/redo", {"phase": "b"})
    options = {"plan": PLAN, "confirm_plan": True}
    site.ask("a plan to confirm", "Launch it", "waiting", mode="team", options=options)
    site.run(f"POST {RUN}/plan", {"plan": PLAN[:2], "approval_id": site.find_approval()})


def begin_task(site, files):
    project = {f"src/{n % 9}/{n}.txt": site.author.text(300) for n in range(files)}
    upload = site.send("POST /api/files", files={"file": ("project.zip", zipped(project))})
    plan = [task(name, write(f"{name}.txt", site.author.text(300))) for name in "abc"]
    options = {"project": upload["id"], "plan": plan, "checks": []}
    options["settings"] = {"approve_result": False}
    body = {"content": site.author.text(100), "mode": "task", "options": options}
    site.run("POST /api/runs", body, "unpacking a project", "waiting", bulk=True)
    return {"plan": plan, "approval_id": site.find_approval()}


def seed_tasks(site):
    for _ in range(site.scale):
        site.run(f"POST {RUN}/task/plan", begin_task(site, 10))
    site.known["task"] = site.known["run"]


def tasks(site):
    site.run(f"POST {RUN}/task/plan", begin_task(site, 30 * site.scale) | {"only": ["a", "b"]})
    site.read(ONE, f"{RUN}/task", f"{RUN}/task/history", f"{RUN}/task/patch")
    site.read(f"{RUN}/task/zip", bulk=True)
    site.run(f"POST {RUN}/task/run", {"task": "c"})


def new_pipeline(site):
    source = {"name": site.author.name(), "inputs": {"market": {}}, "steps": STEPS}
    return {"source": json.dumps(source, ensure_ascii=False)}


def seed_pipelines(site):
    for _ in range(5 * site.scale):
        site.known["daily"] = site.send("POST /api/pipelines", new_pipeline(site))["id"]
    for _ in range(5 * site.scale):
        site.run("POST /api/pipelines/{daily}/runs", {"inputs": {"market": site.author.name()}})


def pipelines(site):
    schedule = {"cron": "0 9 1 1 *", "inputs": {"market": "Peru"}}
    site.make_and_drop("/api/pipelines", "pipeline", new_pipeline(site), {"schedule": schedule})
    site.run("POST /api/pipelines/{daily}/runs", {"inputs": {"market": site.author.name()}})
    site.read("/api/pipelines/{daily}/runs")
