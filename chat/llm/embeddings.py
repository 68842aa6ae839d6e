"""The vectors of texts, metered by a gateway like any other call to a model."""

import asyncio
import math
from array import array
from collections.abc import Sequence

import httpx2
from pydantic import FiniteFloat, JsonValue, ValidationError
from pydantic_core import to_json

from chat.llm.chunks import ReportedUsage
from chat.llm.clients import as_model_errors, client_for
from chat.llm.errors import ModelError, reported
from chat.llm.gateway import BROKEN_OFF, Gateway, back_off, log_failure
from chat.llm.messages import estimate_tokens
from chat.llm.model import Model
from chat.llm.usage import BudgetSpent, Reservation
from chat.protocol import Shape


class Embedding(Shape):
    # Gemini leaves out an index of 0.
    index: int = 0
    embedding: list[FiniteFloat]


class Embeddings(Shape):
    data: list[Embedding] = []
    usage: ReportedUsage | None = None
    error: JsonValue = None


async def vectors_of(
    gateway: Gateway, path: str, model: Model, texts: Sequence[str]
) -> list["array[float]"]:
    """A vector of length 1 for each text. At a cap, the error's code is `budget`."""
    vectors: list[array[float]] = []
    failures = 0
    while batch := texts[len(vectors) : len(vectors) + model.preset.embedding_batch]:
        try:
            vectors += await embed_batch(gateway, path, model, batch)
            failures = 0
        except BudgetSpent:
            raise ModelError("budget") from None
        except ModelError as error:
            log_failure(model, error)
            if not error.retryable or (failures := failures + 1) >= model.preset.attempts:
                raise
            await back_off(error, failures)
    return vectors


async def embed_batch(
    gateway: Gateway, path: str, model: Model, texts: Sequence[str]
) -> list["array[float]"]:
    prompt = sum(estimate_tokens(text.encode()) for text in texts)
    async with gateway.metered(path, Reservation(model, prompt, 0)) as attempt:
        status = "interrupted"
        try:
            (vectors, usage), status = await fetch_vectors(model, texts), "ok"
            if usage and (used := usage.prompt_tokens or usage.total_tokens):
                attempt.take(usage.model_copy(update={"prompt_tokens": used}))
            return vectors
        except ModelError as error:
            status = error.code
            if status not in BROKEN_OFF:
                attempt.prompt_tokens, attempt.estimated = 0, False
            raise
        finally:
            attempt.status = status


async def fetch_vectors(
    model: Model, texts: Sequence[str]
) -> tuple[list["array[float]"], ReportedUsage | None]:
    body = to_json({"model": model.id, "input": texts, "encoding_format": "float"})
    with as_model_errors():
        async with asyncio.timeout(model.stall_seconds * (10 if model.preset.slow else 2)):
            response = await client_for(model).post(
                "/embeddings", content=body, cast_to=httpx2.Response
            )
    if stream := response.extensions.get("stream"):
        stream.close()
    try:
        answer = Embeddings.model_validate_json(response.content)
    except ValidationError as error:
        raise ModelError("provider_refused", "the vectors are not in OpenAI's form") from error
    if answer.error:
        raise reported(answer.error)
    vectors = [each.embedding for each in sorted(answer.data, key=lambda each: each.index)]
    if len(vectors) != len(texts) or len(set(map(len, vectors))) > 1 or not all(map(any, vectors)):
        raise ModelError("provider_refused", "the vectors do not fit the texts")
    return [unit(vector) for vector in vectors], answer.usage


def unit(vector: list[float]) -> "array[float]":
    length = math.hypot(*vector)
    return array("f", [each / length for each in vector])
