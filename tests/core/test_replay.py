"""Each mode, killed after each of its commits in turn, ends as if it had never been.

A new mode joins by adding a scenario.
"""

import asyncio
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from chat.durable import JournalMismatch, Parked, Scope, parallel
from chat.llm.gateway import Gateway
from chat.llm.messages import Message
from chat.models import Run
from chat.planning.drafts import files_in
from chat.protocol import Text
from chat.protocol.board import RoundSummary, Vote
from chat.runs.modes import MODES, Job
from tests.core.memory import Crash, MemoryJournal
from tests.support import teams
from tests.support.processes import call, script
from tests.support.teams import phase, works

STEPS = [
    [call("calculate", expression="6*7"), call("list_files")],
    [call("write_file", path="a", content="42"), call("read_file", path="a")],
    [call("delete_file", path="a"), call("unknown")],
]
PLAN = [phase("a", "cfo"), phase("b", "legal"), phase("c", "cfo", "a", "b")]
CHAIN = [PLAN[0], phase("b", "legal", "a")]
DISPUTED = [teams.plans(PLAN[0]), teams.replies(teams.OPINION, agree=False, reason="No.")]
CONTRADICTED = [*teams.contradict(a="Result a", b="Result b"), works("a"), works("b")]
REWORKED = [
    works("a", steps=[STEPS[1][:1]]),
    {"match": teams.REWORKING, "say": "Result b"},
    works("b", steps=[[call("ask_colleague", expert="cfo", question="Why?")]], say="A draft"),
    {"match": [teams.REVIEWING, "A draft"], "say": teams.verdict("failed", "More.")},
]
FAILING = [works("a", steps=[STEPS[1]]), teams.reviews("a", say="?"), works("b", **teams.DOWN)]
REPAIRED = [
    {"match": teams.EXPLORING, "steps": [STEPS[1]]},
    teams.plans(phase("a"), phase("b")),
    works("a", steps=[STEPS[1]]),
    {"match": teams.REVIEWING, "say": teams.verdict("failed", "More.")},
]
CALLS = teams.lists_calls(*STEPS[0], call("write_file", path="a", content="{{E1}}"), STEPS[1][1])
# Each has the fields of a run, and any `rules` for the scripted model.
SCENARIOS = {
    "chat": [{"content": "Hello"}],
    "react": [
        {"content": script(steps=STEPS, think="Hm.")},
        {"content": script(steps=STEPS[:1]), "autonomy": "supervised"},
        {"content": script(steps=STEPS), "max_steps": 2},
    ],
    "board": [{"content": "@board Raise prices?"}],
    "team": [
        {"content": "@team Launch", "options": {"confirm_plan": True}, "rules": DISPUTED},
        {"content": "@team Launch", "options": {"plan": PLAN[:2]}, "rules": CONTRADICTED},
        {"content": "@team Launch", "options": {"plan": CHAIN}, "rules": REWORKED},
        {"content": "@team Launch", "options": {"plan": PLAN, "reworks": 0}, "rules": FAILING},
    ],
    "plan": [{"content": "Launch", "options": {"reworks": 1}, "rules": REPAIRED}],
    "rewoo": [
        {"content": "Work it out", "rules": [CALLS]},
        {"content": "Work it out", "rules": [teams.lists_calls(call("unknown"))]},
    ],
}


def test_every_mode_has_a_scenario():
    # These need a database, and are replayed by their own apps' tests. An assistant is `react`.
    elsewhere = {"assistant", "ops", "pipeline", "task"}
    assert {*SCENARIOS, *elsewhere} == {name for name, mode in MODES.items() if mode.public}


class Hesitant(MemoryJournal):
    """Is asked to pause after every commit."""

    def commit(self, *step):
        super().commit(*step)
        self.pausing = True


async def live_through(mode, scenario, make_agent, crash_at, kind=MemoryJournal):
    """The ending and files, the lasting events, and any model call for a step already finished."""
    shutil.rmtree(folder := make_agent().workspace.root, ignore_errors=True)
    journal, run, wasted = kind(), Run(**scenario), []
    journal.crash_at, journal.notes = crash_at, ["Be brief."]

    def report(attempt):
        wasted.extend([attempt.path] if attempt.path in journal.steps else [])

    while True:
        agent = make_agent(gateway=Gateway(report), autonomy=run.autonomy, max_steps=run.max_steps)
        job = Job(run, Scope(journal), agent, [Message("user", run.content)])
        try:
            ending = await MODES[mode].execute(job)
        except Crash:
            journal.crash_at = None
            journal.notes = [] if journal.of_type("intervention") else ["Be brief."]
        except Parked:
            journal.pausing = False
            journal.decide(True)
        else:
            lasting = Counter(
                (path, event.model_dump_json(exclude={"call_id"}))
                for path, event in journal.events
                if not isinstance(event, Text)
            )
            files = {name: file.read_bytes() for name, file in files_in(folder).items()}
            return (ending, files), lasting, wasted, journal


@pytest.mark.parametrize(
    ("mode", "scenario"), [(mode, each) for mode in SCENARIOS for each in SCENARIOS[mode]]
)
async def test_a_crash_or_a_pause_at_any_step_changes_nothing(mode, scenario, make_agent, model):
    # A real crash ends its threads too. Here they finish before the next life's begin.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    scenario = dict(scenario)
    model.rules(*scenario.pop("rules", ()))
    ending, events, _, whole = await live_through(mode, scenario, make_agent, None)
    paused = await live_through(mode, scenario, make_agent, None, Hesitant)
    assert paused[:3] == (ending, events, [])
    for crash_at in range(1, whole.commits + 1):
        again, replayed, wasted, journal = await live_through(mode, scenario, make_agent, crash_at)
        assert (again, wasted) == (ending, [])
        # Between a `started` mark and its result, the owner is also asked what happened.
        asked = list(journal.steps)[crash_at - 1].endswith("started-1")
        assert not events - replayed
        assert len(replayed - events) == 2 * asked


async def test_a_pause_takes_effect_before_the_next_step(journal):
    async def work():
        journal.pausing = True
        return Vote(expert="cfo", option="a")

    first = await Scope(journal, "first").step(Vote, work)
    assert await Scope(journal, "first").step(Vote, work) == first
    with pytest.raises(Parked):
        await Scope(journal, "second").step(Vote, work)


def test_a_result_of_another_shape_is_not_taken(journal):
    journal.steps["summary"] = '{"expert": "cfo"}'
    with pytest.raises(JournalMismatch):
        Scope(journal, "summary").recall(RoundSummary)


@pytest.mark.parametrize(("raised", "others_finish"), [(Parked, True), (ValueError, False)])
async def test_a_parked_branch_lets_the_others_finish(raised, others_finish):
    finished = []

    async def stop():
        raise raised

    async def go_on():
        await asyncio.sleep(0.01)
        finished.append(True)

    with pytest.raises(raised):
        await parallel([stop(), go_on()])
    await asyncio.sleep(0.02)
    assert bool(finished) == others_finish
