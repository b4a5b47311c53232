"""The embedded Redis's folder: its lock, who may read its files, and whether it has room."""

import errno
import fcntl
import os
import stat
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import platformdirs

from quatro.errors import CommandError
from quatro.server.embedded.processes import print_notice
from quatro.settings import Settings
from quatro.store import embedded

ROOM_BYTES = 256 * 1024  # more than Redis frees when it takes back a write that did not fit

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


def open_private(path: str, flags: int) -> int:
    """An `opener` whose new files are their owner's alone."""
    return os.open(path, flags, 0o600)


def path_for(settings: Settings) -> Path:
    return Path(settings.data_dir or platformdirs.user_data_dir("quatro")).expanduser()


def is_in_use(folder: Path) -> bool:
    try:
        with open(folder / "lock", "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError as error:
        raise CommandError(f"Cannot use the data folder {folder} ({error.strerror})") from None
    return False


def lock(folder: Path, cleanup: ExitStack) -> int:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = cleanup.enter_context(open(folder / "lock", "a", opener=open_private))  # noqa: SIM115
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise CommandError(f"Cannot start: {no_room(folder)}") from None
        fault = f"Cannot use the data folder {folder} ({error.strerror}); give another --data-dir"
        raise CommandError(fault) from None
    for _ in range(10):  # the last run's Redis may be just stopping
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return file.fileno()
        time.sleep(0.1)
    raise CommandError(
        f"The data folder {folder} is in use by another `quatro serve`; "
        "stop that one, or choose another with --data-dir"
    )


def make_private(folder: Path) -> None:
    """Only what Redis left: the folder, the rest of it and a link's target may be the user's."""
    for path in (path for pattern in embedded.FILES for path in folder.glob(pattern)):
        try:
            mode = path.lstat().st_mode
            if mode & 0o077 and not stat.S_ISLNK(mode):
                path.chmod(stat.S_IMODE(mode) & ~0o077)
        except OSError as error:
            print_notice(
                f"Others may read {path}, and its mode cannot be changed ({error.strerror})."
            )


def refuse_snapshot(folder: Path) -> None:
    """Redis would pass it over, and whoever put it there would think that it had been loaded."""
    if (snapshot := folder / embedded.SNAPSHOT).exists():
        raise CommandError(
            f"{snapshot} would be ignored, so move it out of that folder. To load it, then run "
            "`quatro admin restore FILE` with an empty --data-dir"
        )


def is_full(folder: Path) -> bool:
    """By writing, because free space says nothing of quotas, inodes or blocks kept for root."""
    try:
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.write(os.urandom(ROOM_BYTES))  # zeros could be compressed away
            trial.flush()
            os.fsync(trial.fileno())
    except OSError as error:
        return error.errno in _NO_ROOM
    return False


def no_room(folder: Path) -> str:
    return f"the disk is full, so Redis cannot write in {folder}; make room there"
