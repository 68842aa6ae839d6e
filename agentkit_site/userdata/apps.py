from django.apps import AppConfig
from django.conf import settings
from django.db.models import Model
from django.db.models.signals import post_delete, pre_delete
from django.utils.translation import gettext_lazy as _

from chat.lazy import on_first_use

# Whatever else holds a user's words is deleted with one of these.
ERASED = (
    *("accounts.User", "chat.Conversation", "chat.Run", "chat.Upload", "bitable.Table"),
    *("documents.Collection", "documents.Document", "memory.Memory", "assistants.Assistant"),
    *("experts.OwnExpert", "experts.SavedPanel", "pipelines.Pipeline"),
)


def note_erasure(instance: Model, origin: object, **signal: object) -> None:
    """Django announces all that goes with `origin` before it deletes any, so one INSERT does."""
    vars(origin).setdefault("erased", []).append((instance._meta.label_lower, instance.pk))


def save_erasures(origin: object, **signal: object) -> None:
    from agentkit_site.userdata.models import Erasure

    if erased := vars(origin).pop("erased", None):
        Erasure.objects.bulk_create(Erasure(kind=kind, key=key) for kind, key in erased)


def stop_runs(instance: Model, **signal: object) -> None:
    from chat.models import Run
    from chat.runs.controls import cancel_all

    cancel_all(Run.objects.filter(owner_id=instance.pk))


class UserDataConfig(AppConfig):
    name = "agentkit_site.userdata"
    verbose_name = _("Users' data")

    def ready(self) -> None:
        from agentkit_site.userdata.chore import keep_pruning, keep_up
        from chat.runs.modes import CHORES, PLAIN_MODES

        PLAIN_MODES["import_chats"] = on_first_use(f"{self.name}.importing.mode.import_chats")
        CHORES.extend([keep_up, keep_pruning])
        pre_delete.connect(stop_runs, settings.AUTH_USER_MODEL)
        for label in ERASED:
            pre_delete.connect(note_erasure, label)
            post_delete.connect(save_erasures, label)
