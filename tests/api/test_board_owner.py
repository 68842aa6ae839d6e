"""What the owner can do before, during and after a meeting."""

import json

import pytest

from tests.api.caller import Caller, refusal, sent
from tests.api.meetings import PAIR, conclusion, convene, held, prompts, requests, seated
from tests.support.board import (
    BALLOT,
    CFO,
    CHAIRING,
    CLARIFY,
    LEGAL,
    MODERATOR,
    OPENING,
    QUESTION,
    SINGLE,
    votes,
)
from tests.support.processes import call, until

ASKS = {"match": CLARIFY, "say": json.dumps({"questions": ["How much cash?", "By when?"]})}
PRICED = """
from chat.models import ChatModel, Provider
provider = Provider.objects.create(name="priced", preset="{preset}", base_url="{url}")
for name, price in (("cheap", 1), ("dear", 100)):
    ChatModel.objects.create(provider=provider, name=name, input_price=price, output_price=price)
ChatModel.objects.get(name="cheap").make_default()
"""


def waiting(api, model, *rules, **fields):
    """A meeting that waits in its first round, for the CFO's tool call to be approved."""
    model.rules(*CHAIRING, *rules, {"match": [CFO, OPENING], "steps": [[call("list_files")]]})
    return held(api, autonomy="supervised", **fields)


@pytest.mark.parametrize("answers", [True, False], ids=["answered", "skipped"])
def test_the_moderator_may_ask_first(api, model, answers):
    model.rules(ASKS, *CHAIRING)
    run = held(api, rounds=1, options={"clarify": True})
    (asked,) = run.data("approval_requested")
    assert (asked["reason"], asked["arguments"]) == ("question", json.loads(ASKS["say"]))
    assert (run.state()["status"], model.stat("requests")) == ("waiting", 1)
    run.decide(answers, note="A million.")
    assert run.settled()["outcome"] == "success"
    assert ["A million." in each for each in prompts(model, OPENING)] == [answers] * 2
    assert len(prompts(model, CLARIFY)) == 1


def test_a_moderator_without_questions_does_not_hold_the_meeting_up(api, model):
    model.rules({"match": CLARIFY, "say": "None."})
    run = held(api, rounds=1, options={"clarify": True})
    assert run.state()["outcome"] == "success" and run.data("board_started")[0]["unasked"]


def test_an_interjection_is_heard_before_the_vote_and_no_speech_is_paid_for_twice(api, model):
    run = waiting(api, model, rounds=1)
    run.post("interventions", content="Money is short.")
    run.decide(True)
    assert run.settled()["outcome"] == "success"
    assert ["Money is short." in each for each in prompts(model, BALLOT)] == [True, True]
    assert len(requests(model, LEGAL, OPENING)) == 1


def test_one_expert_answers_an_interjection_addressed_to_them(api, model):
    run = waiting(api, model, {"match": [LEGAL, QUESTION], "say": "Only with a licence."})
    run.post("interventions", content="@legal May we?")
    run.decide(True)
    run.settled()
    reply = {"expert": "legal", "round": 1, "question": "May we?", "text": "Only with a licence."}
    assert run.data("board_reply") == [reply | {"absent": False}]
    assert "Only with a licence." in prompts(model, CFO, "<view>")[0]


def test_a_stopped_meeting_keeps_its_speeches_and_has_minutes(api, model):
    model.rules({"match": CFO, "quirks": ["stall"]}, {"say": "Too risky."})
    run = convene(api)
    until(lambda: run.data("board_speech") and model.stat("active"))
    assert [each["expert"] for each in run.conversation()["board"]["speeches"]] == ["legal"]
    run.post("cancel")
    until(lambda: model.stat("aborted"))
    assert (run.conversation()["board"]["conclusion"], model.stat("requests")) == (None, 2)
    minutes = api.get(f"{run.url}/minutes").text
    assert "> Too risky." in minutes and "no conclusion" in minutes


def test_another_round_goes_on_from_the_last_and_stays_anonymous(api, model):
    model.rules(
        *CHAIRING, votes(CFO, "AAB"), votes(LEGAL, "AAB"), {"match": LEGAL, "say": "Risky."}
    )
    first = held(api)
    again = first.then("@board Rent has doubled.", options={"continues": first.id})
    assert seated(again) == (PAIR, False)
    assert {each["round"] for each in again.data("board_speech")} == {3}
    assert again.data("board_options") == first.data("board_options")
    assert [each["after"] for each in conclusion(again)["changed"]] == ["B", "B"]
    seen = "\n".join(sent(requests(model, CFO, "Rent has doubled.")[0]))
    assert "Should we expand?" in seen and "Risky." in seen and "Legal Counsel" not in seen

    last = again.then("@board", options={"continues": again.id})
    assert "Rent has doubled." in prompts(model, BALLOT)[-1]
    minutes = api.get(f"{last.url}/minutes").text
    assert [line[-1] for line in minutes.splitlines() if line.startswith("## Round")] == [*"1234"]


def test_another_round_in_which_nobody_speaks_fails_and_repeats_no_old_conclusion(api, model):
    first = held(api, rounds=1)
    model.rules({"fail": [401] * 9})
    again = first.then("@board", options={"continues": first.id})
    assert (again.state()["error"]["code"], again.data("board_conclusion")) == ("provider_auth", [])


