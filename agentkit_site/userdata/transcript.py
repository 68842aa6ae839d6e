"""The questions and answers of the chosen branch: no steps, reasoning or files."""

from collections.abc import Iterator
from typing import TypedDict

from django.utils.translation import gettext as _

from chat.branches import path_to
from chat.models import Conversation, Message
from chat.web.api import MARK, name_of, sources_of


class Said(TypedDict):
    role: str
    text: str


def with_sources(message: Message, names_files: bool = False) -> str:
    """An answer's numbers mean nothing without the pages that they cite."""
    if message.role == "user" or not MARK.search(message.content) or not message.run:
        return message.content
    links = [
        f"- \\[{each.number}\\] {name_of(each)}"
        for each in sources_of(message.run)
        if each.cited and (names_files if each.page else each.url.startswith("http"))
    ]
    return "\n".join([message.content, "", *links]).rstrip()


def said_in(conversation: Conversation) -> list[Said]:
    return [Said(role=each.role, text=with_sources(each)) for each in path_to(conversation.head)]


def markdown_blocks(conversation: Conversation) -> Iterator[str]:
    yield f"# {' '.join(conversation.title.split()) or _('New chat')}"
    for message in path_to(conversation.head):
        yield f"## {_('You') if message.role == 'user' else _('Assistant')}"
        if names := ", ".join(file["name"] for file in message.attachments):
            yield _("Attached: %s") % names
        if message.content:
            yield with_sources(message, names_files=True)
