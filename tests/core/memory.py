"""A journal in memory, for running the engine with no database."""

from chat.durable import Decision


class Crash(BaseException):
    pass


class MemoryJournal:
    """`crash_at=N` dies just after the Nth commit, as a killed process would."""

    def __init__(self):
        self.steps, self.events, self.decisions, self.notes = {}, [], {}, []
        self.pausing, self.crash_at, self.commits = False, None, 0

    def recall(self, path):
        return self.steps.get(path)

    async def record(self, path, result, events, seconds):
        self.commit(path, result, events)

    def jot(self, path, result, event, seconds):
        self.commit(path, result, [(path, event)] if event else [])

    def commit(self, path, result, events):
        if self.crash_at is not None and self.commits >= self.crash_at:
            raise Crash
        assert path not in self.steps, f"{path} was recorded twice"
        self.steps[path] = result
        self.events += events
        self.commits += 1
        if self.commits == self.crash_at:
            raise Crash

    def emit(self, path, event):
        self.events.append((path, event))

    async def decision(self, approval_id):
        return self.decisions.get(approval_id)

    async def unheard(self):
        notes, self.notes = self.notes, []
        return notes

    def of_type(self, kind):
        return [event for _, event in self.events if event.type == kind]

    def decide(self, approved, note=""):
        """Answers every request that is open."""
        for request in self.of_type("approval_requested"):
            self.decisions.setdefault(request.approval_id, Decision(approved, note))
