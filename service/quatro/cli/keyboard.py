"""Lines from standard input, with a timeout, so that a prompt can notice the game moving on."""

import os
import select
import termios


class Keyboard:
    def __init__(self) -> None:
        self._typed = b""

    def forget(self) -> None:
        """What a person typed before they saw the board is no move. A script's lines are kept."""
        if os.isatty(0):
            termios.tcflush(0, termios.TCIFLUSH)
            self._typed = b""

    def line(self, seconds: float) -> str | None:
        """None if no whole line comes in time. Raises EOFError at the end of the input."""
        while b"\n" not in self._typed:
            if not select.select([0], [], [], seconds)[0]:
                return None
            more = os.read(0, 4096)
            if not more and not self._typed:
                raise EOFError
            self._typed += more or b"\n"
        line, _, self._typed = self._typed.partition(b"\n")
        return line.decode(errors="replace")
