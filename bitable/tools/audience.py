"""Who else would see what an agent writes."""

from bitable.access import find_table
from bitable.models import Share
from bitable.runs import in_thread
from chat.errors import Refusal
from chat.tools.exposure import Exposure


def is_shared(user_id: int, key: str) -> bool:
    """Linked tables count, since a lookup shows one table's cells in another."""
    try:
        family = find_table(user_id, key, "editor").table.family
    except Refusal:
        return False  # the call itself is about to be refused
    return Share.objects.filter(table__family=family).exists()


async def reaches_others(arguments: dict[str, object], exposure: Exposure) -> bool:
    options = arguments.get("options")
    key = options.get("table_id") if isinstance(options, dict) else arguments.get("table")
    return bool(key) and await in_thread(is_shared, exposure.user_id, str(key))
