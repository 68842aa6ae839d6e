from django.apps import AppConfig
from django.db.models.signals import post_delete
from django.utils.translation import gettext_lazy as _


class CompatibleConfig(AppConfig):
    name = "chat.compatible"
    verbose_name = _("OpenAI-compatible API")

    def ready(self) -> None:
        from chat.compatible.expiry import keep_forgetting
        from chat.compatible.models import Exchange
        from chat.errors import MESSAGES
        from chat.files import remove_workspace
        from chat.lazy import on_first_use
        from chat.runs.modes import BRIEFERS, CHORES

        BRIEFERS.append(on_first_use("chat.compatible.briefing.brief"))
        CHORES.append(keep_forgetting)
        post_delete.connect(remove_workspace, Exchange)
        MESSAGES["not_json"] = (502, _("JSON was asked for, and the answer is not JSON."))
        MESSAGES["not_repeated"] = (
            409,
            _("An earlier attempt at this request had already used tools, so it was not repeated."),
        )
