"""A slice of `python -m benchmarks.faults`, with short leases: a job of every mode, killed."""

from chat.runs.modes import MODES, PLAIN_MODES
from tests.faults.audit import Audit, of_calls
from tests.faults.scenarios import SCENARIOS
from tests.faults.storm import Storm, kill_everything
from tests.faults.users import Users
from tests.support.processes import Server


def test_every_mode_has_a_scenario():
    assert {each.mode for each in SCENARIOS.values()} == {*MODES, *PLAIN_MODES}


def test_a_storm_breaks_no_promise(deploy, mode, monkeypatch):
    site = deploy(mode, LEASE_SECONDS=2)
    with Users(site) as users:
        site.start()
        # Forks share a hash seed, which would hide a replay that depends on the order of a set.
        monkeypatch.setattr(Server, "forked", mode == "scaled")
        audit = Audit(site, users)
        audit.add(Storm(site, users, seed=502).wave(kill_everything))
        audit.close()
    assert audit.broken == {}
    assert audit.totals["runs taken over"] > 0


def test_the_audit_tells_a_repeated_call_from_one_that_was_never_committed():
    replies = [("cut", 1, None), ("lost", 2, 3), ("kept", 4, 6), ("late", 5, None), ("again", 7, 8)]
    calls = [
        {"digest": "same", "mark": mark, "started": started, "completed": completed}
        for mark, started, completed in replies
    ]
    assert of_calls(calls, journal='{"text": "kept"}') == {
        "model calls": 5,
        "model calls sent late by a former runner": 1,
        "model calls broken off": 1,
        "model calls completed but not committed": 1,
        "finished model calls paid twice": 1,
    }
