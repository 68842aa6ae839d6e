"""The team's answer. What is missing is added by code, since a model may leave it out."""

from dataclasses import replace
from functools import partial

from django.utils.translation import gettext as _

from chat.engine.quoting import put
from chat.llm.messages import Message
from chat.modes import react
from chat.planning.answering import ANSWER_TOKENS, combine, outcome_of, shortfalls, with_notes
from chat.planning.work import Work
from chat.protocol.team import Fallback, TeamSynthesis
from experts.team.conflicts import rulings, verdicts
from experts.team.debate import Ruling
from experts.team.members import LEAD, Team


async def synthesise(team: Team, work: Work) -> TeamSynthesis:
    results = work.results()
    errors = {each.step.phase: each.step.error.code for each in results if each.step.error}
    if len(errors) == len(results) and "budget" not in errors.values():
        return await alone(team, work)
    lead = partial(team.member, LEAD, ANSWER_TOKENS)
    answer = await combine(work, lead, verdicts(team.job, work.phases))
    open_points = [unsettled(each) for each in rulings(team.job, work.phases) if not each.verdict]
    return TeamSynthesis(
        text=with_notes(answer.text, shortfalls(work) + open_points),
        outcome=outcome_of(work, answer.outcome),
        missing=[*errors],
        unverified=[
            each.step.phase
            for each in results
            if each.succeeded and each.review and each.review.verdict == "unverified"
        ],
    )


def unsettled(ruling: Ruling) -> str:
    one, other = (" ".join(claim.text.split()) for claim in ruling.claims)
    message = _("A contradiction was not settled: “%(one)s” against “%(other)s”.")
    return message % {"one": one, "other": other}


async def alone(team: Team, work: Work) -> TeamSynthesis:
    job = team.job
    message = _("Every phase failed, so a single agent answered. Its answer was not reviewed.")
    await job.scope.announce("fallback", Fallback(code="single_agent", message=message))
    question = Message("user", put(team.brief.goal, *await team.brief.hear()))
    agent = job.agent.terse(ANSWER_TOKENS)
    ending = await react(replace(job, agent=agent, messages=[*job.messages[:-1], question]))
    return TeamSynthesis(
        text=with_notes(ending.answer, [message, *shortfalls(work)]),
        outcome=outcome_of(work, ending.outcome),
        missing=[*work.phases],
        fallback=True,
    )
