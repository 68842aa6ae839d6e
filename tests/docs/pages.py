"""The README and the manual, read as Markdown."""

import re
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt

from tests.support.processes import ROOT

PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FILE_NAME = re.compile(r"# (\S+\.\w+)\n")


@dataclass(eq=False)
class Block:
    """A fenced block. `shown` is the `output` block after it, if there is one."""

    language: str
    code: str
    place: str
    shown: "Block | None" = None

    @property
    def file(self):
        """A block whose first line is `# PATH` is a file for the reader to save."""
        found = FILE_NAME.match(self.code)
        return found and found[1]


@cache
def tokens(path):
    return MarkdownIt().enable("table").parse(path.read_text())


def inline(path, *kinds):
    return [each for token in tokens(path) for each in token.children or () if each.type in kinds]


def blocks(page):
    found = []
    for token in tokens(PAGES[page]):
        if token.type in ("fence", "code_block"):
            language, _, role = token.info.partition(" ")
            block = Block(language, token.content, f"{page}.md:{token.map[0] + 1}")
            if role == "output":
                found[-1].shown = block
            else:
                found.append(block)
    return found


def example(page, language):
    """The page's first block in that language."""
    return next(block.code for block in blocks(page) if block.language == language)


def anchors(path):
    """As GitHub makes them from headings."""
    pairs = zip(tokens(path), tokens(path)[1:], strict=False)
    titles = (
        "".join(each.content for each in title.children)
        for opening, title in pairs
        if opening.type == "heading_open"
    )
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
