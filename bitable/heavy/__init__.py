"""Runs CPU-heavy work in a child process, which dies with its run and with the server.

A child that has finished waits a minute for more, since starting one takes longer than most work.
"""

import asyncio
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import IO, TypeVar, cast, get_type_hints

from django.conf import settings
from django.utils.translation import get_language
from pydantic import JsonValue

from chat.durable import Scope
from chat.errors import Refusal
from chat.protocol import Error, Progress, Shape
from chat.runs import store

Given = TypeVar("Given", bound=Shape)
Result = TypeVar("Result", bound=Shape)

LINGER_SECONDS = 60
AT_ONCE = max(2, (os.cpu_count() or 1) // 2)


class Order(Shape):
    module: str
    function: str
    argument: str
    language: str | None


class Report(Shape):
    """Any number with `progress`, then one with `result` or `error`."""

    progress: Progress | None = None
    result: str | None = None
    error: Error | None = None
    details: dict[str, JsonValue] = {}


class Child:
    def __init__(self) -> None:
        path = [str(settings.PACKAGE_DIR.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "bitable.heavy.child"],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the server, whose end ends this too
        )
        self.timer: threading.Timer | None = None

    def ask(self, order: Order, tell: Callable[[Progress], object]) -> Report:
        try:
            orders = cast(IO[bytes], self.process.stdin)
            orders.write(order.model_dump_json().encode() + b"\n")
            orders.flush()
        except BrokenPipeError:
            raise Refusal("work_interrupted", exit_code=self.process.wait()) from None
        for line in cast(IO[bytes], self.process.stdout):
            if not line.endswith(b"\n"):
                break
            if not (report := Report.model_validate_json(line)).progress:
                return report
            tell(report.progress)
        raise Refusal("work_interrupted", exit_code=self.process.wait())

    def end(self) -> None:
        self.process.kill()
        self.process.communicate()


idle: list[Child] = []
lock = threading.Lock()
# Runs and requests queue apart, so that a preview never waits for an import.
run_threads = ThreadPoolExecutor(AT_ONCE, "heavy")
request_turns = threading.Semaphore(AT_ONCE)
# Set in a child, where it sends a report to the server.
reporter: Callable[[Report], None] | None = None


def take() -> Child:
    with lock:
        while idle:
            if (child := idle.pop()).timer:
                child.timer.cancel()
            if child.process.poll() is None:
                return child
            child.end()
    return Child()


def put_back(child: Child) -> None:
    def retire() -> None:
        with lock:
            if child in idle:
                idle.remove(child)
                child.end()

    with lock:
        idle.append(child)
        child.timer = threading.Timer(LINGER_SECONDS, retire)
        child.timer.daemon = True
        child.timer.start()


class Errand:
    """One call in a child, which another thread can stop."""

    def __init__(self, work: Callable[[Given], Shape], argument: Given) -> None:
        self.order = Order(
            module=work.__module__,
            function=work.__name__,
            argument=argument.model_dump_json(),
            language=get_language(),
        )
        self.shape: type[Shape] = get_type_hints(work)["return"]
        self.child: Child | None = None
        self.stopped = False

    def do(self, tell: Callable[[Progress], object]) -> Shape:
        child = self.child = take()
        try:
            if self.stopped:
                raise Refusal("cancelled")
            report = child.ask(self.order, tell)
        except BaseException:
            child.end()
            raise
        with lock:
            self.child = None
        if self.stopped:
            child.end()
        else:
            put_back(child)
        if report.error:
            raise Refusal(report.error.code, report.error.message, **report.details)
        return self.shape.model_validate_json(report.result or "")

    def stop(self) -> None:
        with lock:
            self.stopped = True
            if self.child:
                self.child.process.kill()


async def heavy(scope: Scope | None, work: Callable[[Given], Result], argument: Given) -> Result:
    """`work` is a module's function, annotated, and safe to do again.

    Its progress becomes events of `scope`.
    """
    loop, errand = asyncio.get_running_loop(), Errand(work, argument)

    def emit(event: Progress) -> None:
        if scope and not errand.stopped:
            scope.emit(event)

    def tell(event: Progress) -> None:
        loop.call_soon_threadsafe(emit, event)

    attempt = partial(loop.run_in_executor, run_threads, errand.do, tell)
    try:
        for pause in store.RETRY_PAUSES:
            try:
                return cast(Result, await attempt())
            except Refusal as refusal:
                if refusal.code != "storage_unavailable":
                    raise
            await store.back_after(pause)
        return cast(Result, await attempt())
    finally:
        errand.stop()


def heavy_blocking(work: Callable[[Given], Result], argument: Given) -> Result:
    """As `heavy`, for a view. In a child it simply calls `work`."""
    if reporter:
        return work(argument)
    with request_turns:
        return cast(Result, Errand(work, argument).do(lambda event: None))


def progress(stage: str, done: int, total: int) -> None:
    """For work in a child. It may be called as often as is convenient."""
    if reporter:
        reporter(Report(progress=Progress(code="working", detail=stage, done=done, total=total)))
