"""The answer to a request, from the results of its phases."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from chat.durable import Scope
from chat.engine.agent import Agent
from chat.engine.quoting import put, tagged
from chat.engine.react import execute
from chat.llm.errors import ModelError
from chat.llm.messages import Message
from chat.planning.brief import share
from chat.planning.prompts import planning_prompt
from chat.planning.work import Ended, Work
from chat.protocol import Error, FinalAnswer, Outcome
from chat.protocol.team import Phase

ANSWER_TOKENS = 700
TITLE_LENGTH = 80


def reports(work: Work, room: int) -> list[str]:
    """Each phase's result, or why there is none, all within `room` tokens."""
    results = work.results()
    return [report(work.phases[each.step.phase], each, room // len(results)) for each in results]


def report(phase: Phase, ended: Ended, room: int) -> str:
    step = ended.step
    if step.error:
        return tagged("failed", f"{title(phase)}: {step.error.message}", phase=phase.id)
    return tagged(
        "result",
        ended.text,
        room,
        phase=phase.id,
        task=title(phase),
        by=step.expert,
        files_written=", ".join(file.saved_as for file in step.files if file.saved_as),
        risks="; ".join(ended.review.risk_flags) if ended.review else "",
    )


def title(phase: Phase) -> str:
    words = " ".join(phase.task[: TITLE_LENGTH * 20].split()).rstrip(".。")
    return words if len(words) <= TITLE_LENGTH else f"{words[: TITLE_LENGTH - 1]}…"


async def combine(work: Work, writer: Callable[[], Agent], material: Sequence[str]) -> FinalAnswer:
    """If no answer can be written, the results are given as they are, so that none is lost."""
    try:
        agent = replace(writer(), tools=(), inbox=Scope.listen)
        room = share(agent)
        task = put(
            await work.brief.request(room),
            *reports(work, 3 * room),
            *material,
            planning_prompt("answer"),
        )
        answer = await execute(agent, work.job.scope, [*work.brief.earlier, Message("user", task)])
    except ModelError:
        answer = FinalAnswer(text="")
    if answer.text.strip():
        return answer
    results = [
        f"**{title(work.phases[each.step.phase])}**\n\n{each.text}"
        for each in work.results()
        if each.succeeded
    ]
    lead_in = _("No combined answer could be written. These are the results of the phases.")
    outcome = "budget" if answer.outcome == "budget" else "success"
    return FinalAnswer(text=put(lead_in, *results) if results else "", outcome=outcome)


def shortfalls(work: Work) -> list[str]:
    """What the reader must know, whether or not the model has said it."""
    lines = work.brief.cut_short(work.job.agent)
    if work.degraded:
        lines.append(_("The model wrote no usable plan, so the task was done in one piece."))
    rewritten = {file.saved_as for ended in work.results() for file in ended.step.files}
    if left := ", ".join(f"`{name}`" for name in work.outdated if name not in rewritten):
        lines.append(_("Left from the earlier run, and out of date: %(files)s.") % {"files": left})
    for ended in work.results():
        step, named = ended.step, {"task": title(work.phases[ended.step.phase])}
        if step.error:
            lines.append(missing(work.phases[step.phase], step.error))
            continue
        if ended.review and ended.review.verdict == "unverified":
            lines.append(_("“%(task)s” was not reviewed.") % named)
        if step.truncated:
            lines.append(_("The result of “%(task)s” was cut short.") % named)
        lines += [
            _("Two phases wrote `%(path)s`. The second version is in `%(saved_as)s`.")
            % file.model_dump()
            for file in step.files
            if file.saved_as not in ("", file.path)
        ]
    return lines


def outcome_of(work: Work, answered: Outcome, sound: bool = True) -> Outcome:
    """A good answer about work that has gaps is no success."""
    errors = [each.step.error.code for each in work.results() if each.step.error]
    if "budget" in errors:
        return "budget"
    return "incomplete" if answered == "success" and (errors or not sound) else answered


def missing(phase: Phase, error: Error) -> str:
    return _("Missing: “%(task)s”. %(why)s") % {"task": title(phase), "why": error.message}


def with_notes(text: str, notes: Sequence[str]) -> str:
    listed = "\n".join(f"- {note}" for note in notes)
    return put(text.strip(), "---" if text.strip() else "", listed) if notes else text
