"""Strikes runs with faults, counts broken promises, and times recovery. Leases are the real ones.

    python -m benchmarks.faults --runs 500 --seed 1

The exit status is 1 if a promise was broken. tests/faults/audit.py says how each is counted.
"""

import argparse
import contextlib
import os
import random
import statistics
import sys
import tempfile
import time

import django

# The jobs are written with the tests' helpers, which import models.
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()
# ruff: noqa: E402

from tests.faults.audit import BROKEN_PROMISES, STRUCK, UNAVOIDABLE, Audit
from tests.faults.deployment import MODES, Deployment, Template
from tests.faults.scenarios import SCENARIOS
from tests.faults.storm import Storm
from tests.faults.users import Users
from tests.support.processes import script, until
from tests.support.services import Postgres

BY_JOB = (STRUCK, "runs taken over", "side effects", "model calls", "webhook messages")
# A run that writes nothing is the last to notice anything.
SILENT = script(quirks=["stall"])


@contextlib.contextmanager
def deployed(mode):
    with contextlib.ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if mode == "scaled" else None
        template = Template(stack.enter_context(tempfile.TemporaryDirectory()), postgres)
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        site = Deployment(folder, template, mode == "scaled", AGENTKIT_MAX_RUNS_PER_USER=1000)
        stack.callback(keep_log, site)
        yield stack.enter_context(contextlib.closing(site))


def keep_log(site):
    with tempfile.NamedTemporaryFile("w", prefix="agentkit-faults-", delete=False) as kept:
        kept.write(site.server.log)
    print(f"The processes' log is in {kept.name}", file=sys.stderr)


def silent_run(site, dice):
    run = site.ask(SILENT)
    run.wait_for("token")
    time.sleep(dice.random())  # so that the fault meets the runner's timers at any phase
    return run


def seconds_until_more(site, counter, act):
    """From the start of `act` until that counter of the provider's rises."""
    before, began = site.model.stat(counter), time.monotonic()
    act()
    until(lambda: site.model.stat(counter) > before, 60)
    return time.monotonic() - began


def restart(site, dice):
    run = silent_run(site, dice)
    site.kill_runners()
    seconds = seconds_until_more(site, "requests", site.revive)
    run.post("/cancel")
    return seconds


def take_over(site, dice, ending):
    """The site has one runner when the run starts, so that one is known to own it."""
    run, owner = silent_run(site, dice), site.runners[0]
    site.add_runner()
    assert not run.data("progress"), "a lease has lapsed: the machine is too busy for timings"
    seconds = seconds_until_more(site, "requests", getattr(owner, ending))
    owner.wait()
    site.forget_ended()
    run.post("/cancel")
    return seconds


def stop(site, dice, server):
    run = silent_run(site, dice).via(server)
    return seconds_until_more(site, "aborted", lambda: run.post("/cancel"))


def timings(site, dice, repeats):
    def repeated(measure, *arguments):
        return [measure(site, dice, *arguments) for _ in range(repeats)]

    if not site.scaled:
        yield "restart after kill -9, until the run moves", repeated(restart)
        yield "Stop in the same process, until the provider knows", repeated(stop, site.server)
    yield "kill -9, until the run moves on another runner", repeated(take_over, "kill")
    yield "SIGTERM, until the run moves on another runner", repeated(take_over, "terminate")
    other = site.add_server()
    yield "Stop from another process, until the provider knows", repeated(stop, other)


def storm(site, users, options):
    audit = Audit(site, users)
    for wave in Storm(site, users, options.seed, options.jobs * options.each).waves():
        before = audit.totals
        audit.add(wave)
        counts, shown = audit.totals - before, [*BROKEN_PROMISES, *UNAVOIDABLE, "runs taken over"]
        notes = "".join(f"; {counts[name]} {name}" for name in shown if counts[name])
        print(f"{wave.fault}: {counts[STRUCK]} struck{notes}", file=sys.stderr)
        if audit.totals[STRUCK] >= options.runs:
            break
    audit.close()
    return audit


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def report(audit):
    for name in dict.fromkeys([*BROKEN_PROMISES, *UNAVOIDABLE, *audit.totals]):
        row(name, audit.totals[name])
    print()
    row("job", *BY_JOB, "broken promises")
    row(*["---"] * (len(BY_JOB) + 2))
    for kind, counts in audit.counts.items():
        row(kind, *(counts[name] for name in BY_JOB), sum(counts[n] for n in BROKEN_PROMISES))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--runs", type=int, default=500, help="to be struck, in each deployment")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES, help="of deployment")
    parser.add_argument("--jobs", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument("--each", type=int, default=3, help="of each job in a wave")
    parser.add_argument("--repeats", type=int, default=3, help="of each timing; 0 for none")
    options = parser.parse_args()
    broken = False
    for mode in options.modes:
        with deployed(mode) as site, Users(site) as users:
            site.start()
            print(f"\n| {mode}, seed {options.seed} | result |\n|---|---|")
            for name, seconds in timings(site, random.Random(options.seed), options.repeats):
                if seconds:
                    row(
                        name,
                        f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s",
                    )
            if site.scaled:
                site.add_runner()
            report(audit := storm(site, users, options))
            broken |= bool(audit.broken)
    sys.exit(int(broken))


if __name__ == "__main__":
    main()
