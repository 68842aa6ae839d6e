"""A meeting from the seating to the conclusion."""

import json

import pytest

from tests.api.caller import data_of, refusal
from tests.api.meetings import (
    PAIR,
    TRIO,
    conclusion,
    convene,
    counted,
    held,
    prompts,
    requests,
    seated,
)
from tests.support.board import (
    BALLOT,
    CFO,
    CHAIRING,
    CHALLENGE,
    CONCLUSION,
    DATA,
    LEGAL,
    MODERATOR,
    OPENING,
    OPTIONS,
    REBUTTAL,
    RETHINK,
    SEATING,
    votes,
)
from tests.support.processes import call, script, until

VIEWS = [
    {"match": CFO, "say": "As CFO, I find it too dear."},
    {"match": LEGAL, "say": "It is too risky."},
    {"match": DATA, "say": "The numbers are thin."},
]
FAILS = {"fail": [400] * 9}


def test_the_vote_gives_the_conclusion(api, model):
    ballots = votes(CFO, "AB"), votes(LEGAL, "BB"), votes(DATA, "AA", "Rivals will not wait.")
    model.rules(*CHAIRING, *ballots, *VIEWS)
    run = held(api, TRIO)
    found, state = conclusion(run), run.state()
    assert found | {"text": ""} == {
        "text": "",
        "recommendation": {"id": "B", "text": "Wait a year"},
        "reasoning": "Go ahead.",
        "round": 2,
        "votes": [{"expert": e, "option": o} for e, o in zip(TRIO, "BBA", strict=True)],
        "tally": [
            {"option": "B", "text": "Wait a year", "votes": 2},
            {"option": "A", "text": "Expand now", "votes": 1},
            {"option": "C", "text": "Never", "votes": 0},
        ],
        "tie": False,
        "changed": [{"expert": "cfo", "before": "A", "after": "B"}],
        "dissent": [{"expert": "data", "option": "A", "text": "Rivals will not wait."}],
        "absent": [],
        "risks": ["Cash runs out."],
        "actions": ["Hire."],
        "warnings": [],
        "ended": "rounds",
        "degraded": False,
    }
    assert state["answer"] == run.messages()[1]["content"] == found["text"]
    for part in ("Wait a year — 2 (CFO, Legal Counsel)", "CFO: A → B", "> Rivals will", "- Hire."):
        assert part in state["answer"]
    assert [each["text"] for each in run.data("round_summary")] == [
        "First summary.",
        "Later summary.",
    ]
    planned = run.data("board_started")[0]["estimate"]["calls"]
    assert len(api.read(f"{run.url}/trace")["steps"]) == model.stat("requests") == planned


@pytest.mark.parametrize(("stage", "calls"), [(OPENING, 3), (BALLOT, 3)])
def test_experts_are_asked_at_once(api, model, stage, calls):
    model.rules({"match": stage, "say": "a b c d e", "quirks": ["stall"]}, *CHAIRING)
    convene(api, TRIO)
    until(lambda: model.stat("active") == len(requests(model, stage)) == calls)


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps({"experts": ["data", "legal", "coach"]}),
        "```json\n{'experts': ['Data', 'nobody', 'legal', 'data', 'coach',]}\n```",
    ],
    ids=["clean", "sloppy"],
)
def test_the_moderator_seats_the_experts(api, model, reply):
    model.rules({"match": SEATING, "say": reply})
    assert seated(held(api, [], 1)) == (["data", "legal", "coach"], False)


@pytest.mark.parametrize("reply", ["I would rather not.", '{"experts": ["nobody"]}', ""])
def test_an_unusable_choice_seats_the_standing_panel_and_says_so(api, model, reply):
    model.rules({"match": SEATING, "say": reply})
    run = held(api, [], 1)
    assert seated(run) == (["strategist", "cfo", "customer-advocate", "skeptic"], True)
    assert "the standing panel sat" in run.state()["answer"]


def test_named_experts_are_seated_once_each_without_asking(api, model):
    assert seated(held(api, ["legal", "cfo", "legal"], 1)) == (["legal", "cfo"], False)
    assert not prompts(model, SEATING)


def test_a_board_that_cannot_meet_is_refused(api):
    for options in (
        *({"experts": experts} for experts in (["nobody"], "cfo", [1], ["cfo"] * 16)),
        *({"rounds": rounds} for rounds in (0, 11, "2", True)),
        *({"choices": choices} for choices in (["a"], ["a", "a"], ["a", " "])),
        *({"models": models} for models in ([], {"cfo": 1}, {"cfo": ""}, {"cof": "scripted"})),
        {"clarify": "yes"},
    ):
        assert refusal(api.submit("@board Why?", options=options)) == (400, "invalid_request")
    assert refusal(api.submit("@board ")) == (400, "invalid_request")


