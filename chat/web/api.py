"""The sources that a run's answer could cite, for callers that draw answers themselves."""

import re
from collections.abc import Iterable

from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from markdown_it import MarkdownIt
from rest_framework.request import Request

from chat.api.conversations import PAGING
from chat.api.runs import OwnRun
from chat.api.schemas import Page
from chat.branches import path_to
from chat.models import Event, Run
from chat.protocol import Source, ToolResult

# As in static/app/web/sources.js.
MARK = re.compile(r"[\[【]\^?(\d{1,4}(?: ?[,，、] ?\d{1,4}){0,20})[\]】]", re.ASCII)
LONGEST_ANSWER = 200_000


class RunSource(Source):
    cited: bool


def name_of(source: Source) -> str:
    if source.page:
        return _("%(name)s, page %(page)s") % {"name": source.title, "page": source.page}
    return f"<{source.url}>"


def numbers_in(text: str) -> set[int]:
    return set(map(int, re.findall(r"\d+", " ".join(MARK.findall(text)))))


def merged(known: Source, later: Source) -> Source:
    """A page that was opened outranks its excerpt, and what was quoted of a document adds up."""
    if later.excerpt or (later.page and later.quote in known.quote):
        return known
    if known.quote in later.quote:
        return later
    return later.model_copy(update={"quote": f"{known.quote}\n\n{later.quote}"})


def cited_in(answer: str, sources: Iterable[Source]) -> list[Source]:
    """By number, or by a link. A number in code, or as a link's text, cites nothing."""
    numbers, links, in_link = set[int](), set[object](), False
    for block in MarkdownIt().disable("reference").parse(answer[:LONGEST_ANSWER]):
        for token in block.children or ():
            if token.type in ("link_open", "link_close"):
                in_link = token.type == "link_open"
                links.add(token.attrGet("href"))
            elif token.type == "text" and not in_link:
                numbers |= numbers_in(token.content)
    return [source for source in sources if source.number in numbers or source.url in links]


def sources_of(run: Run) -> list[RunSource]:
    earlier = [message.run_id for message in path_to(run.follows)] if run.follows else []
    results = Event.objects.filter(
        run_id__in=[*earlier, run.pk], type=ToolResult.type, data__contains='"sources":'
    )
    found: dict[int, Source] = {}
    for data in results.order_by("run_id", "seq").values_list("data", flat=True).iterator():
        for source in ToolResult.model_validate_json(data).sources:
            if source.number:
                found[source.number] = merged(found.get(source.number, source), source)
    cited = {source.number for source in cited_in(run.answer, found.values())}
    return [RunSource(**dict(found[number]), cited=number in cited) for number in sorted(found)]


class RunSources(OwnRun):
    @extend_schema(operation_id="run_sources", responses=Page[RunSource], parameters=PAGING)
    def get(self, request: Request, run_id: str) -> HttpResponse:
        """The pages that this run, and the turns before it, found or read."""
        return self.page_of_all(sources_of(self.run))
