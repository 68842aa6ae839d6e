import contextlib
import functools
import shutil

import pytest

from tests.faults.deployment import MODES, Deployment, Template
from tests.support.services import Postgres


@pytest.fixture(scope="session")
def deployed(tmp_path_factory, migrated_data):
    """`with deployed(mode, SETTING=value) as site`: a deployment that is yet to be started."""
    with contextlib.ExitStack() as session:

        @functools.cache
        def template(on_postgres):
            # Not the suite's own server, since tests here stop it.
            postgres = session.enter_context(Postgres()) if on_postgres else None
            folder = tmp_path_factory.mktemp("template")
            if not postgres:
                shutil.copytree(migrated_data, folder / "data")
            return Template(folder, postgres)

        @contextlib.contextmanager
        def make(mode, folder=None, **env):
            folder = folder or tmp_path_factory.mktemp("site")
            site = Deployment(folder, template(mode == "scaled"), mode != "embedded", **env)
            with contextlib.closing(site):
                yield site
                print(site.server.log)

        yield make


@pytest.fixture
def deploy(deployed):
    """As `deployed`, for the length of one test."""
    with contextlib.ExitStack() as test:
        yield lambda *args, **env: test.enter_context(deployed(*args, **env))


@pytest.fixture(scope="module", params=MODES)
def mode(request):
    return request.param
