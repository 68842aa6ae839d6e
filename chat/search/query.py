"""Reads the index newest first, and no further than one page needs."""

from django.db import connection

from chat.search.index import catch_up, owner_word
from chat.words import terms_of

NEWEST = 2**63 - 1
# A PostgreSQL entry is also indexed under its block of 2**bits ranks, for each of these.
BLOCK_BITS = (10, 13, 16)

IN_SQLITE = """
SELECT id, conversation_id FROM search_entry WHERE id IN (
    SELECT rowid FROM search_terms WHERE search_terms MATCH %s AND rowid < %s
    ORDER BY rowid DESC LIMIT %s
) ORDER BY id DESC
"""
# `+ 0` keeps the planner from walking the primary key, which is hopeless for a rare word.
IN_POSTGRESQL = """
SELECT id, conversation_id FROM search_entry
WHERE search_terms_of(id, heading, said) COLLATE "C" @> %(terms)s::text[] AND id + 0 <= %(top)s
AND (%(blocks)s::text[] IS NULL
     OR search_terms_of(id, heading, said) COLLATE "C" && %(blocks)s::text[])
ORDER BY id + 0 DESC LIMIT %(count)s
"""
IN_LONG_ENTRIES = """
SELECT id, conversation_id FROM search_entry
WHERE owner_id = %s AND long_said IS NOT NULL AND id > %s AND id < %s {terms}
ORDER BY id DESC LIMIT %s
"""


def matching(owner_id: int, query: str, count: int, before: int | None = None) -> dict[int, str]:
    """The ids, by rank, of the newest conversations that hold every term of the query."""
    if not (terms := terms_of(query)):
        return {}
    catch_up()
    find = in_postgresql if connection.vendor == "postgresql" else in_sqlite
    before = NEWEST if before is None else before
    found = find([*terms, owner_word(owner_id)], count, before)
    after = min(found) if len(found) == count else 0
    found |= in_long_entries(owner_id, terms, count, after, before)
    return dict(sorted(found.items(), reverse=True)[:count])


def in_long_entries(
    owner_id: int, terms: set[str], count: int, after: int, before: int
) -> dict[int, str]:
    holds = "strpos" if connection.vendor == "postgresql" else "instr"
    each = f"AND {holds}(' ' || heading || ' ' || long_said, ' ' || %s) > 0 "
    with connection.cursor() as cursor:
        statement = IN_LONG_ENTRIES.format(terms=each * len(terms))
        cursor.execute(statement, [owner_id, after, before, *terms, count])
        return dict(cursor.fetchall())


def in_sqlite(terms: list[str], count: int, before: int) -> dict[int, str]:
    with connection.cursor() as cursor:
        # A term holds no punctuation, so it cannot leave its quotes.
        cursor.execute(IN_SQLITE, [" ".join(f'"{term}"*' for term in terms), before, count])
        return dict(cursor.fetchall())


def in_postgresql(terms: list[str], count: int, before: int) -> dict[int, str]:
    """GIN gives all its matches, in no order. So it is asked about ever more of the newest."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT COALESCE(MAX(id), 0) FROM search_entry WHERE id < %s", [before])
        (top,) = cursor.fetchone()
        windows = [[f"{bits} {(top >> bits) - back}" for back in (0, 1)] for bits in BLOCK_BITS]
        for blocks in [*windows, None]:
            cursor.execute(
                IN_POSTGRESQL, {"terms": terms, "top": top, "blocks": blocks, "count": count}
            )
            if len(found := dict(cursor.fetchall())) == count:
                break
    return found
