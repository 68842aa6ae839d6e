import asyncio

from django.apps import AppConfig
from django.conf import settings
from django.db.backends.signals import connection_created
from django.db.models.signals import post_delete
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from chat.lazy import on_first_use

SWEEP_SECONDS = 300


def after_deletion(instance: object, **signal: object) -> None:
    import_string("bitable.tables.after_deletion")(instance)


async def keep_tidy() -> None:
    doomed = set[str]()
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        from bitable import runs, sweeping

        doomed = await runs.in_thread(sweeping.sweep, doomed)


class StorageConfig(AppConfig):
    """All that a child process needs."""

    name = "bitable"
    verbose_name = _("Tables")

    def ready(self) -> None:
        from bitable import errors  # noqa: F401
        from bitable.storage.sql import add_functions

        connection_created.connect(add_functions)
        if settings.FORMULA_MODULES:
            from bitable.formula.registry import MODULES

            MODULES.extend(settings.FORMULA_MODULES)
        post_delete.connect(after_deletion, self.get_model("Table"))


class BitableConfig(StorageConfig):
    default = True

    def ready(self) -> None:
        from bitable.tools import TABLE_TOOLS, receive_spreadsheet
        from chat.planning.rollback import UNDOERS
        from chat.runs.modes import CHORES, MODES, PLAIN_MODES, RECEIVERS, Mode
        from chat.runs.starters import STARTERS
        from chat.tools.registry import TOOLS

        super().ready()
        PLAIN_MODES["recalculate"] = on_first_use("bitable.recalc.background.recalculation")
        PLAIN_MODES["convert"] = on_first_use("bitable.fields.conversion.converting")
        PLAIN_MODES["import"] = on_first_use("bitable.ingestion.importing.import_mode")
        MODES["fill"] = Mode(on_first_use("bitable.fill.filling.fill"), public=False)
        MODES["formula"] = Mode(on_first_use("bitable.assist.drafting.drafting"), public=False)
        STARTERS["fill"] = lambda *given: import_string("bitable.fill.starting.start_named")(*given)
        UNDOERS.append(on_first_use("bitable.history.phases.roll_back"))
        TOOLS.extend(TABLE_TOOLS)
        RECEIVERS.append(receive_spreadsheet)
        CHORES.append(keep_tidy)
