"""Every route and socket message, read from the code so that no new one is missed."""

import re
import sys
from typing import get_args

from django.urls import URLResolver, get_resolver

from bitable.consumers import TablesConsumer
from chat.protocol import Shape
from tests.support.processes import call, script

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
PUBLIC = {"/api/schema", "/api/docs"}
API = ("/api/", "/v1/")
# A page that is in neither list must turn away all but admins.
PUBLIC_PAGES = {
    *("/healthz", "/readyz", "/language", "/login", "/logout", "/password/forgotten", "/signup"),
    *("/claim/<token>", "/invitation/<token>", "/reset/<uidb64>/<token>"),
    "/shared/<slug:token>",
    *("/sso/callback", "/sso/<int:provider_id>"),
    *("/admin/logout/", "/admin/password_change/"),  # these only redirect
}
# These show a user what is their own, whatever the address says.
USERS_PAGES = {
    *("/", "/c/<conversation_id>", "/tables", "/tables/<table_id>"),
    *("/documents", "/experts", "/assistants", "/pipelines"),
    *("/account", "/account/delete", "/password", "/password/done"),
}
# Fits every route that takes JSON.
BODY = {"content": "a", "message": "a", "title": "a", "approve": True, "rating": 1}
EXPERT = {"slug": "mine", "name": "a", "persona": "a"}


def views(resolver=None, prefix="/"):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from views(entry, route)
        else:
            yield route, entry.callback


def pages():
    """All that is not the API. A regular expression stands for a catch-all or an index."""
    found = dict.fromkeys(route for route, _ in views() if not route.startswith((*API, "/^api")))
    return [re.sub(r"\^?\(\?P<(\w+)>.*?\)", r"<\1>", route).rstrip("$") for route in found]


def socket_messages():
    """By type, every shape that the consumer's modules define for a client to send."""
    modules = (sys.modules[each.__module__] for each in TablesConsumer.__mro__)
    shapes = {each for module in modules for each in vars(module).values() if is_command(each)}
    return {kind: s for s in shapes for kind in get_args(s.model_fields["type"].annotation)}


def is_command(value):
    field = isinstance(value, type) and issubclass(value, Shape) and value.model_fields.get("type")
    return field and field.is_required()


def routes():
    for route, callback in views():
        if route.startswith(API) and route not in PUBLIC:
            view = callback.view_class
            methods = ("get", "post", "put", "patch", "delete")
            yield from ((method.upper(), route) for method in methods if hasattr(view, method))


def furnish(caller):
    """A waiting run, and a function that fills a route in with the ids of what it has."""
    file = caller.upload("a.txt")
    run = caller.ask(script(steps=[[call("delete_file", path="a.txt")]]), attachments=[file["id"]])
    ids = {
        "run_id": run.id,
        "conversation_id": run.conversation_id,
        "approval_id": run.data("approval_requested")[0]["approval_id"],
        "file_id": file["id"],
        "path": "a.txt",
        "slug": caller.post("/api/experts", json=EXPERT).json()["slug"],
        "panel_id": caller.post("/api/panels", json={"name": "a", "experts": ["cfo"]}).json()["id"],
    }
    table = caller.post("/api/tables", json={"name": "a", "fields": [{"name": "a"}]}).json()
    caller.post(f"/api/tables/{table['id']}/records", json={"records": [{}]})
    view = caller.post(f"/api/tables/{table['id']}/views", json={"name": "a"}).json()
    ids |= {"table_id": table["id"], "field_id": table["fields"][0]["id"], "view_id": view["id"]}
    ids["collection_id"] = caller.post("/api/collections", json={"name": "a"}).json()["id"]
    documents = f"/api/collections/{ids['collection_id']}/documents"
    ids["document_id"] = caller.post(documents, files={"file": ("a.txt", b"a")}).json()["id"]
    ids |= {"record_id": "1", "user_id": "1"}
    ids["trash_id"] = caller.post("/api/tables", json={"name": "b"}).json()["id"]
    caller.delete(f"/api/tables/{ids['trash_id']}")
    pipeline = {"source": "{name: a, steps: [{id: a, agent: a}]}"}
    ids["pipeline_id"] = caller.post("/api/pipelines", json=pipeline).json()["id"]
    assistant = caller.post("/api/assistants", json={"name": "a", "prompt": "a"}).json()
    ids["assistant_id"] = assistant["id"]
    ids["memory_id"] = caller.post("/api/memories", json={"text": "a"}).json()["id"]
    ids["model"] = f"agentkit/{assistant['slug']}"
    webhook = {"url": str(caller.base_url), "active": False}  # the address rule refuses it
    ids["webhook_id"] = caller.post("/api/webhooks", json=webhook).json()["id"]
    ids["delivery_id"] = caller.post(f"/api/webhooks/{ids['webhook_id']}/ping").json()["id"]
    meeting = {"run_id": caller.ask("@board Why?", options={"experts": ["cfo"], "rounds": 1}).id}
    task = {
        "run_id": caller.ask("Go", mode="task", options={"plan": [{"id": "a", "task": "a"}]}).id
    }

    def fill(route):
        if "/task" in route:
            return PARAMETER.sub(lambda found: (ids | task)[found[1]], route)
        known = ids | meeting if route.endswith(("/board", "/minutes")) else ids
        return PARAMETER.sub(lambda found: known[found[1]], route)

    return run, fill
