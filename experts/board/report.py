"""A conclusion, and a whole meeting's minutes, as Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date

from django.utils import translation
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from chat.protocol import Intervention, Payload
from chat.protocol.board import (
    BoardConclusion,
    BoardOptions,
    BoardReply,
    BoardSpeech,
    BoardStarted,
    BoardVote,
    RoundSummary,
    SingleAnswer,
)
from experts.board import tally
from experts.board.minutes import Minutes

Names = Mapping[str, str]


def plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>]", r"\\\g<0>", " ".join(text.split()))


def quoted(text: str) -> str:
    """Inside a quotation, a speaker's headings and unclosed fences end with the speech."""
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {plain(line)}" for line in lines)


def section(title: str, *blocks: str) -> str:
    return "\n\n".join([f"### {title}", *blocks]) if any(blocks) else ""


def joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks))


def answer(conclusion: BoardConclusion, names: Names, language: str) -> str:
    with translation.override(language):
        return joined(conclusion_blocks(conclusion, names))


def recommended(conclusion: BoardConclusion) -> str:
    winner = conclusion.recommendation
    return f"**{_('Recommendation')}:** {plain(winner.text)}" if winner else ""


def conclusion_blocks(conclusion: BoardConclusion, names: Names) -> Iterator[str]:
    yield recommended(conclusion)
    yield conclusion.reasoning.strip()
    if conclusion.reasoning.count("```") % 2:
        yield "```"
    yield " ".join(caveats(conclusion))
    counts = []
    for count in conclusion.tally if conclusion.votes else ():
        voters = ", ".join(names[v.expert] for v in conclusion.votes if v.option == count.option)
        counts.append(f"{count.option}. {count.text} — {count.votes}" + (voters and f" ({voters})"))
    yield section(_("Vote in round %(round)d") % {"round": conclusion.round}, bullets(counts))
    yield section(_("Absent from the vote"), bullets(names[slug] for slug in conclusion.absent))
    changes = (f"{names[each.expert]}: {each.before} → {each.after}" for each in conclusion.changed)
    yield section(_("Changed their mind"), bullets(changes))
    dissent = [
        f"**{plain(names[each.expert])}** ({each.option})\n\n{quoted(each.text)}"
        for each in conclusion.dissent
    ]
    yield section(_("Dissent"), *dissent)
    yield section(_("Risks"), bullets(conclusion.risks))
    yield section(_("Next actions"), bullets(conclusion.actions))


def caveats(conclusion: BoardConclusion) -> Iterator[str]:
    if not conclusion.votes:
        yield _("No vote could be counted, so the board recommends nothing.")
    elif conclusion.tie and conclusion.recommendation:
        yield _("The vote was tied, and the moderator decided it.")
    elif conclusion.tie and len(conclusion.votes) >= len(conclusion.absent):
        yield _("The vote was tied, so the board recommends nothing.")
    if conclusion.ended == "settled":
        yield _("The meeting ended early, because a round changed no vote.")
    elif conclusion.ended == "budget":
        yield _("The meeting ended early, at a limit on tokens or cost.")
    elif conclusion.ended == "absent":
        yield _("The meeting ended early, because nobody could speak in its last round.")
    if conclusion.degraded:
        yield _("The moderator's part of this conclusion is incomplete.")
    yield from conclusion.warnings


def warnings(minutes: Minutes, language: str) -> list[str]:
    round = tally.deciding_round(minutes)
    with translation.override(language):
        found = {
            _("The moderator chose nobody, so the standing panel sat."): any(
                each.degraded for each in minutes.each(BoardStarted)
            ),
            _("The moderator named no options, so the opening positions were voted on."): any(
                each.degraded for each in minutes.each(BoardOptions)
            ),
            _("Fewer than half of the experts voted, so the board recommends nothing."): (
                round and not tally.has_quorum(minutes)
            ),
            _("The absent experts' earlier votes would have changed the result."): (
                tally.absence_decided(minutes)
            ),
            _("The last round's ballots are missing, so an earlier vote is shown."): (
                0 < round < minutes.last_round
            ),
        }
    return [warning for warning, applies in found.items() if applies]


def speeches_alone(minutes: Minutes) -> str:
    """For a meeting that got no further."""
    return joined(entry(each, minutes.names) for each in minutes.spoken(minutes.last_round))


def minutes_in_markdown(minutes: Minutes, day: date) -> str:
    started, names = minutes.started, minutes.names
    seats = (f"{name} ({started.models.get(slug, slug)})" for slug, name in names.items())
    blocks = [f"# {_('Board minutes')}", date_format(day), quoted(started.topic)]
    if conclusion := minutes.latest(BoardConclusion):
        blocks.append(recommended(conclusion))
    blocks += [f"## {_('Experts')}", bullets(seats)]
    if started.degraded:
        blocks.append(_("The moderator chose nobody, so the standing panel sat."))
    if started.unasked:
        blocks.append(_("The moderator could not put questions to the owner first."))
    before: Payload = started
    for event in in_reading_order(minutes):
        if isinstance(event, BoardSpeech) and not isinstance(before, BoardSpeech):
            blocks.append(f"## {_('Round %(round)d') % {'round': event.round}}")
        if isinstance(event, BoardVote) and not isinstance(before, BoardVote):
            blocks.append(f"### {_('Ballots')}")
        blocks.append(entry(event, names))
        before = event
    if not conclusion:
        blocks.append(_("The meeting has no conclusion."))
    return joined(blocks) + "\n"


def in_reading_order(minutes: Minutes) -> list[Payload]:
    """Summaries and single answers are logged whenever they end, even among other events."""
    ordered: list[Payload] = []
    for event in minutes.events:
        if isinstance(event, RoundSummary):
            last = minutes.each(BoardSpeech, event.round)[-1]
            ordered.insert(ordered.index(last) + 1, event)
        elif not isinstance(event, SingleAnswer):
            ordered.append(event)
    return [*ordered, *minutes.each(SingleAnswer)]


def entry(event: Payload, names: Names) -> str:
    absent = f"*{_('Absent.')}*"
    match event:
        case BoardStarted(note=text) | Intervention(text=text):
            return section(_("The owner"), quoted(text))
        case BoardSpeech():
            remarks = [_("told to argue against the majority")] * event.challenger
            remarks += [_("cut short")] * event.truncated
            sources = bullets(f"{_('Source')}: {s.tool} {s.subject}" for s in event.sources)
            title = ", ".join([plain(event.name), *remarks])
            return section(title, joined([quoted(event.text) or absent, sources]))
        case BoardReply():
            title = _("%(name)s answers the owner") % {"name": plain(names[event.expert])}
            return section(title, quoted(event.text) or absent)
        case RoundSummary():
            return section(_("Summary"), quoted(event.text) or absent)
        case BoardOptions():
            title = _("Options, from the opening positions") if event.degraded else _("Options")
            return section(title, bullets(f"{each.id}. {each.text}" for each in event.options))
        case BoardVote():
            cast = f"{event.option}. {event.reason}" if event.option else _("Not counted.")
            return bullets([f"{names[event.expert]}: {cast}"])
        case BoardConclusion():
            return f"## {_('Conclusion')}\n\n{event.text}"
        case SingleAnswer():
            title = _("One answer, by %(model)s") % {"model": plain(event.model)}
            return f"## {title}\n\n{quoted(event.text) or absent}"
    return ""
