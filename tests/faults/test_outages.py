"""Trouble with Redis, the database or the disk, while the processes stay up."""

import contextlib
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.deployment import STARTED_MARK
from tests.faults.runs import sending, spoken, words
from tests.support.processes import call, script, until


@pytest.fixture(scope="module")
def site(deployed):
    with deployed("scaled", LEASE_SECONDS=4) as site:
        yield site.start(runners=2)


def holding(site, name):
    """A run that is between a tool's effect and its record, until the gate opens."""
    (site.server.data / "gate-open").unlink(missing_ok=True)
    run = site.ask(script(track=name, steps=[[call("send_and_hold", name=name)]]))
    until(lambda: site.ledger[name])
    return run


def assert_undisturbed(site, run, name):
    assert run.answer() == words(20)
    assert (site.ledger[name], len(site.calls(name))) == (1, 2)
    assert run.data("progress") == []


def redis_is_in_use(site):
    """Whether the web process listens for events again, and a worker for messages."""
    with site.redis.client() as redis:
        commands = {client["cmd"] for client in redis.client_list()}
        return "brpop" in commands and redis.pubsub_channels("*events")


@pytest.mark.parametrize("fault", ["restart", "flush", "stop"])
def test_a_run_and_its_reader_outlast_redis(site, fault):
    run = holding(site, fault)
    reader = run.follow()
    first = next(reader)
    getattr(site.redis, fault)()
    site.open_gate()
    assert [first, *reader] == run.events()
    assert_undisturbed(site, run, fault)

    submitted = site.ask(script(track=f"after-{fault}"))
    assert spoken(submitted.follow()) == {"model-1": words(20)}
    assert len(site.calls(f"after-{fault}")) == 1
    if fault == "stop":
        site.redis.start()
    until(lambda: redis_is_in_use(site), 60)


def test_a_run_whose_message_is_flushed_is_found_in_the_database(deploy):
    site = deploy("scaled on SQLite").start(runners=0)
    run = site.ask("@board Open a shop?")
    with site.redis.client() as redis:
        until(lambda: redis.llen("agentkit"))
    site.redis.flush()
    site.server.start_worker()
    assert words(20).strip() in run.answer()


def test_processes_start_and_stop_without_redis_and_use_it_when_it_comes(deploy):
    site = deploy("scaled")
    site.redis.stop()
    site.start(runners=2)
    assert spoken(site.ask("hi").follow()) == {"model-1": words(20)}
    site.workers[0].terminate()
    assert site.workers[0].wait(60) == 0

    site.redis.start()
    until(lambda: redis_is_in_use(site), 60)
    assert site.ask("hi").answer() == words(20)


def test_a_worker_frozen_while_holding_the_row_lock_loses_its_run(site):
    site.set_trap("freeze in the transaction", STARTED_MARK)
    run = site.ask(sending("locked"))
    frozen = site.frozen()
    assert run.answer() == "Done."
    events = run.events()

    site.wake(frozen)
    assert (site.ledger["locked"], len(site.calls("locked"))) == (1, 2)
    assert run.events() == events


def test_a_celery_message_delivered_again_changes_nothing(site):
    ended = site.ask(sending("ended"))
    going = holding(site, "going")
    assert ended.answer() == "Done."
    site.server.python(
        "from chat.runs.tasks import execute_run\n"
        f"for run_id in {[ended.id, going.id] * 4}: execute_run.delay(run_id)"
    )
    with site.redis.client() as redis:
        until(lambda: not redis.exists("agentkit", "unacked"))
    assert site.ask("hi").answer()

    site.open_gate()
    assert_undisturbed(site, going, "going")
    assert (site.ledger["ended"], len(site.calls("ended"))) == (1, 2)


def test_a_database_outage_longer_than_the_lease_costs_no_run_its_worker(site):
    names = [f"outage-{number}" for number in range(6)]
    runs = [holding(site, name) for name in names]
    reader = runs[0].follow()
    first = next(reader)
    site.postgres.stop()
    site.open_gate()
    try:
        refused = site.api.post("/api/runs", json={"content": "hi"})
        assert refused.json()["error"]["code"] == "storage_unavailable"
        until(lambda: not worker_is_well(site), 60, pause=1)
    finally:
        site.postgres.start()

    assert [first, *reader] == runs[0].events()
    for run, name in zip(runs, names, strict=True):
        assert_undisturbed(site, run, name)
    until(lambda: worker_is_well(site), 60, pause=1)
    until(lambda: site.api.get("/api/conversations").status_code == 200)


def worker_is_well(site):
    return site.server.spawn("worker", "--check").wait() == 0


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "data").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a tmpfs is not allowed here")
    yield disk
    subprocess.run(["umount", disk], check=True)


def test_a_full_disk_refuses_new_runs_and_holds_the_others_until_there_is_room(small_disk, deploy):
    site = deploy("embedded", small_disk.parent).start()
    run = holding(site, "full")
    with contextlib.suppress(OSError):
        (small_disk / "filler").write_bytes(bytes(8 * 2**20))

    def submit(number):
        refused = site.api.post("/api/runs", json={"content": "long " * 20_000})
        return refused.status_code, refused.json()["error"]["code"]

    with ThreadPoolExecutor(8) as callers:  # at once, so that some share a transaction
        assert set(callers.map(submit, range(24))) == {(507, "storage_full")}
    site.open_gate()
    until(lambda: "trying again" in site.server.log)
    assert run.get()["status"] == "running"

    (small_disk / "filler").unlink()
    assert_undisturbed(site, run, "full")
    assert site.ask("hi").answer() == words(20)
    assert site.query("SELECT count(*) FROM chat_run") == [(2,)]
