"""Backs up and restores the embedded Redis.

A backup is a gzip file of the commands that rebuild the present data, which any Redis can read.
Both directions go through a scratch Redis. That proves that the data loads, and it leaves out the
log's history, which still holds secrets that have been erased.
"""

import gzip
import os
import shutil
import tempfile
import threading
import zlib
from contextlib import ExitStack, suppress
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from quatro.errors import CommandError
from quatro.server.embedded import data_folder
from quatro.server.embedded.redis_server import DamagedLog, EmbeddedRedis
from quatro.settings import Settings
from quatro.store import embedded, topology

HEADER = b"#quatro backup 1\r\n"

_GZIP_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error)
_SNAPSHOT_STARTS = (b"REDIS", b"VALKEY")


def back_up(folder: Path, file: Path) -> None:
    """Back up a data folder to a file. An earlier backup is replaced only by a whole new one."""
    if file.exists() and not _may_be_replaced(file):
        raise CommandError(f"{file} exists and is not a backup; give another name")
    file = file.resolve()
    with tempfile.TemporaryDirectory(prefix=".quatro-", dir=file.parent) as staging:
        with open(Path(staging, "backup"), "wb", opener=data_folder.open_private) as draft:
            write_backup(folder, draft, scratch_parent=Path(staging))
            os.fsync(draft.fileno())
        _move_durably(Path(draft.name), file)


def write_backup(folder: Path, output: BinaryIO, scratch_parent: Path | None = None) -> None:
    """Write a data folder's backup to a stream. Nothing is written unless the data loads.

    The service's own Redis is asked nothing, so this works while it is full, busy or stopped.
    """
    with tempfile.TemporaryDirectory(prefix="quatro-", dir=scratch_parent) as name:
        scratch = Path(name)
        with ExitStack() as cleanup:
            embedded.copy_log(_open_log(folder, cleanup), scratch)
        try:
            _load_and_rewrite(scratch)
        except DamagedLog:
            raise CommandError(
                f"The log in {folder} is damaged, so no backup is made, and none is replaced. "
                'See "A damaged log" in docs/reference/failures.md'
            ) from None
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=output) as packed:
            packed.write(HEADER)
            for path in embedded.log_files(scratch):
                with open(path, "rb") as part:
                    shutil.copyfileobj(part, packed)
    output.flush()


def restore(folder: Path, source: BufferedReader) -> None:
    """Fill an empty data folder from a backup or a Redis snapshot.

    The folder gets nothing until a Redis has loaded all of the data.
    """
    with ExitStack() as cleanup:
        data_folder.lock(folder, cleanup)
        if held := [name for name in embedded.DATA_FILES if (folder / name).exists()]:
            advice = "give an empty --data-dir, or move that away"
            raise CommandError(f"{folder} already holds data ({', '.join(held)}); {advice}")
        scratch = Path(
            cleanup.enter_context(tempfile.TemporaryDirectory(prefix="restoring-", dir=folder))
        )
        if is_snapshot := source.peek().startswith(_SNAPSHOT_STARTS):
            with open(scratch / embedded.GIVEN_SNAPSHOT, "wb") as snapshot:
                shutil.copyfileobj(source, snapshot)
        else:
            _unpack(source, scratch / embedded.SINGLE_LOG)
        failure = f"{source.name} does not load, so nothing is restored"
        try:
            _load_and_rewrite(scratch, embedded.FROM_GIVEN_SNAPSHOT if is_snapshot else ())
        except DamagedLog:
            raise CommandError(f"{failure}. The log in it is damaged; try an older one") from None
        except CommandError as error:
            raise CommandError(f"{failure}. {error}") from None
        _move_durably(scratch / embedded.LOG_FOLDER, folder / embedded.LOG_FOLDER)


def _may_be_replaced(file: Path) -> bool:
    """Return True if the file is empty, or is an earlier backup."""
    if not file.is_file():
        return False
    with suppress(*_GZIP_ERRORS), gzip.open(file) as packed:
        return packed.read(len(HEADER)) in (HEADER, b"")
    return False


def _open_log(folder: Path, cleanup: ExitStack) -> list[BinaryIO]:
    """Open the files of a folder's log, in order, while Redis may be writing to them.

    Redis only appends to these files or unlinks them, so once open they are one whole history.
    The last may end within a change that was not yet acknowledged, which Redis drops as it loads.
    """
    while True:
        paths = embedded.log_files(folder)
        try:
            return [cleanup.enter_context(open(path, "rb")) for path in paths]
        except FileNotFoundError:
            if paths == embedded.log_files(folder):  # Otherwise, a rewrite has just ended.
                raise


def _unpack(source: BinaryIO, target: Path) -> None:
    """Write the commands that a backup holds to `target`."""
    with suppress(*_GZIP_ERRORS), gzip.open(source) as packed, open(target, "wb") as log:
        if packed.read(len(HEADER)) == HEADER:
            shutil.copyfileobj(packed, log)
            return
    raise CommandError(f"{source.name} is cut short, damaged or not a backup; nothing is restored")


def _load_and_rewrite(scratch: Path, options: tuple[str, ...] = ()) -> None:
    """Load a scratch folder in a Redis of its own, and leave there a log of only what it holds."""
    with ExitStack() as cleanup:
        redis = EmbeddedRedis(Settings(redis_memory=0), scratch, cleanup, options)
        redis.start(threading.Event())
        if not embedded.rewrite_log(topology.connect(redis.settings)):
            raise CommandError(f"Redis could not write in {scratch.parent}; is the disk full?")


def _move_durably(draft: Path, path: Path) -> None:
    """Rename `draft` to `path`, so that the new name survives a power cut."""
    draft.replace(path)
    parent = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(parent)
    finally:
        os.close(parent)
