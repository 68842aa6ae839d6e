"""Throwaway Redis and PostgreSQL servers, each on a free loopback port and in a temp folder."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.support.processes import free_port, require, until


class Service:
    """`start` and `stop` may alternate; `close`, or leaving a `with`, also removes the files."""

    stop_signal = signal.SIGKILL
    user = None

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="agentkit-service-"))
        self.port, self.process = free_port(), None

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, stdout=log, stderr=log, user=self.user
            )
        until(lambda: self.process.poll() is not None or self.answers(), 60)
        assert self.process.poll() is None, self.log
        return self

    def stop(self):
        """As a crash would: nothing is saved first, and no client is told."""
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.close()


class Redis(Service):
    def __init__(self):
        program = require("redis-server")
        super().__init__()
        self.command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def client(self):
        return redis.Redis.from_url(self.url)

    def answers(self):
        try:
            with self.client() as client:
                return client.ping()
        except redis.ConnectionError:
            return False

    def flush(self):
        with self.client() as client:
            client.flushall()


def postgres_program(name):
    """Debian keeps the server's programs off the PATH."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return require(next((str(each / name) for each in versions if (each / name).exists()), name))


class Postgres(Service):
    stop_signal = signal.SIGQUIT
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    # The tests turn this off, since none cuts the power. Benchmarks leave it on.
    waits_for_disk = True

    def __init__(self):
        initdb, postgres = postgres_program("initdb"), postgres_program("postgres")
        super().__init__()
        if self.user:
            shutil.chown(self.folder, self.user)
        command = [initdb, "data", "-U", "agentkit", "-A", "trust", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)
        self.command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.command += ["-c", f"fsync={self.waits_for_disk}"]
        self.numbers = itertools.count(1)

    def url(self, database="postgres"):
        return f"postgresql://agentkit@127.0.0.1:{self.port}/{database}"

    def answers(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self, like="template1"):
        """The URL of a fresh database: empty, or a copy of the one at the URL `like`."""
        name = f"agentkit_{next(self.numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return self.url(name)
