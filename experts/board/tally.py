"""Counts the votes. No model has a say in any of this."""

from collections import Counter

from chat.protocol.board import BoardConclusion, BoardVote, Change, Count, Dissent, Option, Vote
from experts.board.minutes import Minutes


def deciding_round(minutes: Minutes) -> int:
    """The last round with a vote, or 0. One that the cap cut short counts only as a last resort."""
    voted = [number for number in range(1, minutes.last_round + 1) if minutes.votes(number)]
    whole = [number for number in voted if not minutes.met_the_cap(number)]
    return max(whole or voted, default=0)


def leaders(minutes: Minutes, round: int) -> list[Option]:
    counts = Counter(minutes.votes(round).values())
    most = max(counts.values(), default=None)
    return [option for option in minutes.options if counts[option.id] == most]


def settled(minutes: Minutes, round: int) -> bool:
    """The same experts voted as in the round before, and alike. A lost ballot is not assent."""
    votes = minutes.votes(round)
    return votes == minutes.votes(round - 1) and bool(votes or not deciding_round(minutes))


def has_quorum(minutes: Minutes) -> bool:
    return 2 * len(minutes.votes(deciding_round(minutes))) >= len(minutes.names)


def absence_decided(minutes: Minutes) -> bool:
    """Whether the lead would differ had those who missed the vote stood by their last."""
    round = deciding_round(minutes)
    ballots = (vote for vote in minutes.each(BoardVote) if vote.option and vote.round <= round)
    counts = Counter({vote.expert: vote.option for vote in ballots}.values())
    ahead = {option for option, count in counts.items() if count == max(counts.values())}
    return ahead != {option.id for option in leaders(minutes, round)}


def challenger(minutes: Minutes) -> str | None:
    """Who argues against the majority next: one who really disagrees, or else each in turn."""
    seats = list(minutes.cases())
    round = deciding_round(minutes)
    votes, leading = minutes.votes(round), leaders(minutes, round)
    if len(seats) < 2 or len(leading) != 1:
        return None
    outvoted = [slug for slug in seats if slug in votes and votes[slug] != leading[0].id]
    candidates = outvoted or seats
    return candidates[-minutes.last_round % len(candidates)]


def count(minutes: Minutes, winner: Option | None) -> BoardConclusion:
    """All of a conclusion that follows from the ballots."""
    round = deciding_round(minutes)
    votes = minutes.votes(round)
    counts = Counter(votes.values())
    first = {v.expert: v.option for v in reversed(minutes.each(BoardVote)) if v.option}
    reasons = {vote.expert: vote.reason for vote in minutes.each(BoardVote, round)}
    speeches = {slug: case[-1].text for slug, case in minutes.cases(sincere=True).items()}
    tally = [Count(option=o.id, text=o.text, votes=counts[o.id]) for o in minutes.options]
    return BoardConclusion(
        text="",
        recommendation=winner,
        round=round,
        votes=[Vote(expert=slug, option=option) for slug, option in votes.items()],
        tally=sorted(tally, key=lambda each: -each.votes),
        tie=len(leaders(minutes, round)) > 1,
        changed=[
            Change(expert=slug, before=first[slug], after=option)
            for slug, option in votes.items()
            if first[slug] != option
        ],
        dissent=[
            Dissent(expert=slug, option=option, text=reasons[slug] or speeches[slug])
            for slug, option in votes.items()
            if not winner or option != winner.id
        ],
        absent=[slug for slug in minutes.names if slug not in votes],
    )
