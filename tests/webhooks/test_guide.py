"""The guide "Games over days", and its front end."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.support import needs
from tests.support.api import ok
from tests.support.receivers import LOOPBACK
from tests.support.servers import ROOT, Process, eventually, free_port

GUIDE = (ROOT / "docs/guides/slow-games.md").read_text()


@pytest.mark.slow
def test_the_guide_runs_and_its_front_end_plays_to_the_end(own, launch, tmp_path):
    needs.program("curl"), needs.program("jq"), needs.program("openssl")
    stack, port = own(real=True, **LOOPBACK), str(free_port())
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = "".join(re.findall(r"```bash\n(.*?)```", GUIDE, re.S))
    script = script.replace("localhost:8000", stack.url).replace("5001", str(free_port()))
    # A busy machine may need longer than a reader's pause.
    until_up = r"for _ in {1..300}; do curl -s 127.0.0.1:\1 > /dev/null && break; sleep 0.2; done"
    script = script.replace("--port 5000", f"--port {port}")
    script = re.sub(r"--port (\d+)(.*)\nsleep 2", rf"--port \1\2\n{until_up}", script)
    env = {
        **os.environ,
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
        "QUATRO_URL": stack.url,
        "FAMILY_URL": f"http://127.0.0.1:{port}",
    }
    shell = launch(Process, ["bash", "-ec", f"{script}echo All done; wait"], env, tmp_path)
    eventually(lambda: "All done" in shell.log or shell.popen.poll() is not None, 120)
    for quoted in (
        *re.findall(r"```text\n(.*?)\n```", GUIDE),
        "Games: 20",
        "For the replay:",
        "All done",
    ):
        assert quoted in shell.log
    assert (tmp_path / "mum.png").read_bytes().startswith(b"\x89PNG")

    mum = json.loads((tmp_path / "mum.seat.json").read_text())
    path = f"/v1/games/{mum['game']}"
    while moves := ok(stack.api.get(path, mum["token"]))["legal_moves"]:
        words = [moves[0]["tile"], moves[0]["column"]] if "tile" in moves[0] else ["swap", 0, 1]
        play = ["flask", "--app", "examples/chat/family.py", "play", "mum", *map(str, words)]
        subprocess.run(play, env=env, cwd=tmp_path, check=True)
    eventually(lambda: "To kid: It is your turn" in shell.log)
    ok(stack.api.post(f"{path}/leave", token=mum["token"]))
    eventually(lambda: shell.log.count("The game is over. kid won.") == 2)
