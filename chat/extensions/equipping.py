"""Gives an agent the tools of plugins, and of the MCP servers that its user may use."""

from dataclasses import replace

from chat.durable import Scope
from chat.engine.agent import Agent
from chat.extensions.loading import plugins
from chat.extensions.servers.supervisor import supervisor
from chat.models import Run


async def keep_up() -> None:
    plugins.start()
    await supervisor.watch()


async def equip(run: Run, scope: Scope, agent: Agent) -> Agent:
    plugins.start()  # a server for one command does no chores
    more = [*await plugins.offered(), *await supervisor.tools_for(run.owner_id)]
    return replace(agent, tools=(*agent.tools, *more)) if more else agent
