"""The models on offer: those set up in the browser, and one from the environment."""

from dataclasses import replace
from functools import lru_cache

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.db import connection

from chat.api.schemas import ModelChoice
from chat.errors import Refusal
from chat.llm.model import Model, Prices
from chat.llm.presets import PRESETS
from chat.models import ChatModel, Provider

CHOSEN_ROWS = """
SELECT m.id, m.*, p.*, spare.*, spare_provider.* FROM chat_chatmodel m
JOIN chat_provider p ON p.id = m.provider_id
LEFT JOIN chat_chatmodel spare ON spare.id = m.fallback_id
LEFT JOIN chat_provider spare_provider ON spare_provider.id = spare.provider_id
WHERE %s = '' OR m.name = %s ORDER BY m.is_default DESC, m.id LIMIT 1
"""


def choices() -> list[ModelChoice]:
    rows = list(ChatModel.objects.select_related("provider"))
    offered = {row.name: str(row.provider) for row in rows}
    if environment := from_environment(settings.DEFAULT_MODEL):
        offered.setdefault(environment.id, str(Provider(name=environment.preset.label)))
    stored_default = rows and (rows[0].is_default or not environment)
    default = rows[0].name if stored_default else settings.DEFAULT_MODEL
    return [
        ModelChoice(id=name, provider=provider, default=name == default)
        for name, provider in offered.items()
    ]


def resolve(name: str | None = None, *, any_id: bool = False) -> Model:
    """The default model for no name. `any_id` allows every id of the environment's provider."""
    stored, is_default = stored_model(name or "")
    named = name if name and any_id else settings.DEFAULT_MODEL
    environment = from_environment(named) if name in (None, "", named) else None
    if stored and (name or is_default or not environment):
        return stored
    if environment:
        return environment
    raise Refusal("unknown_model" if name and choices() else "no_provider")


def stored_model(name: str) -> tuple[Model | None, bool]:
    """Every run asks, so the rows are read cheaply and a `Model` is made only if they changed."""
    with connection.cursor() as cursor:
        cursor.execute(CHOSEN_ROWS, [name, name])
        rows = cursor.fetchone()
    return build(rows) if rows else (None, False)


@lru_cache(maxsize=64)
def build(rows: tuple[int, ...]) -> tuple[Model | None, bool]:
    row = ChatModel.objects.filter(pk=rows[0]).select_related("provider").first()
    return (from_row(row), row.is_default) if row else (None, False)


def from_row(row: ChatModel, with_fallback: bool = True) -> Model:
    model, prices = at_provider(row.provider, row.name), None
    if row.input_price is not None and row.output_price is not None:
        cached = row.input_price if row.cached_price is None else row.cached_price
        prices = Prices(row.input_price, row.output_price, cached)
    return replace(
        model,
        context_size=row.context_size or model.context_size,
        max_output=row.max_output,
        native_tools=row.native_tools,
        vision=row.vision,
        prices=prices,
        fallback=from_row(row.fallback, False) if with_fallback and row.fallback else None,
    )


def at_provider(provider: Provider, name: str) -> Model:
    preset = PRESETS[provider.preset]
    try:
        api_key = provider.api_key
    except InvalidToken:
        raise Refusal("key_unreadable") from None
    return Model(
        id=name,
        base_url=provider.base_url,
        api_key=api_key,
        preset=preset,
        context_size=preset.context_size,
        stall_seconds=settings.STALL_SECONDS,
    )


def embedding_model() -> Model | None:
    """Unless an admin has named one, documents go only where chats go by default."""
    if settings.EMBEDDING_MODEL == "off":
        return None
    chosen = Provider.objects.filter(embeds=True).exclude(embedding_model="").order_by("id").first()
    if not chosen:
        if named := from_environment(settings.EMBEDDING_MODEL):
            return named
        first = ChatModel.objects.select_related("provider").first()
        environment = from_environment(settings.DEFAULT_MODEL)
        if not first or (environment and not first.is_default):
            return environment and from_environment(environment.preset.embedding_model)
        chosen = first.provider
    name = chosen.embedding_model or PRESETS[chosen.preset].embedding_model
    if not (chosen.embeds and name):
        return None
    price = chosen.embedding_price
    prices = None if price is None else Prices(price, price, price)
    return replace(at_provider(chosen, name), prices=prices)


def from_environment(name: str) -> Model | None:
    if not (name and (settings.OPENAI_BASE_URL or settings.OPENAI_API_KEY)):
        return None
    url = settings.OPENAI_BASE_URL or PRESETS["openai"].base_url
    known = (each for each in PRESETS.values() if each.base_url.rstrip("/") == url.rstrip("/"))
    preset = next(known, PRESETS["compatible"])
    return Model(
        id=name,
        base_url=url,
        api_key=settings.OPENAI_API_KEY,
        preset=preset,
        context_size=settings.CONTEXT_SIZE or preset.context_size,
        stall_seconds=settings.STALL_SECONDS,
    )
