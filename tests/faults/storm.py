"""Waves of runs, each struck by one fault. The seed fixes runs, faults and their moments."""

import asyncio
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tests.faults.customer import Customer
from tests.faults.scenarios import SCENARIOS

STUCK_SECONDS = 90


def end(site, processes, signal_number=signal.SIGKILL):
    for process in processes:
        process.send_signal(signal_number)
    for process in processes:
        process.wait()
    site.revive()


def no_fault(site, dice):
    pass


def kill_a_runner(site, dice):
    end(site, [dice.choice(site.runners)])


def kill_everything(site, dice):
    end(site, site.server.processes)


def terminate_a_runner(site, dice):
    end(site, [dice.choice(site.runners)], signal.SIGTERM)


def freeze_a_runner(site, dice):
    (runner := dice.choice(site.runners)).send_signal(signal.SIGSTOP)
    time.sleep(site.lease + dice.uniform(0.5, 2))
    runner.send_signal(signal.SIGCONT)
    time.sleep(1)  # a tool that it was in the middle of has now had its effect


def kill_a_web_process(site, dice):
    end(site, [dice.choice(site.servers).process])


def flush_redis(site, dice):
    site.redis.flush()


def restart_redis(site, dice):
    interrupt(site.redis, dice.uniform(0, 3))


def restart_postgresql(site, dice):
    interrupt(site.postgres, dice.uniform(0, site.lease * 1.2))


def interrupt(service, seconds):
    service.stop()
    time.sleep(seconds)
    service.start()


EVERYWHERE = [kill_a_runner, kill_everything, terminate_a_runner, freeze_a_runner]
SCALED = [kill_a_web_process, flush_redis, restart_redis, restart_postgresql]


@dataclass
class Wave:
    fault: str
    customers: list[Customer]
    began: float = 0
    repaired: float = 0


class Storm:
    """Each wave has one job for each of `kinds`."""

    def __init__(self, site, users, seed, kinds=tuple(SCENARIOS)):
        self.site, self.users, self.kinds, self.dice = site, users, kinds, random.Random(seed)
        # How long each job takes on this machine, so that a fault can meet it at any point.
        self.seconds = {kind: SCENARIOS[kind].seconds for kind in kinds}

    def waves(self):
        """Without end. No fault comes again before all have come."""
        self.seconds = {each.kind: each.seconds for each in self.wave(no_fault).customers}
        faults = EVERYWHERE + SCALED * self.site.scaled
        while True:
            yield from map(self.wave, self.dice.sample(faults, len(faults)))

    def wave(self, fault):
        customers = [
            Customer(self.site, self.users.new(), kind, random.Random(self.dice.random()))
            for kind in self.kinds
        ]
        self.site.model.rules(*(rule for each in customers for rule in each.job.prepare()))
        wave = Wave(fault.__name__.replace("_", " "), customers)
        asyncio.run(self.strike(wave, fault))
        return wave

    async def strike(self, wave, fault):
        """Most jobs begin so that they are under way at the fault, and some just after it."""
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(len(self.kinds) + 1))
        calm, moment = asyncio.Event(), max(self.seconds.values())
        leads = [self.seconds[kind] * self.dice.uniform(-0.05, 0.95) for kind in self.kinds]
        visits = [
            asyncio.create_task(each.visit(moment - lead, calm))
            for each, lead in zip(wave.customers, leads, strict=True)
        ]
        await asyncio.sleep(moment)
        self.seconds |= {each.kind: each.seconds for each in wave.customers if each.ended}
        wave.began = time.time()
        await asyncio.to_thread(fault, self.site, self.dice)
        wave.repaired = time.time()
        calm.set()
        # A slow machine is no fault, so the wait goes on while anybody still reads something new.
        read = None
        while read != (read := [len(each.events) for each in wave.customers]):
            done, stuck = await asyncio.wait(visits, timeout=STUCK_SECONDS)
        for visit in stuck:
            visit.cancel()
        for visit in done:
            visit.result()
