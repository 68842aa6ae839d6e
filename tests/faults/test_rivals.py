"""Two runners on one database: two workers, or two `serve` processes on one SQLite file."""

import psutil
import pytest

from tests.faults.deployment import STARTED_MARK
from tests.faults.runs import sending, spoken, words
from tests.support.processes import call, script, until
from tests.tables.agents import cities


@pytest.fixture(scope="module")
def pair(deployed, mode):
    with deployed(mode, LEASE_SECONDS=3) as site:
        yield site.start(runners=2)


@pytest.fixture
def site(pair):
    yield pair
    for process in pair.server.processes:
        psutil.Process(process.pid).resume()
    print(pair.server.log)


def test_runs_started_anywhere_are_executed_once_and_read_anywhere(site):
    servers = site.servers if len(site.servers) > 1 else [site.server, site.add_server()]
    names = [f"shared-{number}" for number in range(10)]
    runs = [site.ask(sending(name), via=servers[n % 2]) for n, name in enumerate(names)]
    for number, (name, run) in enumerate(zip(names, runs, strict=True)):
        assert list(run.via(servers[1 - number % 2]).follow()) == run.events()
        assert run.answer() == "Done."
        assert (site.ledger[name], len(site.calls(name))) == (1, 2)


def test_a_runner_frozen_between_its_mark_and_the_effect_runs_no_tool_on_waking(site):
    site.set_trap("freeze after the commit", STARTED_MARK)
    run = site.ask(sending("stale")).via(site.servers[-1])
    frozen = site.frozen()
    assert run.settled()["status"] == "waiting"
    run.answer_approval(True)
    assert run.answer() == "Done."
    events = run.events()

    site.wake(frozen)
    assert site.ledger["stale"] == 1
    assert len(site.calls("stale")) == 2
    assert run.events() == events


def test_a_runner_frozen_in_an_answer_writes_nothing_on_waking(site):
    site.set_trap("freeze after the commit", "w3 ")
    run = site.ask(script(track="frozen", tokens=40, rate=40)).via(site.servers[-1])
    frozen = site.frozen()
    assert run.answer() == words(40)
    events = run.events()

    site.wake(frozen)
    assert run.events() == events
    assert spoken(events) == {"model-1": words(40)}
    assert len(site.calls("frozen")) == 2


def test_a_runner_frozen_before_a_retry_sends_no_request_on_waking(site):
    site.set_trap("freeze after the commit", "retrying")
    run = site.ask(script(track="limited", fail=[429])).via(site.servers[-1])
    frozen = site.frozen()
    assert run.answer() == words(20)

    site.wake(frozen)
    assert len(site.calls("limited")) == 1


@pytest.mark.parametrize("written", ["tool_call", STARTED_MARK, "tool_result", "run_finished"])
def test_a_commit_whose_acknowledgement_is_lost_counts_once(site, written):
    name = f"unacknowledged-{written.encode().hex()}"  # the message itself must not spring it
    site.set_trap("lose the acknowledgement", written)
    run = site.ask(sending(name))
    until(lambda: site.trap_sprang)
    assert list(run.follow()) == run.events()
    assert run.answer() == "Done."
    assert (site.ledger[name], len(site.calls(name))) == (1, 2)
    assert len(run.data("tool_call")) == len(run.data("tool_result")) == 1


def test_a_read_of_a_table_that_breaks_off_is_made_again(site):
    table = cities(site.api).id
    site.set_trap("break a read", table)
    run = site.ask(script(steps=[[call("describe_table", table=table)]], say="Done."))
    assert run.answer() == "Done." and site.trap_sprang
    assert [each["ok"] for each in run.data("tool_result")] == [True]


def test_a_request_repeated_after_a_lost_acknowledgement_starts_no_second_run(site):
    site.set_trap("lose the acknowledgement", "repeated")
    request = {"json": {"content": sending("repeated")}, "headers": {"Idempotency-Key": "k"}}
    assert site.api.post("/api/runs", **request).json()["error"]["code"] == "storage_unavailable"
    run_id = site.api.post("/api/runs", **request).json()["run_id"]
    assert site.api.get(f"/api/runs/{run_id}?wait=50").json()["answer"] == "Done."
    assert (site.ledger["repeated"], len(site.calls("repeated"))) == (1, 2)


@pytest.mark.parametrize("how", ["stop", "delete"])
def test_ending_a_run_from_another_process_closes_the_providers_connection(site, how):
    aborted = site.model.stat("aborted")
    run = site.ask(script(track=how, quirks=["stall"])).via(site.servers[-1])
    until(lambda: spoken(run.events()) == {"model-1": words(3)})
    if how == "stop":
        run.post("/cancel")
        assert (run.ending()["status"], run.ending()["answer"]) == ("cancelled", words(3))
    else:
        assert run.api.delete(f"/api/conversations/{run.conversation_id}").status_code == 204
    until(lambda: site.model.stat("aborted") > aborted)
    assert (site.model.stat("active"), len(site.calls(how))) == (0, 1)
