"""Which web tools there are, when each needs approval, and which a run is given."""

import re
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

from chat.durable import Scope
from chat.engine.agent import Agent
from chat.lazy import on_first_use
from chat.models import Run
from chat.tools.exposure import Exposure, always
from chat.tools.tool import Tool

# Every result of the browser holds this, so its other tools are described once it is open.
BROWSER_CUE = "Use browser_click"


strange_address = on_first_use("chat.web.mentions.carries_address")


async def strange_text(arguments: dict[str, object], exposure: Exposure) -> bool:
    """A page's script can read what is typed. Parts of words could spell out anything."""
    whole = re.compile(rf"(?<!\w){re.escape(str(arguments['text']))}(?!\w)", re.ASCII)
    return not any(map(whole.search, exposure.trusted))


reader = partial(Tool, effect="read", core=True, reads=("untrusted",), wary=strange_address)
searcher = partial(reader, vouches=True, wary=on_first_use("chat.web.queries.gives_away"))
WEB_SEARCH = searcher("chat.web.tools.web_search")
BAIDU_SEARCH = searcher("chat.web.tools.baidu_search")
WEB_CRAWL = reader("chat.web.tools.web_crawl", seconds=180)

# They ask for themselves before a form is sent, and keep their own record of what was done.
browsing = partial(
    Tool, effect="write", confined=True, journaled=True, cue=BROWSER_CUE, reads=("untrusted",)
)
BROWSER = [
    browsing("chat.web.browser.tools.browser_open", cue="", wary=strange_address),
    browsing("chat.web.browser.tools.browser_read"),
    browsing("chat.web.browser.tools.browser_click", wary=always),
    browsing("chat.web.browser.tools.browser_type", wary=strange_text),
    browsing("chat.web.browser.tools.browser_screenshot"),
]
HAS_BROWSER = find_spec("playwright") is not None
WEB_TOOLS = [WEB_SEARCH, BAIDU_SEARCH, WEB_CRAWL, *(BROWSER if HAS_BROWSER else [])]


async def equip(run: Run, scope: Scope, agent: Agent) -> Agent:
    """Takes away what the settings rule out."""
    from chat.web.config import current

    config = await current.get()
    off: list[Tool] = []
    if config.service == "off":
        off += [WEB_SEARCH, BAIDU_SEARCH]
    if config.baidu_key == "" or config.service == "baidu":
        off += [BAIDU_SEARCH]
    if config.web_reach == "listed" and not config.web_hosts:
        off += [WEB_CRAWL, *BROWSER]
    names = {tool.name for tool in off}
    return replace(agent, tools=tuple(tool for tool in agent.tools if tool.name not in names))
