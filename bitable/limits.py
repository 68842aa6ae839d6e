"""The limits that docs/tables.md states."""

from datetime import timedelta

MAX_RECORDS = 2_000_000
MAX_FIELDS = 500
# Each is a join, of which SQLite allows 64.
MAX_COMPUTED_FIELDS = 60
# Every slot is two columns, and PostgreSQL counts even dropped ones towards its 1,600.
MAX_WIDTH = 790
MAX_VIEWS = 100
MAX_TEXT = 32_767
MAX_DIGITS = 60
MAX_LINKS = 200
MAX_CHOICES = 1000
# A paste is one request, so that it is all or nothing. Its transaction must still be short.
MAX_OPERATIONS, MAX_CELLS, MAX_BODY = 20_000, 200_000, 16 * 2**20
MAX_GROUPS = 10_000
UNDO_PERIOD = timedelta(days=7)

# What a request may compute while it holds the write lock. More is left to a run.
INLINE_RECORDS = 2000
INLINE_SECONDS = 0.2
# What it may look through without the lock. That is quicker than starting a child process.
INLINE_READS = 10_000
FILTER_SECONDS = 30