@pytest.mark.parametrize("experts", [PAIR, PAIR[::-1]])
def test_the_first_speech_and_the_first_ballot_are_blind(api, model, experts):
    model.rules(*CHAIRING, votes(CFO, "A"), votes(LEGAL, "A"), *VIEWS)
    held(api, experts)
    opening, ballot, speech, last_ballot = prompts(model, CFO)
    assert OPENING in opening and not any(word in opening for word in ("<view", "disagree"))
    assert "too dear" in ballot and "too risky" not in ballot
    assert "too risky" in speech and "too risky" in last_ballot


def test_later_rounds_show_views_without_names_or_votes_and_shuffled(api, model):
    model.rules(*CHAIRING, votes(DATA, "AB" * 5), {"match": BALLOT}, *VIEWS)
    held(api, TRIO, 10)
    seen = prompts(model, DATA, "<view>")
    hidden = ("CFO", "cfo", "Legal", "summary.")
    assert not any(word in prompt for prompt in seen for word in hidden)
    assert {prompt.index("too dear") < prompt.index("too risky") for prompt in seen} == {
        True,
        False,
    }
    assert not any("majority" in prompt for prompt in prompts(model, REBUTTAL))


@pytest.mark.parametrize(
    ("legal", "seats"), [("A", ["legal"]), ("B", TRIO)], ids=["split", "agreed"]
)
def test_one_seat_argues_against_the_majority(api, model, legal, seats):
    said = {OPENING: "My reasons.", CHALLENGE: "The opposite.", REBUTTAL: "One more point."}
    speaking = ({"match": task, "say": text} for task, text in said.items())
    model.rules(*CHAIRING, votes(CFO, "B"), votes(DATA, "B"), votes(LEGAL, legal), *speaking)
    speeches = held(api, TRIO).data("board_speech")
    ((round, expert),) = [
        (each["round"], each["expert"]) for each in speeches if each["challenger"]
    ]
    assert round == 2 and expert in seats
    (challenge,) = prompts(model, CHALLENGE)
    assert "<majority>\nWait a year\n" in challenge

    # The deciding ballot rests on the reasons too, and nobody takes the assigned case for a belief.
    ballots = prompts(model, BALLOT, "<view>")
    own = sorted(ballot.partition("<your_view>\n")[2].partition("\n</")[0] for ballot in ballots)
    assert own == ["My reasons.", *["My reasons.\n\nOne more point."] * 2]
    assert all(ballot.count("My reasons.") == 3 for ballot in ballots)
    assert sum("whatever they believe.]\n\nThe opposite." in ballot for ballot in ballots) == 2
    assert prompts(model, CONCLUSION)[0].count("My reasons.") == 3


@pytest.mark.parametrize("experts", [["cfo"], PAIR], ids=["alone", "other-absent"])
def test_nobody_is_asked_to_rebut_what_was_not_said(api, model, experts):
    model.rules(*CHAIRING, {"match": CFO}, FAILS)
    held(api, experts)
    assert prompts(model, CFO, RETHINK) and not prompts(model, CFO, "<view>")


@pytest.mark.parametrize(
    ("rules", "last"),
    [([votes(CFO, "A")], 2), ([votes(CFO, "ABC")], 4), ([{"say": "Agreed, thanks"}], 2)],
    ids=["at-once", "after-changes", "no-ballots"],
)
def test_the_meeting_ends_when_a_round_moves_nobody_and_says_why(api, model, rules, last):
    model.rules(*CHAIRING, *rules)
    run = held(api, ["cfo"], 10)
    assert (len(run.data("board_speech")), conclusion(run)["ended"]) == (last, "settled")
    assert "a round changed no vote" in run.state()["answer"]


def test_the_moderator_decides_a_tie_among_the_tied_alone(api, model):
    model.rules(*CHAIRING, votes(CFO, "A"), votes(LEGAL, "C"), votes(MODERATOR, "BC"))
    found = conclusion(held(api))
    assert not prompts(model, CHALLENGE)
    assert (found["tie"], found["recommendation"]["id"], len(found["votes"])) == (True, "C", 2)
    assert "the moderator decided it" in found["text"]


def test_a_ballot_that_names_no_option_is_asked_again_and_never_guessed(api, model):
    model.rules(*CHAIRING, votes(CFO, ["A or B", "option b"]), votes(LEGAL, ["Z"]))
    run = held(api, rounds=1)
    assert (counted(run), conclusion(run)["absent"]) == ({"cfo": "B"}, ["legal"])
    assert {vote["cause"] for vote in run.data("board_vote")} == {"", "unreadable"}


