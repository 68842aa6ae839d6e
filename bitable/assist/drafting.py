"""Drafts a formula from a sentence. Nothing is changed: the user puts it in a field."""

import re
from dataclasses import replace

from django.utils.translation import gettext as _

from bitable.access import Sheet, open_table
from bitable.fields import formulas
from bitable.fill.asking import whole
from bitable.prompts import table_prompt
from bitable.runs import in_thread
from bitable.tools.describing import description
from chat.engine.asking import Unusable, ask
from chat.engine.quoting import tagged
from chat.errors import Refusal
from chat.runs.ending import Ending
from chat.runs.modes import Job

TRIES, REPLY_TOKENS, TABLE_TOKENS = 3, 300, 6000
CODE = re.compile(r"```(?:[a-z]*\n)?(.+?)```|`(.+?)`|^(=[^\n]+)", re.DOTALL | re.MULTILINE)


async def drafting(job: Job) -> Ending:
    options = job.run.options
    sheet = await in_thread(open_table, job.run.owner_id, options["table_id"])
    agent = replace(job.agent.terse(REPLY_TOKENS), role=table_prompt("formula_writer"), tools=())
    room = min(TABLE_TOKENS, agent.model.prompt_room // 2)
    table, how = (
        tagged("table", await in_thread(description, sheet), room),
        table_prompt("formula_alone"),
    )
    question = table_prompt("formula", table=table, sentence=options["sentence"], how=how)
    try:
        text = await ask(
            agent, job.scope, question, how, lambda r: in_thread(read, sheet, whole(r)), TRIES
        )
    except Unusable as fault:
        raise Refusal("no_formula", _("The model gave no valid formula. %s") % fault) from None
    return Ending("success", text, {"formula": text})


def read(sheet: Sheet, reply: str) -> str:
    """The whole reply, or else the first piece of code or line in it, that is a formula."""
    faults = []
    for text in [reply, *map("".join, CODE.findall(reply)[:5])]:
        try:
            return formulas.parse(sheet, text.strip()).text.removeprefix("=").strip()
        except Refusal as refusal:
            faults.append(refusal.message)
    raise ValueError(faults[:2][-1])
