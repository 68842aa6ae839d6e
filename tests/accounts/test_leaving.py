"""One process makes the change, and another holds the sockets and streams."""

import pytest
from websockets.exceptions import ConnectionClosed

from agentkit_site.accounts.models import User
from bitable.models import Share, Table
from chat.audit.models import Entry
from tests.accounts.support import PASSWORD, USERS, signed_in_as
from tests.api.caller import ENDLESS, STREAM, Caller, frames
from tests.api.test_socket import hear, open_socket, tell
from tests.console.rows import make
from tests.extensions.support import Console
from tests.support.processes import call, script, until


@pytest.fixture(scope="module")
def second(site):
    """Its process is no part of `site` for the other tests: it would take over their runs."""
    yield (server := site.another().start())
    server.kill()


def by_token(server, caller):
    return open_socket(server, Authorization=caller.headers["Authorization"])


def by_cookie(server, caller):
    return open_socket(server, Cookie=f"agentkit_session={caller.session}", Origin=server.url)


def is_shown_out(socket):
    with pytest.raises(ConnectionClosed) as closed:
        socket.recv(30)
    return closed.value.rcvd.code == 4401


def test_deactivating_ends_sockets_streams_and_runs(site, second, callers, console, model):
    with (
        Caller(second, *site.accounts[3]) as leaver,
        by_token(second, leaver) as program,
        by_cookie(second, leaver) as browser,
        by_token(second, callers[2]) as bystander,
    ):
        waiting = leaver.ask(script(steps=[[call("delete_file", path="a")]]))
        running = leaver.start(ENDLESS).stalled()
        with leaver.stream("GET", f"{running.url}/events", headers=STREAM) as stream:
            console.post(USERS, data={"action": "deactivate", "_selected_action": 4})
            assert list(frames(stream))[-1]["data"]["data"]["status"] == "cancelled"
        assert is_shown_out(program) and is_shown_out(browser)
        until(lambda: model.stat("active") == 0)
        assert leaver.get(running.url).status_code == 401
        tell(bystander, "ping")
        assert hear(bystander) == {"type": "pong"}
        console.post(USERS, data={"action": "activate", "_selected_action": 4})
        assert waiting.state()["status"] == "cancelled"


def test_revoking_or_signing_out_closes_only_that_socket(second, callers):
    user = callers[4]
    with (
        by_token(second, user) as program,
        by_cookie(second, user) as browser,
        Console(user) as own,
    ):
        own.post("/account/tokens/5/revoke")
        assert is_shown_out(program)
        tell(browser, "ping")
        assert hear(browser) == {"type": "pong"}
        own.post("/logout")
        assert is_shown_out(browser)


def test_wrong_passwords_count_across_processes(site, second, callers):
    site.python(
        "from agentkit_site.accounts.models import Attempt, User\n"
        "User.objects.filter(pk=4).update(username='dee')\n"
        "for _ in range(9):\n"
        "    Attempt.objects.create(purpose='sign-in', name='dee', address='127.0.0.1')"
    )
    form = {"username": "dee", "password": "wrong"}
    with Console(callers[3]) as browser:
        statuses = [browser.post(f"{s.url}/login", data=form).status_code for s in (site, second)]
    assert statuses == [200, 429]


def test_a_user_deletes_their_own_account_and_an_admin_cannot(ada, browser, admin_client):
    make(Share, table=make(Table, owner=ada, name="Prices"))
    page = browser.get("/account/delete").text
    assert "Tables: 1" in page and "tables of yours: Prices" in page
    for name, password in [("ada", "a guess"), ("", PASSWORD), ("admin", PASSWORD)]:
        browser.post("/account/delete", {"name": name, "password": password})
    admin_client.post("/account/delete", {"name": "admin", "password": "password"})
    assert (signed_in_as(browser), signed_in_as(admin_client)) == ("ada", "admin")
    browser.post("/account/delete", {"name": "ada", "password": PASSWORD})
    assert not (signed_in_as(browser) or User.objects.filter(pk=ada.pk) or Table.objects.all())
    assert Entry.objects.get(action="delete").name == "ada"
