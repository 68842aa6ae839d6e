"""From a requirements document to a patch that applies, with real tools and a real kill."""

import functools
import http.server
import json
import tarfile
import threading

import pytest

from tests.support.processes import ROOT, call, require, until
from tests.tasks.support import (
    ANALYSING,
    FIXING,
    PLANNING,
    applied,
    commits,
    doing,
    replies,
    results,
    shell,
    standing,
    write,
    zipped,
)

# Commands in the sandbox yield to everything else on a busy machine.
PATIENCE = 240
PYTHON = {
    "pyproject.toml": '[project]\nname = "shop"\n\n[tool.ruff.lint]\nselect = ["E", "F"]\n',
    "src/prices.py": "def total(prices: list[int]) -> int:\n    return sum(prices)\n",
    "tests/test_prices.py": "import prices\n\n\ndef test_half():\n    assert prices.half(8) == 4\n",
}
NODE = {
    "prices.js": "export const total = (prices) => prices.reduce((a, b) => a + b, 0);\n",
    "prices.test.js": (
        'import assert from "node:assert";\nimport test from "node:test";\n'
        'import { half } from "./prices.js";\n\ntest("half", () => assert.equal(half(8), 4));\n'
    ),
}
# The file, the first attempt with a fault for the linter and one for the tests, and the former.
ATTEMPTS = {
    "python": (
        "src/prices.py",
        "import os\n{}\n\ndef half(n: int) -> int:\n    return n // 3\n",
        "F401",
    ),
    "node": ("web/prices.js", "debugger;\n{}export const half = (n) => n / 3;\n", "no-debugger"),
}


@pytest.fixture
def registry(tmp_path_factory):
    """Serves the linter that this repository has installed, as one npm package."""
    require("npm")
    folder, modules = tmp_path_factory.mktemp("registry"), ROOT / "node_modules"
    manifest = json.loads((modules / "oxlint/package.json").read_text())
    bundled = {f"@oxlint/{each.name}": "*" for each in (modules / "@oxlint").iterdir()}
    kept = {key: manifest[key] for key in ("name", "version", "type", "bin")}
    bundling = {"dependencies": bundled, "bundleDependencies": [*bundled]}
    (folder / "package.json").write_text(json.dumps(kept | bundling))
    with tarfile.open(folder / "oxlint.tgz", "w:gz", compresslevel=0) as package:
        package.add(folder / "package.json", "package/package.json")
        for part in ("bin", "dist"):
            package.add(modules / "oxlint" / part, f"package/{part}")
        package.add(modules / "@oxlint", "package/node_modules/@oxlint")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def rules_for(language, files):
    path, text, lint = ATTEMPTS[language]
    # It outlasts the first server, and then finds the mark that the test has left.
    waiting = "echo ran >> NOTES; until test -e .outputs/go; do sleep 0.2; done"
    slow = call("shell", command=waiting, seconds=600)
    tasks = [{"id": 1, "task": f"Add half to {path}", "requirements": ["R1"]}]
    return [
        replies([PLANNING, path], tasks=tasks),
        {"match": [FIXING, path, lint], **doing(shell(f"sed -i 1d {path}"))},
        {"match": [FIXING, path, "tests ("], **doing(shell(f"sed -i s/3/2/ {path}"))},
        {"match": f"Add half to {path}", **doing(write(path, text.format(files[path])), slow)},
    ]


def test_a_python_and_a_node_project_are_fixed_across_a_kill(
    model, new_server, new_user, registry, tmp_path
):
    package = {
        "type": "module",
        "scripts": {"lint": "oxlint .", "test": "touch node_modules/.tmp/a && node --test"},
        "devDependencies": {"oxlint": f"{registry}/oxlint.tgz"},
    }
    linting = {".oxlintrc.json": '{"rules": {"no-debugger": "error"}}'}
    web = NODE | linting | {"package.json": json.dumps(package)}
    projects = {"python": PYTHON, "node": {f"web/{name}": text for name, text in web.items()}}
    model.rules(
        replies(ANALYSING, requirements=[{"text": "Halves a price", "criteria": ["8 gives 4"]}]),
        *(rule for each in projects.items() for rule in rules_for(*each)),
    )
    network = {"AGENTKIT_TASK_NETWORK": "1"}
    network["AGENTKIT_TASK_INSTALL_ENV"] = f"npm_config_registry={registry}"
    server = new_server(model, **network).start()
    api = new_user(server)
    document = api.upload("prd.md", b"# Sale\n\nPrices can be halved: 8 gives 4.")["id"]
    runs = {}
    for language, files in projects.items():
        project = api.upload("shop.zip", zipped({f"shop/{k}": v for k, v in files.items()}))["id"]
        attachments = [document, project]
        runs[language] = api.start(mode="task", autonomy="autonomous", attachments=attachments)

    notes = [server.data / "tasks/work" / run.id / "task-1/files/NOTES" for run in runs.values()]
    until(lambda: all(path.exists() for path in notes), PATIENCE)
    server.kill()
    for path in notes:
        path.write_text("cut off\n")
    server.start()
    until(lambda: all(read(path) == "ran\n" for path in notes), PATIENCE)
    for path in notes:
        (path.parent / ".outputs").mkdir(exist_ok=True)
        (path.parent / ".outputs/go").touch()

    until(lambda: all(api.read(run.url, wait=9)["finished_at"] for run in runs.values()), PATIENCE)
    for language, run in runs.items():
        assert run.state()["outcome"] == "success", standing(run)
        verifications = [results(each) for each in run.data("verification")]
        failures = [
            [n.split()[-2] for n, r in each.items() if r != "passed"] for each in verifications
        ]
        assert failures == [["lint"], [], ["tests"], []]
        assert len(verifications[1]) == 2 and len(verifications[3]) == 3 + (language == "python")
        assert commits(server, run)[2:] == ["Fix the failing checks."]
        path, text, _ = ATTEMPTS[language]
        right = text.format(projects[language][path]).partition("\n")[2].replace("3", "2")
        (folder := tmp_path / language).mkdir()
        expected = projects[language] | {path: right, "NOTES": "ran\n"}
        assert applied(run, projects[language], folder) == expected
        assert standing(run)["verification"]["flags"] == []


def read(path):
    try:
        return path.read_text()
    except FileNotFoundError:  # the folder is being made again
        return None
