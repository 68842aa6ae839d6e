import asyncio

from chat.errors import Refusal
from chat.memory import keeping
from chat.memory.schemas import Fact
from chat.relevance import best_first, scores
from chat.runs import store
from chat.tools.tool import ToolError, Use

SHOWN = 10


async def remember(use: Use, fact: Fact) -> str:
    """Keep one lasting fact or preference of the user's for later conversations."""
    try:
        await store.insist(keeping.add, use.principal.user_id, fact)
    except Refusal as refusal:
        raise ToolError(refusal.message) from None
    return "Remembered."


async def recall(use: Use, query: str) -> str:
    """Search what you remember of the user, by keywords in the user's language."""
    mine = keeping.memories_of(use.principal.user_id).values_list("text", flat=True)
    if not (texts := await store.insist(lambda: list(mine.all()))):
        return "You remember nothing of this user."
    found = [texts[at] for at in best_first(await asyncio.to_thread(scores, texts, query))]
    heading = "You remember:" if found else "Nothing matches those words. The newest memories are:"
    return "\n- ".join([heading, *(found or texts)[:SHOWN]])


async def forget(use: Use, fact: Fact) -> str:
    """Delete a memory of the user that is wrong or unwanted. Give its exact text."""
    same = keeping.memories_of(use.principal.user_id).filter(text=fact)
    if not (await store.insist(same.delete))[0]:
        raise ToolError("No memory has exactly that text. Call recall to find it.")
    return "Forgotten."
