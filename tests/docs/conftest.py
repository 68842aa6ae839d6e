import shutil
import subprocess

import pytest

from tests.api.caller import Caller
from tests.docs.reader import Reader, make_programs
from tests.documents.support import word_file
from tests.ingestion.support import workbook
from tests.support import board, teams
from tests.support.processes import ROOT
from tests.tasks import support as tasks
from tests.web.site import Site

REQUEST = "Add a greeting."
TASK = {"id": "T1", "task": "Write the greeting", "requirements": ["R1"]}
# Enough for the scripted model to take any mode to its end.
RULES = [
    tasks.replies(tasks.ANALYSING, requirements=[{"id": "R1", "text": REQUEST}]),
    tasks.replies(tasks.PLANNING, tasks=[TASK]),
    {"match": f"{TASK['task']}\n</your_task>", **tasks.doing(tasks.write("hello.txt", "Hello\n"))},
    teams.plans(teams.phase("A", "cfo")),
    *board.CHAIRING,
]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """The reader's folder: a git repository with the files that examples mention."""
    folder = tmp_path_factory.mktemp("samples")
    questions = (ROOT / "benchmarks/board_questions.jsonl").read_bytes()
    files = {
        "README.md": b"# A project\n",
        "Makefile": b"test:\n\ttrue\n",
        "PRD.md": REQUEST.encode(),
        "prd.docx": word_file(f"<w:p><w:r><w:t>{REQUEST}</w:t></w:r></w:p>"),
        "report.txt": b"Sales rose.\n",
        "sales.xlsx": workbook(Sales=[["City", "Amount"], ["Lima", 3], ["Oslo", 5]]),
        ".env.example": (ROOT / ".env.example").read_bytes(),
        "benchmarks/board_questions.jsonl": questions.splitlines()[0],
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    commit = "git -c user.name=Ada -c user.email=ada@example.com commit --no-gpg-sign -qm Begin"
    subprocess.run(f"git init -q && git add . && {commit}", shell=True, cwd=folder, check=True)
    (folder / "README.md").write_text("# A project, with a change\n")
    return folder


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return make_programs(tmp_path_factory.mktemp("programs"))


@pytest.fixture(scope="module")
def elsewhere():
    """Stands in for every other host that an example names."""
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def site(migrated_server, model_process, elsewhere):
    server = migrated_server(model_process, **elsewhere.environment, CRM_TOKEN="secret")
    server.token(admin=True)
    yield server.start()
    server.stop()


@pytest.fixture
def api(site):
    with Caller(site, site.token()) as caller:
        yield caller


@pytest.fixture
def open_page(tmp_path, samples, programs, elsewhere, site, model):
    readers, logged = [], len(site.log)

    def open_page(name, server=site):
        model.rules(*RULES)
        shutil.copytree(samples, tmp_path / "project")
        readers.append(Reader(name, tmp_path, programs, elsewhere.url))
        return readers[0].use(server, site.token() if server is site else "")

    yield open_page
    for reader in readers:
        reader.stop()
        if reader.left:
            pytest.fail(f"Nothing ran {[block.place for block in reader.left]}", pytrace=False)
        assert "Traceback" not in (log := site.log[logged:] + reader.log), log
