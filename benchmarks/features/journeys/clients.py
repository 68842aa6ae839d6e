import json

from websockets.sync.client import connect

from benchmarks.features.journeys.tables import edit_a_cell

HOOK = "/api/webhooks/{webhook}"


def socket(site):
    def exchange(until, **command):
        if command:
            link.send(json.dumps(command))
        while json.loads(link.recv(60))["type"] != until:
            pass

    with site.timing("connect"):
        link = connect(f"ws://127.0.0.1:{site.server.port}/ws", additional_headers=site.bearer)
    with link:
        with site.timing("ping"):
            exchange("pong", type="ping")
        with site.timing("send a message, and subscribe to its end"):
            run = site.send("POST /api/runs", {"content": site.author.text(20)})["run_id"]
            exchange("run_finished", type="subscribe", run_id=run)
        with site.timing("subscribe to an ended run"):
            exchange("run_finished", type="subscribe", run_id=run)
        with site.timing("watch a table"):
            exchange("table_changed", type="watch_table", table_id=site.known["orders"])
        with site.timing("edit a cell, until a watcher is told"):
            edit_a_cell(site, site.send)
            exchange("table_changed")


def webhooks(site):
    def deliver():
        site.do(f"POST {HOOK}/ping", keep="delivery")
        site.read(f"{HOOK}/deliveries")
        site.do(f"POST {HOOK}/deliveries/{{delivery}}/resend")

    # The scripted model stands in for a receiver.
    site.make_and_drop(
        "/api/webhooks", "webhook", {"url": site.model.url}, {"active": False}, deliver
    )


def compatible(site):
    site.known["model"] = model = site.do("GET /v1/models")["data"][0]["id"]
    site.read("/v1/models/{model}")
    for stream in (False, True):
        roles = ["user", "assistant"] * 5 * site.scale + ["user"]
        messages = [{"role": role, "content": site.author.text(70)} for role in roles]
        body = {"model": model, "messages": messages, "stream": stream}
        site.do("POST /v1/chat/completions", body, "streamed" * stream)


def commands(site):
    """Most of a command's time is Python's start. The server's part shows as its CPU."""
    site.server.env |= {"AGENTKIT_URL": site.server.url, "AGENTKIT_TOKEN": site.known["token"]}
    for command in (
        "ask Hello",
        "task status {task}",
        "task history {task}",
        "task diff {task}",
        "token ada",
    ):
        with site.timing(f"agentkit {command}", bulk=True):
            site.server.run(*command.format_map(site.known).split())
