"""The file: a gzipped tar, written and read in one pass.

Its members are the manifest, `files/PATH`, and `tables/NAME/N`, where part 0 describes the table
and each other part is a JSON list of rows.
"""

import gzip
import io
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple

from pydantic import BaseModel, ValidationError

from agentkit_site.backups.problems import Refused

FORMAT = 1
MANIFEST, FILES, TABLES = "agentkit-backup.json", "files/", "tables/"
LONGEST_MANIFEST = 2**20


class Versioned(BaseModel):
    format: int = FORMAT


class Manifest(Versioned):
    created: datetime
    migrations: list[tuple[str, str]]

    @property
    def time(self) -> str:
        return f"{self.created:%Y-%m-%d %H:%M} UTC"


class Member(NamedTuple):
    """`content` can be read until the next member is asked for."""

    info: tarfile.TarInfo
    content: IO[bytes]


class Writer:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self.tar = tar

    def add(self, info: tarfile.TarInfo, content: IO[bytes] | None = None) -> None:
        self.tar.addfile(info, content)
        vars(self.tar)["members"].clear()  # or memory would grow with their number

    def put(self, name: str, text: str) -> None:
        info, content = tarfile.TarInfo(name), text.encode()
        info.size, info.mtime, info.mode = len(content), int(time.time()), 0o600
        self.add(info, io.BytesIO(content))


@contextmanager
def writing(file: IO[bytes], manifest: Manifest) -> Iterator[Writer]:
    with (
        gzip.GzipFile("", "wb", 1, file) as packed,
        tarfile.open(fileobj=packed, mode="w") as tar,
    ):
        (writer := Writer(tar)).put(MANIFEST, manifest.model_dump_json())
        yield writer


@contextmanager
def reading(path: Path) -> Iterator[tuple[Manifest, Iterator[Member]]]:
    """The members end only once the checksum of the whole file has been found right."""
    try:
        with gzip.open(path) as packed, tarfile.open(fileobj=packed, mode="r:") as tar:
            members = members_of(tar, packed)
            first = next(members, None)
            if not first or first.info.name != MANIFEST:
                raise Refused(f"{path} is not a backup of AgentKit.")
            yield manifest_of(first.content.read(LONGEST_MANIFEST)), members
    except (gzip.BadGzipFile, zlib.error, EOFError, tarfile.TarError, ValueError) as error:
        said = "a part cannot be read" if isinstance(error, ValidationError) else error
        raise Refused(f"{path} is damaged, or is not a backup of AgentKit: {said}.") from None


def members_of(tar: tarfile.TarFile, packed: gzip.GzipFile) -> Iterator[Member]:
    while info := tar.next():
        vars(tar)["members"].clear()
        yield Member(info, (info.isfile() and tar.extractfile(info)) or io.BytesIO())
    while packed.read(2**20):
        pass


def manifest_of(text: bytes) -> Manifest:
    if (found := Versioned.model_validate_json(text).format) != FORMAT:
        raise Refused(
            f"The backup has format {found}, and this AgentKit reads format {FORMAT}. "
            "Upgrade AgentKit first."
        )
    return Manifest.model_validate_json(text)
