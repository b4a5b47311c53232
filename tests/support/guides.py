"""Runs a guide's commands as its reader would."""

import os
import re
import sys

from tests.support.servers import Process, environment, eventually
from tests.test_docs import blocks

LEAVE_NO_JOBS = "trap 'kill $(jobs -p) 2> /dev/null || true' EXIT\n"


def follow(guide, launch, folder, ports=None):
    """Runs the bash blocks in one shell, with other `ports` in place of the guide's own.

    Checks that they succeed and print the text blocks, and returns all that they printed.
    """
    script = "".join(blocks(guide, "bash"))
    if ports:
        script = re.sub("|".join(ports), lambda port: str(ports[port[0]]), script)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {**environment(), "PATH": path, "XDG_CONFIG_HOME": str(folder)}
    shell = launch(Process, ["bash", "-ec", LEAVE_NO_JOBS + script], env, folder)
    eventually(lambda: shell.popen.poll() is not None, 240)
    assert shell.popen.returncode == 0, shell.log
    for quoted in blocks(guide, "text"):
        assert quoted in shell.log
    return shell.log
