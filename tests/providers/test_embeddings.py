from dataclasses import replace
from decimal import Decimal

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from chat import catalog
from chat.llm.embeddings import vectors_of
from chat.llm.errors import ModelError
from chat.llm.gateway import Gateway
from chat.llm.model import Prices
from chat.llm.presets import PRESETS
from chat.llm.usage import Budget
from chat.models import ChatModel, Provider


def cosine(one, other):
    return sum(a * b for a, b in zip(one, other, strict=True))


async def test_vectors_come_in_order_through_batches_and_retries(scripted, model):
    model.rules({"match": "word12", "fail": [429, 500]})
    attempts, prices = {}, Prices(*[Decimal(2)] * 3)
    gateway = Gateway(lambda each: attempts.update({each.number: each}))
    qwen = replace(scripted, preset=PRESETS["qwen"], prices=prices)
    vectors = await vectors_of(gateway, "index", qwen, [f"word{n}" for n in range(25)])
    alone = [(await vectors_of(Gateway(), "", qwen, [f"word{n}"]))[0] for n in (0, 9, 24)]
    assert len(vectors) == 25 and alone == [vectors[0], vectors[9], vectors[24]]
    assert cosine(vectors[0], vectors[0]) == pytest.approx(1)
    assert [each.prompt_tokens for each in attempts.values()] == [20, 0, 0, 20, 10]
    assert sum(each.cost for each in attempts.values()) * 10**6 == 100


@pytest.mark.parametrize(
    ("status", "code", "requests"), [(401, "provider_auth", 1), (503, "provider_unavailable", 3)]
)
async def test_a_failure_is_raised(status, code, requests, scripted, model):
    model.rules({"fail": [status] * 9})
    with pytest.raises(ModelError, match=code):
        await vectors_of(Gateway(), "", scripted, ["text"])
    assert model.stat("embeddings") == requests


async def test_the_cap_counts_embeddings(scripted):
    gateway = Gateway(budget=(budget := Budget(20)))
    await vectors_of(gateway, "", scripted, ["a text"])
    assert (budget.free, budget.held) == (18, 0)
    with pytest.raises(ModelError, match="budget"):
        await vectors_of(gateway, "", scripted, ["a text " * 20])


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ('{"data": [{"embedding": [1]}]}', "application/json"),
        ('{"data": [{"embedding": [1]}, {"embedding": [1, 2]}]}', "application/json"),
        ('{"data": [{"embedding": [1]}, {"embedding": [0]}]}', "application/json"),
        ('{"data": [{"embedding": [1]}, {"embedding": [NaN]}]}', "application/json"),
        ("<p>Sign in</p>", "text/html"),
    ],
)
async def test_vectors_that_do_not_fit_are_refused(body, kind, scripted):
    async def answer(request):
        return web.Response(text=body, content_type=kind)

    (app := web.Application()).router.add_post("/embeddings", answer)
    async with TestServer(app, host="127.0.0.1") as server:
        odd = replace(scripted, base_url=str(server.make_url("/")))
        with pytest.raises(ModelError, match="provider_refused"):
            await vectors_of(Gateway(), "", odd, ["one", "two"])


def test_documents_go_only_where_chats_go_unless_an_admin_says_so(db, settings):
    def found():
        return (model := catalog.embedding_model()) and (model.id, model.base_url)

    def add(name, preset):
        provider = Provider.objects.create(name=name, preset=preset, base_url=f"http://{name}")
        return ChatModel.objects.create(name=name, provider=provider)

    settings.OPENAI_BASE_URL = settings.OPENAI_API_KEY = settings.EMBEDDING_MODEL = ""
    assert found() is None
    add("local", "ollama")
    hosted = add("hosted", "openai")
    assert found() is None
    hosted.make_default()
    assert found() == ("text-embedding-3-small", "http://hosted")
    Provider.objects.filter(name="hosted").update(embeds=False)
    assert found() is None
    settings.OPENAI_BASE_URL, settings.EMBEDDING_MODEL = "http://own", "bge"
    assert found() == ("bge", "http://own")
    Provider.objects.filter(name="local").update(embedding_model="nomic")
    assert found() == ("nomic", "http://local")
    settings.EMBEDDING_MODEL = "off"
    assert found() is None
