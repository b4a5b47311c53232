"""Looks after the embedded Redis's folder: its lock, its files' modes, and its free space."""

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

# A trial write is this big, which is more than Redis frees when it takes back a failed write.
TRIAL_WRITE_BYTES = 256 * 1024

_DISK_FULL_ERRORS = (errno.ENOSPC, errno.EDQUOT)


def open_private(path: str, flags: int) -> int:
    """Open a file so that, if it is new, only its owner may use it. This is an `opener`."""
    return os.open(path, flags, 0o600)


def path_for(settings: Settings) -> Path:
    """Return the data folder that the settings name, or else the user's default one."""
    return Path(settings.data_dir or platformdirs.user_data_dir("quatro")).expanduser()


def is_in_use(folder: Path) -> bool:
    """Return True if another process holds the data folder's lock."""
    try:
        with open(folder / "lock", "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError as error:
        raise CommandError(f"Cannot use the data folder {folder} ({error.strerror})") from None
    return False


def lock(folder: Path, cleanup: ExitStack) -> int:
    """Create the data folder if need be, lock it, and return the lock's file descriptor.

    `cleanup` releases the lock. This raises CommandError if the folder is in use or unusable.
    """
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = cleanup.enter_context(open(folder / "lock", "a", opener=open_private))  # noqa: SIM115
    except OSError as error:
        if error.errno in _DISK_FULL_ERRORS:
            raise CommandError(f"Cannot start: {disk_full_message(folder)}") from None
        message = f"Cannot use the data folder {folder} ({error.strerror}); give another --data-dir"
        raise CommandError(message) from None
    for _ in range(10):  # The last run's Redis may still be stopping.
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return file.fileno()
        time.sleep(0.1)
    raise CommandError(
        f"The data folder {folder} is in use by another `quatro serve`; "
        "stop that one, or choose another with --data-dir"
    )


def make_private(folder: Path) -> None:
    """Make Redis's files in the folder accessible to their owner alone.

    The folder itself, its other files and a link's target may be the user's, and are left alone.
    """
    for path in (path for pattern in embedded.FILE_PATTERNS for path in folder.glob(pattern)):
        try:
            mode = path.lstat().st_mode
            if mode & 0o077 and not stat.S_ISLNK(mode):
                path.chmod(stat.S_IMODE(mode) & ~0o077)
        except OSError as error:
            print_notice(
                f"Others may read {path}, and its mode cannot be changed ({error.strerror})."
            )


def refuse_snapshot(folder: Path) -> None:
    """Raise CommandError if the folder holds a Redis snapshot.

    Redis would ignore the snapshot, and whoever put it there would think that it had been loaded.
    """
    if (snapshot := folder / embedded.SNAPSHOT).exists():
        raise CommandError(
            f"{snapshot} would be ignored, so move it out of that folder. To load it, then run "
            "`quatro admin restore FILE` with an empty --data-dir"
        )


def is_full(folder: Path) -> bool:
    """Return True if a trial write in the folder fails for lack of disk space.

    Asking for the free space would say nothing of quotas, inodes or blocks kept for root.
    """
    try:
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.write(os.urandom(TRIAL_WRITE_BYTES))  # Zeros could be compressed away.
            trial.flush()
            os.fsync(trial.fileno())
    except OSError as error:
        return error.errno in _DISK_FULL_ERRORS
    return False


def disk_full_message(folder: Path) -> str:
    """Return the message which says that this folder's disk is full."""
    return f"the disk is full, so Redis cannot write in {folder}; make room there"
