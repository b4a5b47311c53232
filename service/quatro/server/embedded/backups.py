"""A backup is the embedded Redis's log of commands, which any Redis can read, in a gzip file."""

import gzip
import os
import shutil
import tempfile
import threading
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from quatro.errors import CommandError
from quatro.server.embedded import data_folder
from quatro.server.embedded.redis_server import EmbeddedRedis
from quatro.settings import Settings
from quatro.store import embedded, topology

HEADER = b"#quatro backup 1\r\n"

_DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error)
_SNAPSHOT_STARTS = (b"REDIS", b"VALKEY")


def back_up(folder: Path, file: Path) -> None:
    """It asks nothing of Redis, so it works on a full one, and costs the service no memory."""
    if file.exists() and not _may_be_replaced(file):
        raise CommandError(f"{file} exists and is not a backup; give another name")
    file = file.resolve()
    with ExitStack() as cleanup:
        parts = _open_log(folder, cleanup)
        staging = cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix=".quatro-", dir=file.parent)
        )
        with open(Path(staging, file.name), "wb", opener=data_folder.open_private) as draft:
            with gzip.GzipFile("", "wb", compresslevel=1, fileobj=draft) as packed:
                packed.write(HEADER)
                for part in parts:
                    shutil.copyfileobj(part, packed)
            draft.flush()
            os.fsync(draft.fileno())
        _put_in_place(Path(draft.name), file)


def restore(folder: Path, file: Path) -> None:
    """The folder gets nothing until a Redis has loaded all of the file."""
    with ExitStack() as cleanup:
        source = cleanup.enter_context(open(file, "rb"))
        data_folder.lock(folder, cleanup)
        if held := [name for name in embedded.DATA if (folder / name).exists()]:
            advice = "give an empty --data-dir, or move that away"
            raise CommandError(f"{folder} already holds data ({', '.join(held)}); {advice}")
        staging = Path(
            cleanup.enter_context(tempfile.TemporaryDirectory(prefix="restoring-", dir=folder))
        )
        if source.peek().startswith(_SNAPSHOT_STARTS):
            with open(staging / embedded.GIVEN_SNAPSHOT, "wb") as snapshot:
                shutil.copyfileobj(source, snapshot)
            _load(file, staging, embedded.FROM_GIVEN_SNAPSHOT)
        else:
            _unpack(source, staging / embedded.SINGLE_LOG)
            _load(file, staging, ())
        _put_in_place(staging / embedded.LOG_FOLDER, folder / embedded.LOG_FOLDER)


def _may_be_replaced(file: Path) -> bool:
    if not file.is_file():
        return False
    with suppress(*_DAMAGE), gzip.open(file) as packed:
        return packed.read(len(HEADER)) in (HEADER, b"")
    return False


def _open_log(folder: Path, cleanup: ExitStack) -> list[BinaryIO]:
    """Redis only appends to these files or unlinks them, so once open they are one whole history.

    The last may end within a change that was not yet acknowledged, which Redis drops as it loads.
    """
    while True:
        paths = embedded.log_files(folder)
        try:
            return [cleanup.enter_context(open(path, "rb")) for path in paths]
        except FileNotFoundError:
            if paths == embedded.log_files(folder):  # or else a rewrite has just ended
                raise


def _unpack(source: BinaryIO, target: Path) -> None:
    try:
        with gzip.open(source) as packed, open(target, "wb") as log:
            if packed.read(len(HEADER)) == HEADER:
                shutil.copyfileobj(packed, log)
                return
    except _DAMAGE:
        pass
    raise CommandError(f"{source.name} is cut short, damaged or not a backup; nothing is restored")


def _load(file: Path, staging: Path, options: tuple[str, ...]) -> None:
    with ExitStack() as cleanup:
        redis = EmbeddedRedis(Settings(redis_memory=0), staging, cleanup, options)
        try:
            redis.start(threading.Event())
        except CommandError as error:
            raise CommandError(f"{file} does not load, so nothing is restored. {error}") from None
        if not embedded.rewrite_log(topology.connect(redis.settings)):
            raise CommandError(f"Redis could not write in {staging.parent}; is the disk full?")


def _put_in_place(draft: Path, path: Path) -> None:
    draft.replace(path)
    parent = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(parent)
    finally:
        os.close(parent)
