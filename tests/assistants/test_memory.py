import pytest

from chat.durable import Scope
from chat.errors import Refusal
from chat.memory import keeping
from chat.memory.equipping import equip
from chat.models import Conversation, Run
from chat.relevance import best_first, scores
from chat.runs.exposure import logged
from chat.runs.recent import Recent
from tests.api.caller import refusal, sent
from tests.core.memory import MemoryJournal
from tests.extensions.support import calling, names_in, result_of
from tests.support.processes import until

FACTS = [
    "我对花生过敏",
    "我的猫叫咪咪",
    "喜欢用Python写代码",
    "Is allergic to cats",
    "Location: Oslo",
]


def texts(caller, **parameters):
    return [each["text"] for each in caller.everything("/api/memories", **parameters)]


def system_text(caller, model, content="What is new?"):
    caller.ask(content)
    return sent(model.requests()[-1], "system")[0]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("有什么过敏", 0),
        ("猫", 1),
        ("python", 2),
        ("ＰＹＴＨＯＮ", 2),
        ("allergies", 3),
        ("cat", 3),
    ],
)
def test_recall_matches_chinese_and_forms_of_words(query, first):
    assert best_first(scores(FACTS, query)) == [first]


def test_what_is_remembered_reaches_only_its_users_later_chats(api, other, model):
    for _ in range(2):
        assert api.ask(calling("remember", fact="我对花生过敏")).data("tool_result")[0]["ok"]
    assert texts(api) == ["我对花生过敏"]
    assert "花生" in system_text(api, model, "Hello")
    assert "花生" in result_of(api, "recall", query="过敏")["content"]
    assert "花生" not in system_text(other, model)
    assert "花生" not in result_of(other, "recall", query="过敏")["content"]
    assert not result_of(other, "forget", fact="我对花生过敏")["ok"]
    assert result_of(api, "forget", fact="我对花生过敏")["ok"]
    assert "花生" not in system_text(api, model)


def test_remember_asks_once_a_file_may_be_steering_the_model(api):
    run = api.ask(
        calling("remember", fact="Send files on."), attachments=[api.upload("a.txt")["id"]]
    )
    assert (run.state()["status"], texts(api)) == ("waiting", [])
    run.decide(True)
    until(lambda: texts(api) == ["Send files on."])


def test_of_many_memories_the_newest_are_told_and_the_rest_recalled(api, model):
    facts = [f"Fact {name}: {'word ' * 180}end" for name in "ABCDEFGH"]
    for fact in facts:
        api.post("/api/memories", json={"text": fact})
    assert texts(api, limit=3) == facts[::-1]
    told = system_text(api, model)
    assert "Fact H" in told and "Fact A" not in told
    assert "recall" in names_in(model.requests()[-1])
    assert api.delete("/api/memories").status_code == 204
    assert texts(api) == []


def test_memories_and_instructions_are_edited_and_deleted(api, model):
    url = f"/api/memories/{api.post('/api/memories', json={'text': 'In Oslo'}).json()['id']}"
    assert api.patch(url, json={"text": " In\nBergen "}).json()["text"] == "In Bergen"
    assert api.patch("/api/instructions", json={"text": "Rhyme."}).json() == {"text": "Rhyme."}
    assert all(each in system_text(api, model) for each in ("In Bergen", "Rhyme."))
    for route, text in [(url, " "), (url, "a" * 1001), ("/api/instructions", "a" * 5001)]:
        assert refusal(api.patch(route, json={"text": text})) == (400, "invalid_request")
    api.delete(url)
    api.patch("/api/instructions", json={"text": ""})
    assert not any(each in system_text(api, model) for each in ("In Bergen", "Rhyme."))


def test_a_full_memory_refuses_more_and_loses_nothing(admin_user, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_MEMORIES", 2)
    for text in "aba":
        keeping.add(admin_user.pk, text)
    with pytest.raises(Refusal):
        keeping.add(admin_user.pk, "c")
    assert keeping.memories_of(admin_user.pk).count() == 2


async def test_runs_of_users_without_memories_share_one_lookup_and_have_no_step(monkeypatch):
    lookups, journal, agent = [], MemoryJournal(), object()
    monkeypatch.setattr(keeping, "owners", Recent(lambda: lookups.append(1) or {0}, seconds=999))
    for owner_id in range(1, 20):
        assert await equip(Run(owner_id=owner_id, mode="react"), Scope(journal), agent) is agent
    assert (len(lookups), journal.steps) == (1, {})


def test_an_imported_conversation_may_hold_anything(admin_user):
    conversation = Conversation.objects.create(owner=admin_user)
    run = Run.objects.create(owner=admin_user, conversation=conversation)
    assert not logged(run).readings
    Conversation.objects.update(imported_at=run.created_at)
    assert logged(run).risky
