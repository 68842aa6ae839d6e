"""A live connection to one server."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import httpx2
import mcp_types
from mcp import Client
from mcp.shared.exceptions import (
    ConnectionClosedError,
    MCPError,
    RequestTimeoutError,
    SessionNotFoundError,
)
from pydantic import JsonValue, ValidationError

from chat.extensions.servers.config import Config, Misconfigured
from chat.extensions.servers.listing import Interrupted, Listed, Listing
from chat.extensions.servers.results import output_of
from chat.extensions.servers.transports import Line
from chat.tools.tool import Output, ToolError
from chat.tools.workspace import Workspace

# `npx` and `uvx` may have to download the server first.
START_SECONDS = 120
LIST_SECONDS = 30
MOST_TOOLS, LONGEST_DESCRIPTION = 5000, 4000
NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout)
# These also stand for a gateway that gave up on the server, or a reply that broke off.
IN_DOUBT = (
    mcp_types.INTERNAL_ERROR,
    mcp_types.PARSE_ERROR,
    mcp_types.CONNECTION_CLOSED,
    mcp_types.REQUEST_TIMEOUT,
)


@dataclass
class Connection:
    client: Client
    line: Line
    calls: int = 0

    async def listing(self) -> Listing:
        if self.client.server_capabilities.tools is None:
            return Listing()
        tools: dict[str, Listed] = {}
        cursor = None
        async with asyncio.timeout(LIST_SECONDS):
            for _ in range(MOST_TOOLS):
                page = await self.client.list_tools(cursor=cursor)
                tools |= {each.name: listed(each) for each in page.tools}
                if len(tools) > MOST_TOOLS or (cursor and page.next_cursor == cursor):
                    break
                if not (cursor := page.next_cursor):
                    return Listing(tools=list(tools.values()))
        raise Misconfigured(f"Its list of tools has no end, or more than {MOST_TOOLS} tools.")

    async def call(
        self, name: str, arguments: dict[str, JsonValue], workspace: Workspace
    ) -> Output:
        seconds = self.line.config.timeout
        self.calls += 1
        try:
            result = await self.client.call_tool(name, arguments, seconds)
        except RequestTimeoutError:
            raise Interrupted(f"did not answer in {seconds:g} seconds", lost=False) from None
        except SessionNotFoundError:
            raise Interrupted("has forgotten the session", unsent=True) from None
        except ConnectionClosedError as error:
            unsent = isinstance(error.__cause__, NEVER_LEFT)
            raise Interrupted("lost its connection", unsent) from None
        except MCPError as error:
            raise self.failure(error) from None
        except ValidationError:
            raise Interrupted("gave an answer that cannot be read", lost=False) from None
        finally:
            self.calls -= 1
        return await asyncio.to_thread(output_of, result, workspace)

    def failure(self, error: MCPError) -> Exception:
        message = self.line.config.censor(error.message)
        if self.line.status == HTTPStatus.BAD_REQUEST and self.calls == 1:
            # Many servers say so of a session that they have forgotten.
            return Interrupted(f"refused the call: {message}", unsent=True)
        if error.code in IN_DOUBT:
            return Interrupted(f"failed: {message}", lost=False)
        return ToolError(message)


def listed(tool: mcp_types.Tool) -> Listed:
    return Listed(
        name=tool.name,
        description=(tool.description or tool.title or "")[:LONGEST_DESCRIPTION],
        # OpenAI refuses an object without properties.
        parameters={"type": "object", "properties": {}} | tool.input_schema,
        read_only=bool(tool.annotations and tool.annotations.read_only_hint),
    )


@asynccontextmanager
async def connect(
    config: Config, home: Path, on_change: Callable[[], None]
) -> AsyncIterator[Connection]:
    """Any failure, in the block too, leaves as `Misconfigured`, with the server's last words."""
    line = Line(config, home, on_change)

    async def heard(message: object) -> None:
        if isinstance(message, mcp_types.ToolListChangedNotification):
            on_change()

    def client(mode: str) -> Client:
        return Client(
            line.streams(),
            mode=mode,
            message_handler=heard,
            read_timeout_seconds=START_SECONDS,
            client_info=mcp_types.Implementation(name="AgentKit", version="0.2.0"),
            cache=None,
            # A write that has happened must not look failed.
            validate_tool_results=False,
        )

    try:
        async with AsyncExitStack() as stack:
            try:
                # The library would begin with a newer request, at which older servers exit.
                entered = await stack.enter_async_context(client("legacy"))
            except Exception as error:
                if type(first_cause(error)) is not MCPError:
                    raise
                line.ended = False  # this server may know only the newer protocol
                entered = await stack.enter_async_context(client("auto"))
            yield Connection(entered, line)
    except Exception as error:
        cause = first_cause(error)
        words = f"{cause.__cause__ or cause}".strip()[:1000] or type(cause).__name__
        said = line.complaints.decode(errors="replace")
        said = f"HTTP {line.status}" if line.status >= HTTPStatus.BAD_REQUEST else said
        problem = f"{words}\n{said}".replace("\0", "").strip()
        raise Misconfigured(config.censor(problem)) from error


def first_cause(error: BaseException) -> BaseException:
    return first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
