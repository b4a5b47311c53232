"""Runs a bot, and kills all its descendants when the bot or the process that asked for it ends.

It is run as `python supervisor.py SOCKET COMMAND...`, and imports nothing from Quatro so that it
starts at once. It writes `started PID` or `failed ERRNO` to the socket, and later `ended CODE`.
When the socket's other end closes, by choice or because its process was killed, the bot is killed
too.
"""

import ctypes
import os
import select
import signal
import sys

SET_CHILD_SUBREAPER = 36
_INHERITED_AS_IGNORED = (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGTERM)


def main(control_fd: int, command: list[str]) -> None:
    """Run the command until it exits or the control socket closes, then kill all it started."""
    os.set_inheritable(control_fd, False)
    # A daemon that the bot starts then becomes this process's child, and not init's.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    wakeup_read, wakeup_write = os.pipe()
    os.set_blocking(wakeup_write, False)
    signal.set_wakeup_fd(wakeup_write)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    try:
        bot_pid = os.posix_spawnp(
            command[0], command, os.environ, setpgroup=0, setsigdef=_INHERITED_AS_IGNORED
        )
    except OSError as error:
        os.write(control_fd, b"failed %d\n" % (error.errno or 0))
        return
    try:
        os.close(0)
        os.close(1)
        os.write(control_fd, b"started %d\n" % bot_pid)
        while control_fd not in select.select([control_fd, wakeup_read], [], [])[0]:
            os.read(wakeup_read, 4096)
            if (code := _reap(bot_pid)) is not None:
                os.write(control_fd, b"ended %d\n" % code)
                break
    except ConnectionError:
        pass
    finally:
        _kill(-bot_pid)
        while children := _child_pids():
            for child in children:
                _kill(child)
            os.wait()


def _reap(bot_pid: int) -> int | None:
    """Reap the children that have exited, and return the bot's exit code if it is one of them."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == bot_pid:
            return os.waitstatus_to_exitcode(ended[1])
    return None


def _child_pids() -> list[int]:
    """Return the ids of this process's children. The list is always empty without /proc."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        processes = [name for name in os.listdir("/proc") if name.isdigit()]
    except (OSError, AttributeError):
        # There are no children, or this is not Linux.
        return []
    return [int(name) for name in processes if _parent_pid(name) == os.getpid()]


def _parent_pid(pid: str) -> int | None:
    """Return the id of a process's parent, read from /proc, or None if the process is gone."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            return int(stat.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return None


def _kill(pid: int) -> None:
    """Send SIGKILL to a process, or to a group if the id is negative, and ignore any error."""
    try:
        os.kill(pid, signal.SIGKILL)
    except OSError:
        return


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
