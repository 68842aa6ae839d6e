"""What an expert and a panel are, however they arrive, and how large they may be."""

from typing import Annotated

from django.utils.translation import gettext as _
from pydantic import AfterValidator, Field, StringConstraints

from chat.api.schemas import NOT_BOOLEAN
from chat.documents.access import CollectionIds
from chat.protocol import Shape
from chat.protocol.board import ExpertCard

MOST_SEATS = 15
MOST_ROUNDS = 10
USUAL_COLOR = "#475569"
# Modes and roles share `@name`, `options.models` and step paths with the experts.
RESERVED = frozenset(
    {"board", "team", "task", "plan", "rewoo", "moderator", "single", "lead", "reviewer", "judge"}
)


def not_reserved(slug: str) -> str:
    if slug in RESERVED:
        raise ValueError(_("This slug is reserved."))
    return slug


def storable(text: str) -> str:
    if "\0" in text:
        raise ValueError(_("Text cannot hold a NUL character."))
    return text


def one_line(text: str) -> str:
    return " ".join(text.split())


def distinct(slugs: list[str]) -> list[str]:
    return list(dict.fromkeys(slugs))


Text = Annotated[str, StringConstraints(strip_whitespace=True)]
Storable, OneLine = AfterValidator(storable), AfterValidator(one_line)
Slug = Annotated[str, Field(pattern="^[a-z][a-z0-9-]{0,39}$"), AfterValidator(not_reserved)]
Name = Annotated[Text, Field(min_length=1, max_length=60), Storable, OneLine]
Description = Annotated[Text, Field(max_length=200), Storable, OneLine]
Persona = Annotated[Text, Field(min_length=1, max_length=4000), Storable]
Avatar = Annotated[Text, Field(max_length=8), Storable]
Color = Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")]
ModelId = Annotated[Text, Field(max_length=200), Storable]
Seats = Annotated[list[str], Field(min_length=1, max_length=MOST_SEATS), AfterValidator(distinct)]
Rounds = Annotated[int, Field(ge=1, le=MOST_ROUNDS), NOT_BOOLEAN]


def initials(name: str) -> str:
    """Two letters tell the Skeptic from the Strategist. One Chinese character is as wide."""
    first, *others = name.split()
    pair = first[0].upper() + (others[0][0].upper() if others else first[1:2])
    return pair if pair.isascii() and pair.isalpha() else pair[0]


class Expert(Shape):
    """With no `model` the run's is used, and with no `avatar` the name's initials."""

    slug: Slug
    name: Name
    description: Description = ""
    color: Color = USUAL_COLOR
    avatar: Avatar = ""
    model: ModelId = ""
    persona: Persona
    # Of the documents that it draws on. They count only in their owner's runs.
    collections: CollectionIds = []

    @property
    def card(self) -> ExpertCard:
        fields = self.model_dump(include={"slug", "name", "color", "description"})
        return ExpertCard(**fields, avatar=self.avatar or initials(self.name))


class Panel(Shape):
    name: Name
    experts: Seats
    rounds: Rounds = 2