def test_without_a_vote_nothing_is_recommended(api, model):
    model.rules({"say": "I agree."})
    found = conclusion(held(api, rounds=1))
    assert (found["recommendation"], found["votes"], found["absent"]) == (None, [], PAIR)
    assert "No vote could be counted" in found["text"]


def test_unusable_options_give_way_to_the_opening_positions(api, model):
    opening = {"match": [CFO, OPENING], "say": "## View\n**As cfo: expand.** Cash is good."}
    model.rules({"match": OPTIONS, "say": "None."}, {"match": BALLOT}, opening, *VIEWS)
    (named,) = held(api, rounds=1).data("board_options")
    assert [each["text"] for each in named["options"]] == [
        "As [member]: expand.",
        "It is too risky.",
    ]
    assert named["degraded"]


def test_the_owner_may_name_the_options(api, model):
    run = held(api, rounds=1, options={"choices": ["Lyon", "Porto"]})
    assert conclusion(run)["recommendation"] == {"id": "A", "text": "Lyon"}
    assert "Porto" in prompts(model, OPENING)[0] and not prompts(model, OPTIONS)


@pytest.mark.parametrize(("fault", "cause"), [(FAILS, "provider_refused"), ({"say": " "}, "empty")])
def test_an_expert_who_fails_is_absent_and_does_not_vote(api, model, fault, cause):
    model.rules(*CHAIRING, {"match": [CFO, "<view>"], **fault})
    run = held(api, TRIO)
    (absent,) = [each for each in run.data("board_speech") if each["absent"]]
    assert absent.items() >= {"expert": "cfo", "round": 2, "text": "", "cause": cause}.items()
    assert (counted(run), conclusion(run)["absent"]) == ({"legal": "A", "data": "A"}, ["cfo"])


@pytest.mark.parametrize(
    ("fault", "outcome", "code"),
    [({"fail": [401] * 9}, "error", "provider_auth"), ({"say": ""}, "empty_fallback", None)],
)
def test_with_everyone_absent_no_conclusion_is_made_up(api, model, fault, outcome, code):
    model.rules(fault)
    run = held(api)
    state = run.state()
    assert (state["outcome"], state["error"] and state["error"]["code"]) == (outcome, code)
    assert prompts(model, MODERATOR) == run.data("board_conclusion") == []


def test_a_speech_that_never_ends_is_cut_and_marked_but_thinking_is_not_counted(api, model):
    rules = {"tokens": 5000}, {"think": "Hm. " * 3000, "say": "<view>\nNo.\n</view>"}
    model.rules({"match": [CFO, OPENING], **rules[0]}, {"match": [LEGAL, OPENING], **rules[1]})
    speeches = {each["expert"]: each for each in held(api, rounds=1).data("board_speech")}
    assert speeches["cfo"]["truncated"] and len(speeches["cfo"]["text"]) < 8100
    assert (speeches["legal"]["truncated"], speeches["legal"]["text"]) == (False, "No.\n")


def test_absence_is_not_taken_for_a_settled_vote_and_one_voice_recommends_nothing(api, model):
    gone = [{"match": [who, "<view>"], **FAILS} for who in (CFO, LEGAL)]
    model.rules(*CHAIRING, *gone, votes(DATA, "B"))
    found = conclusion(held(api, TRIO, 3))
    assert (found["ended"], found["round"], found["recommendation"]) == ("rounds", 3, None)
    assert "Fewer than half" in found["text"] and "would have changed the result" in found["text"]


def test_lost_ballots_settle_nothing_and_are_reported(api, model):
    model.rules(*CHAIRING, {"match": [BALLOT, "<view>"], **FAILS})
    found = conclusion(held(api, rounds=4))
    assert (found["ended"], found["round"]) == ("rounds", 1) and "are missing" in found["text"]


def test_a_speaker_who_never_answers_is_absent_at_the_deadline(api, model):
    model.rules({"match": CFO, "quirks": ["stall"]})
    run = held(api, rounds=1, options={"speech_seconds": 2})
    assert {each["cause"] for each in run.data("board_speech")} == {"", "deadline"}


def test_a_second_meeting_sees_the_first_ones_recommendation_alone(api, model):
    model.rules(*CHAIRING)
    held(api, rounds=1).then("@board And abroad?", options={"experts": ["data"], "rounds": 1})
    seen = str(requests(model, DATA, OPENING))
    assert "Expand now" in seen and "CFO" not in seen


