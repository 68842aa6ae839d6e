import json

from tests.api.caller import ENDLESS, SUM
from tests.data.support import chatgpt, node
from tests.support.processes import call, script

SEARCHES = ["the", "payroll", "marketeer", "s", "cust budg", "市", "现金流", "市场熊猫"]
ONE, LONG, RUN = (
    "/api/conversations/{conversation}",
    "/api/conversations/{long_chat}",
    "/api/runs/{run}",
)


def conversations(site):
    site.known["cursor"] = site.do("GET /api/conversations")["next"].partition("cursor=")[2]
    site.read("/api/conversations?cursor={cursor}", "/api/conversations?archived=true")
    site.read(*(f"/api/conversations?q={words}" for words in SEARCHES))
    site.read(LONG, f"{LONG}/runs", f"{LONG}/export", "/api/models", "/api/usage")
    site.do(f"PATCH {LONG}", {"title": site.author.name(), "pinned": True})
    site.known["link"] = site.do(f"POST {LONG}/share")["link"]["url"].rpartition("/")[2]
    site.read(f"{LONG}/share", "/api/shares", "/shared/{link}")
    site.do(f"DELETE {LONG}/share")
    site.do("POST /api/conversations", {}, keep="conversation")
    site.do(f"POST {ONE}/clear")
    site.do(f"DELETE {ONE}")


def chat(site):
    text = site.author.text
    site.model.rules({"say": text(200)})
    site.stream("POST /api/runs", {"content": text(20)}, "a new conversation")
    site.stream("POST /api/chat", {"message": text(20)})
    site.ask("the long chat", text(20), conversation_id=site.known["long_chat"])
    site.read(RUN, f"{RUN}/events", f"{RUN}/trace", f"{RUN}/sources")
    site.stream(f"GET {RUN}/events")
    site.do(f"POST {RUN}/feedback", {"rating": 1})
    site.do("GET /api/conversations?q=payroll", note="just after a turn of the long chat")
    site.do(f"GET {RUN}/export", note="the long chat", bulk=True)
    saved = {"file": ("run.zip", site.response.content)}
    copy = site.do("POST /api/runs/import", note="the long chat", files=saved, bulk=True)
    site.known["conversation"] = copy["conversation_id"]
    site.do(f"DELETE {ONE}", note="the long chat")
    site.ask("without tools", text(20), mode="chat")
    question, answer = (each["id"] for each in site.do(f"GET {ONE}")["messages"])
    site.ask("regenerate", regenerate=answer, conversation_id=site.known["conversation"])
    site.ask("edit", text(20), edit=question, conversation_id=site.known["conversation"])
    site.do(f"PATCH {ONE}", {"branch": question}, "another branch")
    site.run(f"POST {ONE}/title")
    site.known |= {"run": site.do("POST /api/runs", {"content": ENDLESS})["run_id"]}
    site.do(f"POST {RUN}/interventions", {"content": text(10)})
    for control in ("pause", "resume", "cancel"):
        site.do(f"POST {RUN}/{control}")


def tools(site):
    site.read("/api/tools", "/api/skills", "/api/ai_ops/sources")
    site.ask(
        "calculating",
        script(steps=[[call("calculate", expression=f"{n} * 7")] for n in range(5 * site.scale)]),
        max_steps=200,
    )
    site.read(f"{RUN}/trace", f"{RUN}/events", ONE)
    write = call("write_file", path="notes.md", content=site.author.text(500))
    steps = [[write], [call("read_file", path="notes.md")], [call("delete_file", path="notes.md")]]
    site.ask("files", script(steps=steps), until="waiting")
    site.find_approval()
    site.run(f"POST {RUN}/approvals/{{approval}}", {"approve": True})
    site.ask("a shell", script(steps=[[call("shell", command="ls")]]), autonomy="autonomous")
    site.stream("POST /api/ai_ops", {"message": script(steps=[[SUM]])})


def files(site):
    sent = {"file": ("report.txt", site.author.document(3 * site.scale))}
    site.do("POST /api/files", files=sent, keep="file")
    site.read("/api/files/{file}", "/api/files/{file}?view=text")
    site.do("DELETE /api/files/{file}")
    attached = [site.send("POST /api/files", files=sent)["id"]]
    site.run(
        "POST /api/runs", {"content": "Sum it up", "attachments": attached}, "a document", bulk=True
    )
    site.known["path"] = "report.txt"
    site.read(f"{ONE}/files", f"{ONE}/files/{{path}}", f"{RUN}/export")
    site.do("POST /api/runs/import", files={"file": ("run.zip", site.response.content)})
    site.do(f"DELETE {ONE}", note="with a file")


def own_data(site):
    def conversation():
        said = {
            f"m{n}": node(f"m{n - 1}", ("user", "assistant")[n % 2], site.author.text(70))
            for n in range(10)
        }
        return chatgpt(site.author.name()) | {"mapping": said}

    export = json.dumps([conversation() for _ in range(10 * site.scale)])
    site.run("POST /api/data/import", files={"file": ("export", export.encode())}, bulk=True)
    site.read("/api/data/export", bulk=True)
