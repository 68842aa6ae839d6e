"""The users of a storm. Each has a webhook, and every third a limit that is never reached."""

import json
from dataclasses import dataclass

from tests.api.caller import Caller
from tests.diagnosis.support import LOG
from tests.faults.scenarios import LOGS
from tests.tables.support import ok
from tests.webhooks.test_webhooks import Receiver

MAKE = """
import json, secrets
from django.db import transaction
from agentkit_site.accounts.models import ApiToken, User
from bitable.ingestion.models import Source
from chat.budgets.models import Limit

with transaction.atomic():
    Source.objects.get_or_create(name={logs!r}, url={url!r}, for_everyone=True)
    for number in range(201):
        user = User.objects.create(username="job-" + secrets.token_hex(6))
        if limited := number % 3 == 0:
            Limit.objects.create(who="user", user=user, period="month", tokens=10**9)
        print(json.dumps([ApiToken.issue(user), user.pk, user.username, limited]))
"""


@dataclass
class User:
    api: Caller
    id: int
    name: str
    limited: bool


class Users:
    """Must be made before the site starts, since it adds to the settings."""

    def __init__(self, site):
        self.server, self.receiver, self.unused = site.server, Receiver(), []
        self.server.env["AGENTKIT_WEB_HOSTS"] = f"127.0.0.1:{self.receiver.server_port}"
        self.server.env["AGENTKIT_EMBEDDING_MODEL"] = "embedder"
        self.site, self.log = site, self.server.folder / "shop.log"
        self.log.write_text(LOG)

    def new(self):
        if not self.unused:
            made = self.server.python(MAKE.format(logs=LOGS, url=self.log.as_uri()))
            self.unused = [json.loads(line) for line in made.splitlines()]
        token, *facts = self.unused.pop()
        user = User(Caller(self.site.server, token), *facts)
        hook = {"url": f"{self.receiver.url}/{user.name}", "events": ["run.finished"]}
        ok(user.api.post("/api/webhooks", json=hook))
        return user

    def told(self, user):
        """The run of each message that has arrived. One that came again has the same id."""
        bodies = {h["webhook-id"]: b for path, h, b in self.receiver.got if path == f"/{user.name}"}
        return [json.loads(body)["data"]["run_id"] for body in bodies.values()]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.receiver.__exit__(*error)
