"""What users do. A journey is timed request by request, and can be repeated."""

from benchmarks.features.journeys import agents, chats, clients, knowledge, pages, tables

# Each feature's journey, and then what must have been made before it.
JOURNEYS = {
    "portal": [pages.portal],
    "conversations": [chats.conversations],
    "chat": [chats.chat, knowledge.seed_memories],
    "tools": [chats.tools],
    "files": [chats.files],
    "socket": [clients.socket, tables.seed],
    "board": [agents.board, agents.seed_meetings],
    "roster": [agents.roster, agents.seed_roster],
    "teams": [agents.teams, agents.seed_teams],
    "tasks": [agents.tasks, agents.seed_tasks],
    "pipelines": [agents.pipelines, agents.seed_pipelines],
    "tables": [tables.reading, tables.seed],
    "editing": [tables.editing, tables.seed],
    "importing": [tables.importing],
    "filling": [tables.filling, tables.seed],
    "documents": [knowledge.documents, knowledge.seed_documents],
    "assistants": [knowledge.assistants, knowledge.seed_assistants, knowledge.seed_memories],
    "webhooks": [clients.webhooks],
    "v1": [clients.compatible],
    "data": [chats.own_data],
    "console": [pages.console],
    "commands": [clients.commands, agents.seed_tasks],
}
