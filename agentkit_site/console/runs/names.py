"""A run's codes, in the words that the portal has for them."""

from django.utils.translation import gettext_lazy as _

from agentkit_site.console.runs.states import STATES

STATUSES = {
    **STATES,
    "queued": _("Queued"),
    "running": _("Running"),
    "paused": _("Paused"),
    "unverified": _("Unverified"),
    "incomplete": _("Incomplete"),
}
# A mode that is not here is shown by its code.
MODES = {
    "chat": _("Chat"),
    "react": _("Agent"),
    "plan": _("Plan"),
    "rewoo": _("Tool plan"),
    "assistant": _("Assistant"),
    "expert": _("Expert"),
    "board": _("Board"),
    "team": _("Team"),
    "task": _("Task"),
    "pipeline": _("Pipeline"),
    "ops": _("Diagnosis"),
    "title": _("Title"),
    "index": _("Indexing"),
    "fill": _("Table fill"),
    "formula": _("Formula"),
    "import": _("Table import"),
    "convert": _("Field conversion"),
    "recalculate": _("Recalculation"),
    "import_chats": _("Chat import"),
}
