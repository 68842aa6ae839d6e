"""A list makes as many queries for three rows as for one. The console's have their own test."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from chat.documents.models import Document
from chat.models import Conversation, Message, ModelCall, Run
from tests.api.routes import PARAMETER, routes
from tests.console.rows import make
from tests.tables.support import Grid, Local, field, ok

# These use the store's thread, or read only as they are streamed.
ELSEWHERE = ("/v1/", "/search", "/api/data/export")


def add_one_of_each(user, colleague, ids, name):
    def post(path, **body):
        return ok(user.request("POST", f"/api/{path}", body))

    post("experts", slug=name, name=name, persona="a")
    post("panels", name=name, experts=[name])
    post("memories", text=name)
    post("assistants", name=name, prompt="a", collections=[post("collections", name=name)["id"]])
    post("pipelines", source=f"{{name: {name}, steps: [{{id: a, agent: a}}]}}")
    post("webhooks", url="https://example.com/", active=False)
    Grid.create(colleague, "A", field("B", "formula", "{A}")).share(user, "viewer")
    Grid.create(user, "A").send("DELETE")
    grid = Grid(user, ids["table_id"])
    grid.post("/fields", name=name, type="formula", formula="{A}")
    grid.post("/views", name=name)
    grid.insert({"A": name})
    grid.share(Local(), "viewer")
    Document.objects.create(collection_id=ids["collection_id"], name=name, size=1, pages=1)
    for key in (ids["conversation_id"], other := post("conversations")["id"]):
        run = Run.objects.create(
            owner=user.user,
            conversation_id=key,
            status="succeeded",
            finished_at="2024-01-01T00:00Z",
        )
        make(ModelCall, run=run)
        for role in ("user", "assistant"):
            said = Message(conversation_id=key, role=role, run=run, content=name)
            said.parent = Conversation.objects.get(pk=key).head
            said.save()
            Conversation.objects.filter(pk=key).update(head=said.pk)
    post(f"conversations/{other}/share")


def test_no_list_of_the_api_makes_a_query_for_each_row(db):
    user, colleague = Local(), Local()
    ids = {
        "table_id": Grid.create(user, "A").id,
        "conversation_id": ok(user.request("POST", "/api/conversations", {}))["id"],
        "collection_id": ok(user.request("POST", "/api/collections", {"name": "a"}))["id"],
    }
    paths = [
        PARAMETER.sub(lambda found: ids[found[1]], route)
        for method, route in routes()
        if method == "GET" and not any(part in route for part in ELSEWHERE)
        if set(PARAMETER.findall(route)) <= ids.keys()
    ]

    def count(path):
        with CaptureQueriesContext(connection) as queries:
            assert user.request("GET", path).status_code == 200, path
        return len(queries)

    add_one_of_each(user, colleague, ids, "first")
    before = {path: count(path) for path in paths}
    for name in ("second", "third"):
        add_one_of_each(user, colleague, ids, name)
    assert len(paths) > 25
    assert [path for path in paths if count(path) > before[path]] == []
