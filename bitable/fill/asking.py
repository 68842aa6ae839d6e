from django.utils.translation import gettext as _

from chat.errors import explain
from chat.protocol import FinalAnswer


def whole(answer: FinalAnswer) -> str:
    """A reply that was cut short may end in half a value, or half a formula."""
    if answer.outcome == "timeout":
        raise ValueError(_("The agent ran out of steps before it had an answer."))
    if answer.outcome != "success":
        raise ValueError(explain(answer.outcome))
    return answer.text
