"""Daphne on uvloop, with the bounds on request bodies and slow readers that it lacks."""

import asyncio
import json
import signal
import socket
from collections.abc import Callable, Iterable

import uvloop
from django.conf import settings

# Daphne makes its event loop when it is imported.
asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())

import daphne.server  # noqa: E402
from daphne.http_protocol import WebRequest  # noqa: E402
from twisted.internet import reactor, tcp  # noqa: E402
from twisted.internet.abstract import FileDescriptor  # noqa: E402
from twisted.internet.address import IPv4Address  # noqa: E402
from twisted.web.http import HTTPChannel  # noqa: E402

from bitable.ingestion import uploads  # noqa: E402
from chat.errors import explain  # noqa: E402
from chat.runs import runtime  # noqa: E402

MAX_UNSENT_BYTES = 2**18
STALLED_READER_SECONDS = 30
FORM_OVERHEAD = 2**16
IMPORTS = (b"/api/tables/import", b"/api/runs/import", b"/api/data/import")


class BoundedRequest(WebRequest):  # type: ignore[misc]
    """Daphne stores a whole body before anybody looks at it, so the limit is kept here."""

    received = 0
    refused = False

    def __init__(self, channel: HTTPChannel, queued: bool = False) -> None:
        super().__init__(channel, parsePOSTFormSubmission=False)

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self.check(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        self.received += len(data)
        self.check(self.received)
        if not self.refused:
            super().handleContentChunk(data)

    def check(self, size: int) -> None:
        # The request learns its path only once the body is in.
        imports = getattr(self.channel, "_path", b"").startswith(IMPORTS)
        most = settings.MAX_IMPORT_SIZE if imports else settings.MAX_FILE_SIZE
        if size > most + FORM_OVERHEAD and not self.refused:
            self.refused = True
            message = uploads.too_large() if imports else explain("too_large")
            body = json.dumps({"error": {"code": "too_large", "message": message}})
            head = "HTTP/1.1 413 Content Too Large\r\nContent-Type: application/json\r\n"
            head += f"Connection: close\r\nContent-Length: {len(body)}\r\n\r\n"
            self.transport.write((head + body).encode())
            # Not at once: a client that is still sending would miss the answer.
            asyncio.get_running_loop().call_later(5, self.transport.abortConnection)

    def handle_exception(self, exception: BaseException) -> None:
        """A stream that fails is cut, so that its reader cannot take it for whole."""
        if self._response_started:
            self.transport.abortConnection()
        else:
            super().handle_exception(exception)

    def process(self) -> None:
        if self.refused:
            self.transport.loseConnection()
            return
        if self.received:  # Django takes a chunked body, which states no length, for an empty one
            self.requestHeaders.setRawHeaders(b"content-length", [b"%d" % self.received])
        super().process()


def unsent(transport: FileDescriptor) -> int:
    return len(transport.dataBuffer) - transport.offset + transport._tempDataLen


class EagerConnection(tcp.Server):
    """Sends at once. Twisted first asks to be told of room, which triples the system calls."""

    def write(self, data: bytes) -> None:
        sent = self.writeSomeData(data) if self.connected and data and not unsent(self) else 0
        super().write(data[sent:] if isinstance(sent, int) else data)  # type: ignore[no-untyped-call]

    def writeSequence(self, iovec: Iterable[bytes]) -> None:
        self.write(b"".join(iovec))


class Server(daphne.server.Server):  # type: ignore[misc]
    def __init__(
        self,
        application: object,
        listener: socket.socket,
        ready: Callable[[], None],
        attached: bool = False,
    ):
        super().__init__(
            application,
            endpoints=["adopted"],
            signal_handlers=False,
            request_buffer_size=2**18,
            ready_callable=self.listen,
            server_name="",
        )
        self.endpoints: list[str] = []
        self.listener, self.ready, self.attached = listener, ready, attached
        self.stopping: asyncio.Task[None] | None = None

    def listen(self) -> None:
        build = self.http_factory.buildProtocol

        def build_bounded(address: IPv4Address) -> object:
            protocol = build(address)
            protocol.requestFactory = BoundedRequest
            return protocol

        self.http_factory.buildProtocol = build_bounded
        self.listener.setblocking(False)
        self.port = reactor.adoptStreamPort(
            self.listener.fileno(), self.listener.family, self.http_factory
        )
        self.port.transport = EagerConnection
        self.listener.close()
        daphne.server.twisted_loop.call_soon(self.started)

    def started(self) -> None:
        runtime.start(serves=True, executes=not settings.REDIS_URL, attached=self.attached)
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self.begin_stopping)
        self.ready()

    def begin_stopping(self) -> None:
        self.stopping = self.stopping or asyncio.create_task(self.wind_down())

    async def wind_down(self) -> None:
        self.port.stopListening()
        await runtime.stop()
        self.stop()

    def kill_all_applications(self) -> None:
        """Readers reconnect by themselves. Daphne's own method fails on an idle connection."""
        for details in self.connections.values():
            if task := details.get("application_instance"):
                task.cancel()

    async def handle_reply(self, protocol: WebRequest, message: object) -> None:
        """Waits for a slow reader, and drops one that has stopped; it can resume by `seq`."""
        transport, waited, backlog = protocol.transport, 0.0, 0
        while transport and transport.connected and (left := unsent(transport)) > MAX_UNSENT_BYTES:
            waited, backlog = waited + 0.02 if left >= backlog else 0, left
            if waited > STALLED_READER_SECONDS:
                transport.abortConnection()
            await asyncio.sleep(0.02)
        await super().handle_reply(protocol, message)