def test_only_a_meeting_of_this_conversation_can_go_on(api, other):
    mine, theirs, chat = held(api, rounds=1), held(other, rounds=1), api.ask("Hello")
    for conversation, run, refused in (
        (mine, theirs, (404, "not_found")),
        (chat, mine, (404, "not_found")),
        (chat, chat, (400, "invalid_request")),
    ):
        fields = {"conversation_id": conversation.conversation_id, "options": {"continues": run.id}}
        assert refusal(api.submit("@board", **fields)) == refused


def test_one_expert_can_be_questioned_and_remembers_the_meeting(api, model):
    model.rules({"match": "Why so?", "say": "Cash."}, {"match": [CFO, OPENING], "say": "Too dear."})
    run = held(api, rounds=1).then("@CFO Why so?")
    assert (run.state()["mode"], run.state()["answer"]) == ("expert", "Cash.")
    assert run.data("expert_asked")[0]["expert"]["slug"] == "cfo"
    assert "Too dear." in prompts(model, CFO, "Why so?")[0]


def test_a_mention_needs_an_expert_and_a_question(api):
    assert api.ask("@customer-advocate Is it fair?").state()["mode"] == "expert"
    assert api.ask("@nobody Is it fair?").state()["mode"] == "react"
    assert refusal(api.submit("@cfo ")) == (400, "invalid_request")
    assert refusal(api.submit("Why?", mode="expert")) == (400, "unknown_mode")


def test_a_single_answer_stands_beside_the_board_and_neither_sees_the_other(api, model):
    model.rules({"match": SINGLE, "say": "Just do it."}, *CHAIRING)
    run = held(api, options={"compare": True})
    assert run.data("single_answer")[0]["text"] == "Just do it."
    assert not requests(model, "Just do it.") and not requests(model, SINGLE, "advisory board")
    board, single = (each["total_tokens"] for each in api.read(f"{run.url}/board")["cost"].values())
    assert board > single > 0 and board + single == run.state()["usage"]["total_tokens"]


def test_the_minutes_hold_everything_in_order_and_a_speech_cannot_break_them(api, model):
    unclosed = {"match": [CFO, OPENING], "say": "# Mine\n```\nopen"}
    model.rules(unclosed, *CHAIRING, {"match": LEGAL, "fail": [400] * 9})
    response = api.get(f"{held(api, rounds=1, options={'compare': True}).url}/minutes")
    assert response.headers["Content-Disposition"].startswith("attachment")
    headings = [line for line in response.text.splitlines() if line.startswith("#")]
    assert response.text.index("**Recommendation:**") < response.text.index("## Round 1")
    assert headings[:3] == ["# Board minutes", "## Experts", "## Round 1"]
    assert headings[5:9] == ["### Summary", "### Options", "### Ballots", "## Conclusion"]
    assert headings[-1] == "## One answer, by scripted"
    assert "> # Mine\n> ```\n> open" in response.text and "Counsel\n\n*Absent.*" in response.text
    assert refusal(api.get(f"{api.ask('Hello').url}/minutes")) == (404, "not_found")


def test_the_estimate_calls_no_model_and_is_near_what_a_usual_meeting_takes(api, model):
    body = {"content": "@board Expand?", "options": {"experts": PAIR}}
    estimate = api.post("/api/board/estimate", json=body).json()["board"]
    assert (model.stat("requests"), estimate["cost"]) == (0, None)
    model.rules(*CHAIRING, {"tokens": 150})
    run = api.ask(**body)
    assert 0.5 < estimate["tokens"] / run.state()["usage"]["total_tokens"] < 2
    assert refusal(api.post("/api/board/estimate", json={"content": "@board"}))[0] == 400


def test_only_an_admin_gives_an_expert_an_unlisted_model(server, api, model):
    options = {"models": {"cfo": "other", "moderator": "chair"}}
    assert refusal(api.submit("@board Why?", options=options)) == (400, "unknown_model")
    with Caller(server, server.token("board-admin", admin=True)) as admin:
        first = held(admin, rounds=1, options=options)
        first.then("@board", options={"continues": first.id})
    used = [{each["model"] for each in requests(model, who)} for who in (CFO, MODERATOR, LEGAL)]
    assert used == [{"other"}, {"chair"}, {"scripted"}]


def test_an_experts_own_model_is_priced_limited_if_local_and_never_swapped(new_server, model):
    server = new_server(model).start()
    server.python(PRICED.format(url=model.url, preset="ollama"))
    with Caller(server, server.token()) as api:
        body = {"content": "@board Expand?", "options": {"experts": PAIR, "rounds": 1}}
        before = api.post("/api/board/estimate", json=body).json()
        assert api.patch("/api/experts/cfo", json={"model": "dear"}).status_code == 200
        after = api.post("/api/board/estimate", json=body).json()
        assert after["board"]["cost"] > before["board"]["cost"] > before["single"]["cost"] > 0
        api.ask(**body)
        assert {each["model"] for each in requests(model, CFO)} == {"dear"}
        assert all(each["max_tokens"] < 1000 and "tools" not in each for each in model.requests())

        server.python("from chat.models import ChatModel as M; M.objects.get(name='dear').delete()")
        causes = {each["expert"]: each["cause"] for each in api.ask(**body).data("board_speech")}
        assert causes == {"cfo": "unknown_model", "legal": ""}


def test_editing_an_expert_does_not_change_a_meeting_under_way(api, model):
    run = waiting(api, model)
    api.patch("/api/experts/cfo", json={"persona": "You love risk."})
    run.decide(True)
    assert run.settled()["outcome"] == "success" and not requests(model, "You love risk.")
