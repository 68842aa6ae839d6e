"""Checks of what every installation needs."""

import asyncio
import shutil
import tempfile
from collections.abc import Iterator

from django.conf import settings
from django.db import DatabaseError, connection

from agentkit_site.backups import upgrading
from agentkit_site.backups.problems import Refused
from chat import catalog
from chat.checkups import Finding
from chat.errors import Refusal, explain
from chat.llm.clients import close_clients
from chat.llm.errors import ModelError
from chat.llm.model import Model
from chat.llm.presets import PRESETS
from chat.llm.probe import try_model

LOW_DISK = 2**30


def data_folder() -> Iterator[Finding]:
    subject, folder = "Data folder", settings.DATA_DIR
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"test")
    except OSError as error:
        fix = "Give it to the user that AgentKit runs as, or set AGENTKIT_DATA_DIR."
        yield Finding(subject, "problem", f"{folder} cannot be written: {error.strerror}.", fix)
        return
    free = shutil.disk_usage(folder).free
    text = f"{folder}, with {free / 1e9:.1f} GB free."
    if free < LOW_DISK:
        yield Finding(subject, "warning", text, "Make room on that disk.")
    else:
        yield Finding(subject, "ok", text)


def database() -> Iterator[Finding]:
    subject, name = "Database", connection.display_name
    try:
        pending = upgrading.pending()
    except Refused as error:
        text, _, fix = str(error).partition(". ")
        yield Finding(subject, "problem", f"{text}.", fix)
        return
    except DatabaseError as error:
        said = str(error).strip().partition("\n")[0]
        fix = (
            "Start the database, or correct DATABASE_URL."
            if connection.vendor == "postgresql"
            else f"Check who may write {connection.settings_dict['NAME']}, or restore a backup."
        )
        yield Finding(subject, "problem", f"{name} cannot be used: {said}", fix)
        return
    if pending:
        fix = "Run `agentkit migrate`, or `agentkit serve`, which does so first."
        yield Finding(subject, "problem", f"{name} lacks {pending} migrations.", fix)
    else:
        yield Finding(subject, "ok", f"{name}, up to date.")


async def ask_once(model: Model) -> None:
    try:
        await try_model(model)
    finally:
        await close_clients()


def provider() -> Iterator[Finding]:
    subject = "Provider"
    fix = "Open /setup, or set OPENAI_BASE_URL, OPENAI_API_KEY and AGENTKIT_MODEL."
    try:
        model = catalog.resolve()
    except Refusal as refusal:
        yield Finding(subject, "problem", explain(refusal.code), fix)
        return
    try:
        asyncio.run(ask_once(model))
    except ModelError as error:
        if model.preset is PRESETS["local"]:
            fix = "The built-in model runs only while `agentkit serve` does. See /setup."
        yield Finding(subject, "problem", f"{model.id}: {explain(error.code)}", fix)
    else:
        yield Finding(subject, "ok", f"{model.id} answers.")
