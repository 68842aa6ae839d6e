import fcntl
import gc
import os
import shutil

import pytest
from django.conf import settings
from django.utils import translation

from tests.support import processes
from tests.support.processes import ScriptedModel, Server
from tests.support.services import Postgres

Server.forked, Postgres.waits_for_disk, processes.LONGEST_PAUSE = True, False, 0.15
gc.set_threshold(20_000, 20, 20)
# These take longest, and must not be left to one process at the end.
FIRST = ("faults", "operations", "tasks", "browser")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.parent.name not in FIRST)
    gc.freeze()  # what has been imported stays, and need not be scanned again


@pytest.fixture(autouse=True)
def in_english():
    """A request through Django's test client leaves its language active."""
    translation.deactivate()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if settings.ON_POSTGRESQL:
        settings.DATABASES["default"]["PORT"] = request.getfixturevalue("postgres").port


@pytest.fixture(scope="session")
def migrated_data(tmp_path_factory):
    """A data folder with an empty SQLite database, which the first process to need it makes."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "migrated"
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (server := Server(folder)).data.exists():
            server.run("migrate", "--skip-checks")
    return server.data


@pytest.fixture(scope="session")
def migrated_server(request, tmp_path_factory):
    """Makes servers on copies of one database, of the kind that the suite runs on."""
    postgres = request.getfixturevalue("postgres") if settings.ON_POSTGRESQL else None
    url = {"DATABASE_URL": postgres.new_database()} if postgres else {}
    if postgres:
        template = Server(tmp_path_factory.mktemp("template"), **url)
        template.run("migrate", "--skip-checks")
    data = template.data if postgres else request.getfixturevalue("migrated_data")

    def make(model, **env):
        copy = {"DATABASE_URL": postgres.new_database(like=url["DATABASE_URL"])} if url else {}
        server = Server(tmp_path_factory.mktemp("server"), model, **copy | env)
        shutil.copytree(data, server.data, ignore=shutil.ignore_patterns("*secret*"))
        return server

    return make


@pytest.fixture(scope="session")
def model_process():
    model = ScriptedModel()
    yield model
    model.stop()


@pytest.fixture
def model(model_process):
    """The scripted model, with no rules and its counters at zero."""
    model_process.reset()
    return model_process


@pytest.fixture(scope="session")
def shared_server(model_process, migrated_server):
    server = migrated_server(model_process).start()
    yield server
    server.stop()


@pytest.fixture
def server(shared_server, model):
    """A running AgentKit that many tests share; its provider is the scripted model."""
    return shared_server


@pytest.fixture
def new_server(migrated_server):
    """Makes servers for one test alone, not yet started: `new_server(model, SETTING="value")`."""
    servers = []

    def make(model=None, **env):
        servers.append(migrated_server(model, **env))
        return servers[-1]

    yield make
    for server in servers:
        server.stop()
