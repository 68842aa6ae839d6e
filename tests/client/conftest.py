import pytest
from click.testing import CliRunner

from agentkit_client.terminal.commands import commands
from tests.api.conftest import api, new_user, other, unused_users  # noqa: F401


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder := tmp_path_factory.mktemp("state")))
    return folder


@pytest.fixture
def environment(api):  # noqa: F811
    return {
        "AGENTKIT_URL": str(api.base_url),
        "AGENTKIT_TOKEN": api.headers["Authorization"].removeprefix("Bearer "),
    }


@pytest.fixture
def agentkit(environment):
    """Runs a command in this process, against the shared server."""
    return lambda *words, input="": CliRunner().invoke(
        commands, [*map(str, words)], input, environment, catch_exceptions=False
    )
