import json

from tests.api.caller import Run
from tests.docs.pages import example

EXAMPLE = example("pipelines", "yaml")


def source(*steps, **keys):
    """JSON is YAML."""
    return json.dumps({"name": "Test", "steps": steps, **keys}, ensure_ascii=False)


def tool(key, name, *depends_on, **arguments):
    return {"id": key, "tool": name, "arguments": arguments, "depends_on": depends_on}


def create(caller, text, **fields):
    response = caller.post("/api/pipelines", json={"source": text, **fields})
    assert response.status_code == 201, response.text
    return f"/api/pipelines/{response.json()['id']}"


def start(caller, url, **inputs):
    response = caller.post(f"{url}/runs", json={"inputs": inputs})
    assert response.status_code == 202, response.text
    return Run(caller, **response.json())


def file_of(run, path):
    return run.caller.get(f"{run.conversation_url}/files/{path}").text
