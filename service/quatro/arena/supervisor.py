"""Runs a bot, and sees that nothing of it outlives the bot or whoever asked for it.

`python supervisor.py SOCKET COMMAND...` imports nothing of ours, so that it starts at once. It
writes `started PID` or `failed ERRNO` to the socket, and later `ended CODE`. When the other end
closes, by choice or because its process was killed, the bot is killed too.
"""

import ctypes
import os
import select
import signal
import sys

SET_CHILD_SUBREAPER = 36
_INHERITED_AS_IGNORED = (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGTERM)


def main(lifeline: int, command: list[str]) -> None:
    os.set_inheritable(lifeline, False)
    if sys.platform == "linux":  # a daemon of the bot's then becomes our child, not init's
        ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signalled, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    try:
        bot = os.posix_spawnp(
            command[0], command, os.environ, setpgroup=0, setsigdef=_INHERITED_AS_IGNORED
        )
    except OSError as error:
        os.write(lifeline, b"failed %d\n" % (error.errno or 0))
        return
    try:
        os.close(0)
        os.close(1)
        os.write(lifeline, b"started %d\n" % bot)
        while lifeline not in select.select([lifeline, signalled], [], [])[0]:
            os.read(signalled, 4096)
            if (code := _reap(bot)) is not None:
                os.write(lifeline, b"ended %d\n" % code)
                break
    except ConnectionError:
        pass
    finally:
        _kill(-bot)
        while children := _children():
            for child in children:
                _kill(child)
            os.wait()


def _reap(bot: int) -> int | None:
    """The bot's exit code, if it is among those that have ended."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == bot:
            return os.waitstatus_to_exitcode(ended[1])
    return None


def _children() -> list[int]:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        processes = [name for name in os.listdir("/proc") if name.isdigit()]
    except (OSError, AttributeError):  # there is none, or this is not Linux
        return []
    return [int(name) for name in processes if _parent_of(name) == os.getpid()]


def _parent_of(process: str) -> int | None:
    try:
        with open(f"/proc/{process}/stat", "rb") as stat:
            return int(stat.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return None


def _kill(target: int) -> None:
    try:
        os.kill(target, signal.SIGKILL)
    except OSError:
        return


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
