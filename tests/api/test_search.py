import pytest
from django.db import connection

from chat import search
from chat.models import Conversation, Message
from chat.runs import sql, store
from chat.search.index import INDEXED_CHARACTERS, index_batch
from tests.support.processes import script

TEXT = "Quarterly BUDGETS for the Straße café, v2 snake_case 大学生的市场营销API ｗｉｄｅ 𠮷野 пока"
LONG_WORD = "pneumonoultramicroscopicsilicovolcanoconiosis"


def found(caller, query, **parameters):
    listed = caller.everything("/api/conversations", q=query, **parameters)
    return [conversation["id"] for conversation in listed]


def test_search_is_blind_to_case_and_finds_the_starts_of_words(api):
    wanted = api.new_conversation(f"{TEXT} {LONG_WORD}")
    api.new_conversation("大学 学生")
    queries = ["budgets", "Budg", "q", "budget QUARTER", "STRASSE", "CAFÉ", "cafe\u0301", "v2"]
    queries += ["case", "snake_case", "api", "wide", "ПОК", LONG_WORD, LONG_WORD[:24]]
    queries += [
        "市",
        "销",
        "营销",
        "场营",
        "大学生",
        "学生的市场营销",
        "营销api",
        "𠮷",
        "市场 budget",
    ]
    assert [query for query in queries if found(api, query) != [wanted]] == []


def test_every_term_must_match(api):
    api.new_conversation(TEXT)
    queries = ["udgets", "budgetsx", "budgets absent", "场市", "市场营业", "猫"]
    assert [query for query in queries if found(api, query)] == []


def test_a_query_is_never_read_as_syntax(api):
    wanted = api.new_conversation("cats and dogs")
    same = ['"cats', "cats*", "-cats", "cats:*", "(cats", "cats & !dogs", "^cats", "{cats}", "AND"]
    nothing = ["cats OR birds", "cats NOT birds", "NEAR(cats dogs)", "said:cats", "%", "_", "'\\"]
    assert [query for query in same if found(api, query) != [wanted]] == []
    assert [query for query in nothing if found(api, query)] == []


def test_search_sees_the_title_and_both_sides_of_what_was_just_said(api, model):
    model.rules({"says": ["Walrus", "Heron"]})
    run = api.ask("Otter", conversation_id=api.new_conversation("Zoo"))
    assert found(api, "zoo otter walrus") == [run.conversation_id]
    run.then("Badger")
    assert found(api, "zoo otter walrus badger heron") == [run.conversation_id]


def test_search_finds_only_ones_own(api, other):
    mine, theirs = api.new_conversation("Secret"), other.new_conversation("Secret")
    assert (found(api, "secret"), found(other, "secret")) == ([mine], [theirs])


def test_results_are_paged_in_the_order_of_the_list(api):
    ids = [api.new_conversation(f"Note {number}") for number in range(5)]
    assert found(api, "note") == ids[::-1]
    api.ask("More", conversation_id=ids[1])
    api.patch(f"/api/conversations/{ids[0]}", json={"title": "Note, renamed"})
    assert found(api, "note", limit=2) == found(api, " ") == [ids[n] for n in (1, 4, 3, 2, 0)]


def test_search_forgets_an_old_title_and_cleared_messages(api):
    run = api.ask(script(say="Walrus"), conversation_id=api.new_conversation("Zoo"))
    assert found(api, "zoo walrus")
    api.patch(run.conversation_url, json={"title": "Park"})
    assert (found(api, "zoo"), found(api, "park walrus")) == ([], [run.conversation_id])
    api.post(f"{run.conversation_url}/clear")
    assert (found(api, "walrus"), found(api, "park")) == ([], [run.conversation_id])


@pytest.fixture
def owner(transactional_db, django_user_model):
    # Django empties only the tables of its models between tests.
    sql.execute("DELETE FROM search_change", [])
    sql.execute("DELETE FROM search_entry", [])
    yield django_user_model.objects.create(username="ada")
    store.submit(lambda: connection.close()).result()


def execute(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall()


def test_nothing_is_left_in_the_index_of_what_is_deleted(owner):
    conversation = Conversation.objects.create(owner=owner, title="Zoo")
    Message.objects.create(conversation=conversation, content="Walrus")
    search.catch_up()
    assert execute("SELECT said FROM search_entry") == [("walrus",)]
    conversation.messages.all().delete()
    search.catch_up()
    assert execute("SELECT said FROM search_entry") == [("",)]
    Message.objects.bulk_create(Message(conversation=conversation, content="a") for _ in range(200))
    conversation.delete()
    index_batch()
    assert execute("SELECT * FROM search_entry") == execute("SELECT * FROM search_change") == []
    if connection.vendor == "sqlite":
        assert execute("SELECT rowid FROM search_terms WHERE search_terms MATCH 'w* OR z*'") == []


def test_paging_misses_no_match_however_far_back(owner):
    made = Conversation.objects.bulk_create(
        Conversation(owner=owner, title="rare" if number % 97 == 0 else "common")
        for number in range(2500)
    )
    for word, count in (("rare", 4), ("common", 700)):
        ranked = {}
        while page := search.matching(owner.pk, word, count, min(ranked, default=None)):
            ranked |= page
        assert list(ranked.values()) == [each.pk for each in reversed(made) if each.title == word]


def test_a_huge_conversation_keeps_its_title_and_its_latest_words(owner):
    conversation = Conversation.objects.create(owner=owner, title="Zoo")
    for letter in "abcdefghijk":
        content = " ".join(f"{letter}{number}x" for number in range(5000))
        Message.objects.create(conversation=conversation, content=content)
    assert search.matching(owner.pk, "zoo b0x k4999x", 1)
    assert not any(search.matching(owner.pk, query, 1) for query in ("a0x", "4999x", "zoo 猫"))
    assert not search.matching(owner.pk + 1, "k4999x", 1)


def test_long_and_short_conversations_are_found_in_one_order(owner):
    filler = " ".join(f"word{number}" for number in range(INDEXED_CHARACTERS // 7))
    made = [Conversation.objects.create(owner=owner, title="Zoo") for _ in range(6)]
    for conversation, long in zip(made, [1, 0, 1, 1, 0, 0], strict=True):
        Message.objects.create(conversation=conversation, content=f"市场营销 {filler * long}")
    for query in ("zoo", "zo 场营"):
        ranked = {}
        while page := search.matching(owner.pk, query, 2, min(ranked, default=None)):
            ranked |= page
        assert list(ranked.values()) == [each.pk for each in reversed(made)]
    assert len(execute("SELECT id FROM search_entry WHERE said = ''")) == 3