def test_a_round_in_which_nobody_speaks_leaves_the_earlier_vote_standing(api, model):
    model.rules(*CHAIRING, {"match": "<view>", **FAILS})
    found = conclusion(held(api, rounds=3))
    assert (found["ended"], found["round"], len(found["votes"])) == ("absent", 1, 2)


def test_the_vote_stands_without_the_moderator_and_says_so(api, model):
    model.rules({"match": MODERATOR, **FAILS})
    found = conclusion(held(api))
    assert (found["degraded"], found["reasoning"], len(found["votes"])) == (True, "", 2)
    assert "is incomplete" in found["text"]


def test_a_meeting_that_neither_votes_nor_has_a_moderator_fails(api, model):
    model.rules({"match": OPENING}, FAILS)
    run = held(api)
    assert run.state()["error"]["code"] == "provider_refused"
    assert not run.data("board_conclusion")


@pytest.mark.parametrize("cap", [100, 2500, 9000, 16_000, 24_000])
def test_the_cap_is_hard_and_any_vote_taken_is_counted(api, model, cap):
    model.rules(*CHAIRING, votes(CFO, "AB" * 5), {"tokens": 300})
    run = held(api, TRIO, 10, max_tokens=cap)
    state = run.state()
    assert (state["outcome"], bool(state["answer"])) == ("budget", True)
    assert state["usage"]["total_tokens"] <= cap
    voted = any(vote["option"] for vote in run.data("board_vote"))
    assert [each["ended"] for each in run.data("board_conclusion")] == ["budget"] * voted
    assert voted == (cap > 2500)
    assert cap != 2500 or "w0 w1" in state["answer"] or "summary" in state["answer"]


def test_a_board_comes_back_on_reload_until_it_is_cleared(api):
    run = held(api, options={"compare": True})
    events = run.events()
    board = {
        "run_id": run.id,
        **data_of("board_started", events)[0],
        "speeches": data_of("board_speech", events),
        "replies": [],
        "summaries": data_of("round_summary", events),
        "options": data_of("board_options", events)[0],
        "votes": data_of("board_vote", events),
        "single": data_of("single_answer", events)[0],
        "conclusion": data_of("board_conclusion", events)[0],
    }
    assert run.conversation()["board"] == board
    assert run.then("Thanks").conversation()["board"] == board
    assert api.ask("Elsewhere").conversation()["board"] is None
    api.post(f"{run.conversation_url}/clear")
    assert run.conversation()["board"] is None


@pytest.mark.parametrize("mention", ["@board", "＠Board：", " @board，"])
def test_chinese_may_follow_the_mention_directly(api, model, mention):
    run = api.ask(f"{mention}要不要涨价？", options={"experts": ["cfo"], "rounds": 1})
    assert run.data("board_speech")[0]["name"] == "财务官"
    assert run.conversation()["title"] == "要不要涨价？"
    assert "\n要不要涨价？\n" in prompts(model, "财务官", "Simplified Chinese")[0]


@pytest.mark.parametrize("content", ["@boardroom is free", "Mail me@board", "@board.example"])
def test_only_a_leading_mention_convenes_the_board(api, content):
    assert api.ask(content).state()["mode"] == "react"


def test_experts_read_attachments_change_nothing_and_cite_only_what_they_opened(api, model):
    reads = [call("read_file", path="plan.txt"), call("read_file", path="missing.txt")]
    model.rules({"match": CFO, "steps": [reads]})
    run = held(api, rounds=1, attachments=[api.upload("plan.txt", b"Open in May.")["id"]])
    assert "Open in May." in [result["content"] for result in run.data("tool_result")]
    sources = {each["expert"]: each["sources"] for each in run.data("board_speech")}
    assert sources == {"cfo": [{"tool": "read_file", "subject": "plan.txt"}], "legal": []}
    offered = {tool["function"]["name"] for r in model.requests() for tool in r.get("tools", [])}
    assert offered == {"read_file", "list_files", "calculate", "list_tables"} | {
        *("read_document", "search_documents", "tool_search")
    }

    # They are given the text as a chat is, and keep it and their tools in another round.
    assert "Open in May." in prompts(model, LEGAL, OPENING)[0]
    run.then("@board", options={"continues": run.id})
    assert "tools" in requests(model, LEGAL, "<view>", "Open in May.")[0]


@pytest.mark.parametrize(("options", "offered"), [({}, 2), ({"tools": False}, 0)])
def test_tools_are_for_the_first_round(api, model, options, offered):
    held(api, options=options)
    assert sum("tools" in request for request in model.requests()) == offered


def test_regenerate_convenes_the_same_board(api):
    run = held(api, rounds=1, topic=script(say="Yes."))
    assert seated(run.then(regenerate=run.messages()[1]["id"])) == (PAIR, False)
