"""A run's answer. It is put together from what happened, so no model can make it sound better."""

import re

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from chat.engine.quoting import put
from chat.protocol.tasks import Verification
from experts.tasks.assignment import Assignment
from experts.tasks.plans import FIX


def literal(text: str) -> str:
    """Keeps a name or a command's output from being read as Markdown."""
    return re.sub(r"([\\`*_\[\]<>|$~])", r"\\\1", " ".join(text.split()))


def report(work: Assignment, files: int, verification: Verification | None) -> str:
    done = sum(step.status == "succeeded" for step in work.ended.values())
    counts = _("%(done)d of %(total)d tasks are done.") % {"done": done, "total": len(work.ended)}
    changed = ngettext("%(count)d file changed.", "%(count)d files changed.", files)
    summary = f"{counts} {changed % {'count': files}} {verdict_of(verification)}"
    return put(summary, "\n".join(f"- {literal(note)}" for note in notes_on(work, verification)))


def verdict_of(verification: Verification | None) -> str:
    if verification is None:
        return _("The checks were not run.")
    if not verification.checks:
        return _("No checks were given or found, so the work is unverified.")
    return {
        "passed": _("The checks passed, with a score of %(score)d."),
        "failed": _("The checks failed, with a score of %(score)d."),
        "unverified": _("Some checks could not run, so the work is unverified (score %(score)d)."),
    }[verification.verdict] % {"score": verification.score}


def gaps_in(work: Assignment) -> list[str]:
    """Work that was asked for and may be absent, though no task failed."""
    gaps = []
    for step in work.ended.values():
        if step.task.startswith(FIX):  # the checks after it say whether it was enough
            continue
        if step.truncated:
            gaps.append(_("The agent was cut short in task %(id)s.") % {"id": step.task})
        elif step.status == "unchanged":
            gaps.append(_("Task %(id)s changed no files.") % {"id": step.task})
        elif step.error and step.error.code == "not_chosen":
            gaps.append(_("Task %(id)s was not run.") % {"id": step.task})
    if uncovered := ", ".join(work.plan.uncovered):
        gaps.append(_("No task serves these requirements: %(ids)s") % {"ids": uncovered})
    return gaps


def notes_on(work: Assignment, verification: Verification | None) -> list[str]:
    failures = [
        _("Task %(id)s failed. %(why)s") % {"id": step.task, "why": step.error.message}
        for step in work.ended.values()
        if step.status == "failed" and step.error
    ]
    notes = [*work.project.notes, *failures, *gaps_in(work)]
    if verification:
        notes += [
            f"{each.name}: {each.message}"
            for each in verification.checks
            if each.result != "passed"
        ]
        notes += [f"{flag.path}: {flag.message}" for flag in verification.flags]
    return notes
